"""Whether a graph can be reconstructed from positions alone."""

import networkx as nx

from nx_embed.connectivity.rules import RuleLike, read_rule
from nx_embed.connectivity.rules.custom import convert_to_networkx
from nx_embed.inputs.graph import GraphLike, read_pattern
from nx_embed.inputs.positions import Positions, read_positions


def is_structure_preserving(G: GraphLike, pos: Positions, *, rule: RuleLike = "knn") -> bool:
    """Whether a connectivity rule, applied to the positions, gives exactly the graph.

    Every pair of nodes counts. A tie is a failure; distances tie when they differ by less than
    1e-9 of the drawing's width.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction, loops and edge attributes are ignored.
    pos : dict, DataFrame or array
        A position for each node, in any dimension.
    rule : str or object
        ``"knn"``: each node's neighbors are nearer to it than all other nodes. ``"epsilon"``:
        every edge is shorter than every other pair. ``"spanning_tree"``: the graph is the minimum
        spanning tree, or forest, of the points. ``"b_matching"``: every other graph with the same
        degrees has a larger sum of squared lengths. Or an object with the methods
        ``connect(G, pos)`` and ``comparisons(G, pos)``.

    Raises
    ------
    NetworkXError
        If the rule is ``"spanning_tree"`` and the graph has a cycle.

    References
    ----------
    Shaw and Jebara, "Structure Preserving Embedding", ICML 2009.

    Examples
    --------
    >>> G = nx.cycle_graph(8)
    >>> ne.is_structure_preserving(G, nx.circular_layout(G))
    True
    >>> ne.is_structure_preserving(nx.star_graph(7), nx.circular_layout(G))
    False
    """
    graph = read_pattern(G)
    return read_rule(rule, graph)(graph.edges).is_satisfied(read_positions(graph.nodes, pos))


def reconstruct(G: GraphLike, pos: Positions, *, rule: RuleLike = "knn") -> nx.Graph:
    """The graph that a connectivity rule derives from the positions.

    `G` supplies only the degrees or edge count. ``"knn"`` joins each node to its degree-many
    nearest points, ``"epsilon"`` takes as many closest pairs as `G` has edges, ``"spanning_tree"``
    as many edges of the minimum spanning tree, and ``"b_matching"`` the shortest graph with the
    same degrees. Ties are broken against `G`, so the result has the edges of `G` exactly when
    `is_structure_preserving` is true.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction, loops and edge attributes are ignored.
    pos : dict, DataFrame or array
        A position for each node, in any dimension.
    rule : str or object
        One of the four names above, or an object with the methods ``connect(G, pos)`` and
        ``comparisons(G, pos)``.

    Returns
    -------
    networkx.Graph
        The nodes of `G`, with their attributes, and the edges that the rule chose.

    Examples
    --------
    >>> pos = {0: [0.0], 1: [3.0], 2: [1.0]}
    >>> sorted(ne.reconstruct(nx.path_graph(3), pos, rule="epsilon").edges)
    [(0, 2), (1, 2)]
    """
    graph = read_pattern(G)
    reconstructed_edges = read_rule(rule, graph)(graph.edges).reconstruct_edges(
        read_positions(graph.nodes, pos)
    )
    return convert_to_networkx(graph, reconstructed_edges)
