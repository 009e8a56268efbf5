"""How many of each node's neighbors are its nearest points."""

from collections.abc import Hashable

from nx_embed.inputs.edge_weights import read_ranking_weights
from nx_embed.inputs.graph import GraphLike, read_pattern
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.neighbors.ranking import (
    compute_mean_recall,
    compute_mean_strong_recall,
    find_degree_neighbors,
)


def neighbor_recall(G: GraphLike, pos: Positions) -> float:
    """The mean fraction of a node's neighbors that are among its degree-many nearest points.

    1 means that the graph can be recovered from the positions alone. Every node is scored, except
    isolated ones. A neighbor that ties with a non-neighbor is a miss; distances tie when they
    differ by less than 1e-9 of the drawing's width.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction, loops and edge attributes are ignored.
    pos : dict, DataFrame or array
        A position for each node, in any dimension.

    Examples
    --------
    >>> G = nx.cycle_graph(8)
    >>> ne.neighbor_recall(G, nx.circular_layout(G))
    1.0
    """
    graph = read_pattern(G)
    return compute_mean_recall(graph.edges, read_positions(graph.nodes, pos))


def strong_recall(
    G: GraphLike,
    pos: Positions,
    *,
    weight: Hashable | None = "weight",
    length: Hashable | None = "length",
) -> float:
    """The mean fraction of a node's k nearest points that are its top k neighbors by weight.

    1 means that a nearer point always has a higher weight. The mean is over the nodes with a
    positive edge, and over k from 1 to 10, or to the node's number of positive edges if that is
    less. Edges of equal weight may come in any order. Of two points at the same distance, the one
    with the lower weight counts as nearer.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction and loops are ignored.
    pos : dict, DataFrame or array
        A position for each node, in any dimension.
    weight : hashable or None
        The edge attribute that holds weights. A matrix's entries are its weights.
    length : hashable or None
        The edge attribute that holds distances, used if there are no weights. Shorter ranks higher.

    Examples
    --------
    >>> G = nx.Graph([(0, 1, {"weight": 5}), (1, 2, {"weight": 1})])
    >>> ne.strong_recall(G, {0: (0, 0), 1: (1, 0), 2: (3, 0)})
    1.0
    """
    graph = read_ranking_weights(G, weight, length)[0]
    return compute_mean_strong_recall(graph.edges, read_positions(graph.nodes, pos))


def gari(G: GraphLike, pos: Positions) -> float:
    """The graph adjusted Rand index: 1 for exact recovery, near 0 for random positions.

    Each node is joined to its degree-many nearest points, and the result is compared with `G`,
    correcting for chance. A neighbor at the same distance as a non-neighbor is a miss. A complete
    or empty graph, which any positions recover, scores 1.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction, loops and edge attributes are ignored.
    pos : dict, DataFrame or array
        A position for each node, in any dimension.

    References
    ----------
    Terada and von Luxburg, "Local Ordinal Embedding", ICML 2014.

    Examples
    --------
    >>> G = nx.cycle_graph(8)
    >>> ne.gari(G, nx.circular_layout(G))
    1.0
    """
    graph = read_pattern(G)
    degrees = graph.edges.degrees
    other_node_count = graph.edges.n - 1
    hit_counts = find_degree_neighbors(graph.edges, read_positions(graph.nodes, pos)).hit_counts
    expected_misses = (degrees * (other_node_count - degrees)).sum() / max(other_node_count, 1)
    return float(1 - (degrees - hit_counts).sum() / expected_misses) if expected_misses else 1.0
