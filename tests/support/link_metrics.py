"""Held-out edges, ranking measures and textbook heuristics, for graphs on nodes 0..n-1."""

import networkx as nx
import numpy as np
from scipy import sparse


def split_edges(G, seed, *, keep_connected=False):
    """Return G without a tenth of its adjacent pairs, and the removed targets of each source."""
    rng = np.random.default_rng(seed)
    pairs = rng.permutation(list(G.to_undirected(as_view=True).edges)).tolist()
    removed_count = len(pairs) // 10
    if keep_connected:
        forest = nx.minimum_spanning_tree(
            nx.Graph((u, v, {"weight": rank}) for rank, (u, v) in enumerate(pairs))
        )
        pairs = rng.permutation([pair for pair in pairs if not forest.has_edge(*pair)]).tolist()
    arcs = [arc for u, v in pairs[:removed_count] for arc in ((u, v), (v, u)) if G.has_edge(*arc)]
    observed = G.copy()
    observed.remove_edges_from(arcs)
    expected = {}
    for source, target in arcs:
        expected.setdefault(source, set()).add(target)
    return observed, expected


def group_by_source(G, links):
    """Return each node's predicted targets in order. An undirected pair counts for both ends."""
    targets = {node: [] for node in G}
    for source, target, _ in links:
        targets[source].append(target)
        if not G.is_directed():
            targets[target].append(source)
    return targets


def compute_recall(targets, expected, k=10):
    """The mean over sources of the removed targets in the top k, over the most that can be."""
    return np.mean(
        [
            len(removed.intersection(targets[source][:k])) / min(k, len(removed))
            for source, removed in expected.items()
        ]
    )


def compute_heuristic_recalls(G, expected, k=10):
    """Return the recall at k of each heuristic, with ties in random order."""
    sources = list(expected)
    arcs = nx.to_scipy_sparse_array(G, range(len(G)), weight=None, dtype=float)
    adjacency = (arcs + arcs.T).sign()
    degrees = np.maximum(adjacency.sum(axis=1), 1)
    transition = sparse.diags_array(1 / degrees) @ adjacency
    half_normalized = sparse.diags_array(degrees**-0.5) @ adjacency
    first_hop = adjacency[sources].toarray()
    pagerank = first_hop
    for _ in range(10):
        pagerank = first_hop + 0.8 * pagerank @ transition
    scores = {
        "resource allocation": first_hop @ transition,
        "L3": first_hop @ half_normalized @ half_normalized,
        "RP3β": first_hop @ transition @ transition / degrees**0.3,
        "PageRank": pagerank,
    }
    if G.is_directed():
        backward = arcs[sources].toarray() / np.sqrt(arcs.sum(axis=0) + 1) @ arcs.T
        scores["directed L3"] = backward / np.sqrt(arcs.sum(axis=1) + 1) @ arcs
    excluded_mask = (arcs + sparse.eye_array(len(G), format="csr"))[sources].toarray() > 0
    shuffle = np.random.default_rng(0).permutation(len(G))
    recalls = {}
    for name, score in scores.items():
        keys = np.where(excluded_mask, np.inf, -score)[:, shuffle]
        top = shuffle[np.argsort(keys, axis=1, kind="stable")[:, :k]]
        recalls[name] = compute_recall(dict(zip(sources, top.tolist(), strict=True)), expected, k)
    return recalls
