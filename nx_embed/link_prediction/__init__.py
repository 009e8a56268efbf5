"""Ranked link prediction.

`graph` reads the input, `candidates` and `features` describe the plausible pairs of each source,
`training` fits the `model` to hidden edges, and `ranking` selects the best pairs.
"""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from nx_embed.arrays import Seed
from nx_embed.inputs.arguments import check_size_limit, create_rng, validate_count
from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.node_keys import find_node_rows
from nx_embed.inputs.vectors import read_node_vectors
from nx_embed.link_prediction.features import FeatureExtractor
from nx_embed.link_prediction.graph import read_link_graph
from nx_embed.link_prediction.ranking import Ranker
from nx_embed.link_prediction.training import train_network
from nx_embed.runtime.progress import configure_progress

_MAX_LINK_COUNT = 50_000_000  # about 5 GB as a list of tuples


def predict_links(
    G: GraphLike,
    nodes: Iterable[Hashable] | None = None,
    k: int = 10,
    *,
    weight: Hashable | None = "weight",
    vectors: Any = None,
    seed: Seed = 0,
    progress: bool | None = None,
) -> list[tuple[Hashable, Hashable, float]]:
    """The most probable missing edges, as ``(source, target, probability)``, most probable first.

    The model is fitted to `G` by hiding edges and learning to find them. A graph with too few
    edges for that gets a fixed model. The result has no existing edge, no self-loop, no undirected
    pair twice, and in a bipartite graph no pair from the same side.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Directed or undirected; an asymmetric matrix is directed. It counts as bipartite if its
        nodes have the attribute ``bipartite``, or if it has cycles and all are of even length.
    nodes : iterable of nodes, optional
        Return the top `k` edges from each of these nodes. An undirected pair that is in the top
        `k` of both its nodes appears once. By default, return the top `k` of the whole graph.
    k : int
        The number of edges, for each of `nodes` or in all. Fewer are returned if fewer exist.
    weight : hashable or None
        The edge attribute that holds non-negative weights. None counts each edge as 1.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row of attributes for each node, as further evidence.
    seed : int, Generator, RandomState or None
        Selects the hidden edges and initializes the model.
    progress : bool or None
        Show a progress bar always, never or, by default, in a terminal or notebook after 2 s.

    Returns
    -------
    list of (node, node, float)
        The probabilities are calibrated for a graph that lacks a tenth of its edges.

    References
    ----------
    Ghasemian, Hosseinmardi, Galstyan, Airoldi and Clauset, "Stacking Models for Nearly Optimal
    Link Prediction in Complex Networks", PNAS 117, 2020.

    Examples
    --------
    >>> G = nx.ring_of_cliques(4, 5)
    >>> G.remove_edge(2, 3)
    >>> [(u, v) for u, v, probability in ne.predict_links(G, k=1)]
    [(2, 3)]
    >>> [(u, v) for u, v, probability in ne.predict_links(G, [3], k=1)]
    [(3, 2)]
    """
    k = validate_count(k, "k")
    rng = create_rng(seed)
    graph, link_graph = read_link_graph(G, weight)
    n = len(graph.nodes)
    sources = None if nodes is None else np.unique(find_node_rows(graph, nodes, "nodes"))
    rows = None if vectors is None else read_node_vectors(graph, vectors)
    if rows is not None and n and not rows.shape[1]:
        raise ValueError("the vectors have no columns")
    k = min(k, n * n if sources is None else n)
    link_count = k if sources is None else k * len(sources)
    check_size_limit(
        _MAX_LINK_COUNT, link_count, operation="predict_links", unit="pairs", alternative="Lower k."
    )
    if n < 2 or not link_count:
        return []
    with configure_progress(progress):
        attributes = None
        if rows is not None:
            from nx_embed.link_prediction.attributes import NodeAttributes

            attributes = NodeAttributes(rows, rng)
        create_extractor = partial(
            FeatureExtractor, is_weighted=not graph.edges.is_uniform, attributes=attributes
        )
        network = train_network(link_graph, create_extractor, rng)
        ranker = Ranker(create_extractor(link_graph), network)
        if sources is None:
            links = ranker.rank_globally(k)
        else:
            links = ranker.rank_per_source(sources.astype(np.int32), k)
    del ranker, link_graph  # the list below is the peak of memory
    labels = np.fromiter(graph.nodes, dtype=object, count=n)
    probabilities = expit(links.logits, dtype=np.float64).tolist()
    return list(zip(labels[links.sources], labels[links.targets], probabilities, strict=True))
