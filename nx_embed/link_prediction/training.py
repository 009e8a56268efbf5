"""Self-supervised training: hide some edges, and label the candidates of their endpoints."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.link_prediction.features import CANDIDATES_PER_SCORE, FeatureExtractor, Pairs
from nx_embed.link_prediction.graph import LinkGraph
from nx_embed.link_prediction.model import Examples, Network, fit_network
from nx_embed.link_prediction.ranking import map_blocks
from nx_embed.runtime.progress import track_progress

_MISSING_FRACTION = 0.1  # of all edges; the probabilities are calibrated for it
_HIDDEN_FRACTION = 0.05  # in one fold; small, so that the training graph resembles the input
_MAX_FOLD_COUNT = 20
_SOURCE_COUNT = 6000  # in all folds together
_NEGATIVE_SOURCE_RATIO = 1 / 3  # sources with no hidden edge, for each source that has one
_MIN_EDGE_COUNT = 100  # of edges that can be hidden; with fewer the fixed model is used


def train_network(
    graph: LinkGraph,
    create_extractor: Callable[[LinkGraph], FeatureExtractor],
    rng: np.random.Generator,
) -> Network | None:
    """Return a network fitted to `graph`, or None if it has too few edges to learn from."""
    edges = graph.edges
    if len(edges) < _MIN_EDGE_COUNT:
        return None
    bridge_loss_rate = _estimate_bridge_loss_rate(edges, rng)
    hidden_count = round(_HIDDEN_FRACTION * len(edges))
    blocks: list[Examples] = []
    source_count = 0
    for _ in track_progress(range(_MAX_FOLD_COUNT), "hiding edges"):
        eligible = np.flatnonzero(_select_eligible_edges(edges, bridge_loss_rate, rng))
        if len(eligible) < _MIN_EDGE_COUNT:
            return None
        hidden_mask = np.zeros(len(edges), bool)
        hidden_mask[rng.choice(eligible, min(hidden_count, len(eligible) // 4), False)] = True
        training_graph, hidden = graph.hide_edges(hidden_mask)
        positive_mask = np.diff(hidden.indptr) > 0
        rate = _NEGATIVE_SOURCE_RATIO * positive_mask.sum() / max((~positive_mask).sum(), 1)
        rates = np.where(positive_mask, 1, min(rate, 1))
        sources = rng.permutation(np.flatnonzero(rng.random(edges.n) < rates))
        sources = sources[: _SOURCE_COUNT - source_count]
        label_block = partial(
            _label_block, create_extractor(training_graph), hidden, rates, sources
        )
        blocks += map_blocks(
            label_block, np.full(len(sources), 4 * CANDIDATES_PER_SCORE), "sampling"
        )
        source_count += len(sources)
        if source_count == _SOURCE_COUNT:
            break
    pairs, labels, weights = zip(*blocks, strict=True)
    examples = Examples(Pairs.concatenate(pairs), np.concatenate(labels), np.concatenate(weights))
    if examples.labels.sum() < _MIN_EDGE_COUNT // 4:  # the candidates miss nearly all hidden edges
        return None
    missing_count = len(edges) * _MISSING_FRACTION / (1 - _MISSING_FRACTION)
    return fit_network(examples, hidden_count / missing_count, rng)


def _label_block(
    extractor: FeatureExtractor, hidden: Any, rates: Floats, sources: Ints, block: slice
) -> Examples:
    pairs = extractor.find_pairs(sources[block], CANDIDATES_PER_SCORE)
    pair_sources = sources[block][pairs.rows]
    labels = hidden[pair_sources, pairs.targets] if len(pair_sources) else np.zeros(0, bool)
    return Examples(pairs, labels, 1 / rates[pair_sources])


def _estimate_bridge_loss_rate(edges: Edges, rng: np.random.Generator) -> float:
    """Return how likely an edge is to be missing if that disconnects the graph, from 0 to 1.

    Losing edges at random leaves isolated nodes and small components. A graph that has fewer of
    them than such a loss creates, like a largest component, lacks mostly edges that close cycles.
    """
    remaining = edges.select_subset(rng.random(len(edges)) >= _MISSING_FRACTION)
    extra_component_count = int(edges.component_labels.max())
    created_count = int(remaining.component_labels.max()) - extra_component_count
    return min((extra_component_count + 1) / (created_count + 1), 1)


def _select_eligible_edges(
    edges: Edges, bridge_loss_rate: float, rng: np.random.Generator
) -> Bools:
    """Mask the edges outside a random spanning forest, and `bridge_loss_rate` of those in it."""
    eligible_mask = np.ones(len(edges), bool)
    if bridge_loss_rate < 1:
        order = rng.permutation(len(edges))
        entries = np.arange(1.0, len(edges) + 1), (edges.u[order], edges.v[order])
        forest = minimum_spanning_tree(sparse.csr_array(entries, shape=(edges.n, edges.n)))
        eligible_mask[order[forest.data.astype(int) - 1]] = (
            rng.random(forest.nnz) < bridge_loss_rate
        )
    return eligible_mask
