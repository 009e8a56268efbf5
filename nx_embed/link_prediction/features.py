"""The features of candidate pairs: path scores, degrees and distances between attributes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.link_prediction import candidates
from nx_embed.link_prediction.candidates import LANE_COUNT, SearchIndex, Workspace
from nx_embed.link_prediction.graph import LinkGraph

if TYPE_CHECKING:
    from nx_embed.link_prediction.attributes import NodeAttributes

CANDIDATES_PER_SCORE = 24
# Arc visits for each step from a source of mean degree.
_TOTAL_BUDGET = 40_000_000
_MIN_BUDGET_PER_DEGREE = 80
_MIN_BUDGET = 500
_MAX_BUDGET = 15_000
_MAX_BUDGET_RATIO = 16  # of a hub's budget to the mean


class Lane(NamedTuple):
    """The score `name` sums ``(origin * factor * scale) ** exponent`` over the arcs to a node."""

    name: str
    origin: str
    scale: str = "1"
    factor: str = "1"
    exponent: int = 1


class Step(NamedTuple):
    relation: str
    lanes: list[Lane]


_UNDIRECTED_STEPS = [
    Step("undirected", [Lane("neighbor", "source")]),
    Step(
        "undirected",
        [
            Lane("resource_allocation", "neighbor", "1/degree"),
            Lane("l2", "neighbor", "1/sqrt(degree)"),
            Lane("common_neighbors", "neighbor"),
        ],
    ),
    # Common neighbors count for more if they share other neighbors with the source.
    Step(
        "undirected",
        [
            Lane("embedded", "neighbor", "1/degree", "common_neighbors"),
            Lane("embedded_squared", "neighbor", "1/degree", "common_neighbors", 2),
            Lane("embedded_allocation", "neighbor", "1/degree", "resource_allocation"),
        ],
    ),
    Step(
        "undirected",
        [
            Lane("p3", "resource_allocation", "1/degree"),
            Lane("l3", "l2", "1/sqrt(degree)"),
            Lane("cosine_squared", "common_neighbors", "1/degree", "common_neighbors"),
            Lane("cosine_fourth", "common_neighbors", "1/degree", "l2", 2),
        ],
    ),
]
# A name lists the directions of a path's arcs, from the source.
_DIRECTED_STEPS = [
    Step("out", [Lane("out", "source")]),
    Step("in", [Lane("in", "source")]),
    Step(
        "out",
        [
            Lane("any_out", "neighbor", "1/degree"),
            Lane("out_out", "out", "1/sqrt(out_degree)"),
            Lane("in_out", "in", "1/sqrt(out_degree)"),
        ],
    ),
    Step(
        "in",
        [
            Lane("any_in", "neighbor", "1/degree"),
            Lane("out_in", "out", "1/sqrt(in_degree)"),
            Lane("in_in", "in", "1/sqrt(in_degree)"),
        ],
    ),
    Step(
        "out",
        [
            Lane("any_any_out", "resource_allocation", "1/sqrt(out_degree)"),
            Lane("out_in_out", "out_in", "1/sqrt(out_degree)"),
            Lane("out_in_out_squared", "out_in", "1/sqrt(out_degree)", exponent=2),
            Lane("in_out_out", "in_out", "1/sqrt(out_degree)"),
        ],
    ),
]
_WEIGHTED_STEPS = [
    Step("weighted", [Lane("weighted_neighbor", "source", "1/strength")]),
    Step(
        "weighted",
        [
            Lane("weighted_p2", "weighted_neighbor", "1/strength"),
            Lane("weighted_l2", "weighted_neighbor"),
        ],
    ),
    Step("weighted", [Lane("weighted_p3", "weighted_p2", "1/strength")]),
]
_SELECTION_SCORES = "resource_allocation", "l3", "pagerank", "out_in_out", "weighted_p2"
# The fixed model is a weighted sum of these scores, as far as the graph has them.
_PRIOR_WEIGHTS = {
    "resource_allocation": 0.15,
    "l3": 0.02,
    "pagerank": 0.1,
    "out_in_out": 0.03,
    "in": 0.1,
    "weighted_p2": 0.3,
}
# These are zero on every candidate.
_INTERMEDIATE_SCORES = "1", "source", "neighbor", "out", "weighted_neighbor"


class Pairs(NamedTuple):
    """Pairs grouped by source: pair i has the source ``sources[rows[i]]``."""

    rows: Ints
    targets: Ints
    scores: Floats  # non-negative, a column for each path type
    pair_features: Floats
    prior_logits: Floats  # before any learning
    score_maxima: Floats  # a row for each source
    source_features: Floats  # a row for each source

    @classmethod
    def concatenate(cls, blocks: Sequence[Pairs]) -> Pairs:
        offsets = np.cumsum([0, *(len(block.source_features) for block in blocks[:-1])])
        shifted_blocks = (
            block._replace(rows=block.rows + offset)
            for block, offset in zip(blocks, offsets, strict=True)
        )
        return cls(*map(np.concatenate, zip(*shifted_blocks, strict=True)))

    def select_subset(self, indices: Ints) -> Pairs:
        return self._replace(
            rows=self.rows[indices],
            targets=self.targets[indices],
            scores=self.scores[indices],
            pair_features=self.pair_features[indices],
            prior_logits=self.prior_logits[indices],
        )


class FeatureExtractor:
    """Finds the candidates of source nodes in one graph, and computes their features."""

    def __init__(
        self, graph: LinkGraph, is_weighted: bool, attributes: NodeAttributes | None
    ) -> None:
        edges = graph.edges
        self.graph = graph
        self._attributes = attributes
        adjacency = edges.to_sparse()
        pattern = adjacency.astype(bool)
        degrees = np.maximum(edges.degrees, 1)
        relations = {"excluded": graph.excluded, "undirected": pattern}
        scales: dict[str, Floats] = {
            "1": np.ones(edges.n),
            "1/degree": 1 / degrees,
            "1/sqrt(degree)": degrees**-0.5,
        }
        node_counts = [edges.degrees, pattern @ degrees / degrees, pattern @ (1 / degrees)]
        steps = list(_UNDIRECTED_STEPS)
        if graph.arcs is not None:
            out_degrees = np.diff(graph.arcs.indptr)
            relations |= {"out": graph.arcs, "in": graph.arcs.T.tocsr()}
            scales["1/sqrt(out_degree)"] = (out_degrees + 1) ** -0.5
            scales["1/sqrt(in_degree)"] = (graph.in_degrees + 1) ** -0.5
            node_counts += [out_degrees, graph.in_degrees]
            steps += _DIRECTED_STEPS
        if is_weighted:
            relations["weighted"] = adjacency
            strengths = edges.weighted_degrees
            scales["1/strength"] = 1 / np.where(strengths > 0, strengths, 1)
            node_counts.append(strengths / degrees)
            steps += _WEIGHTED_STEPS
        self._node_features = np.log(np.column_stack(node_counts) + 0.5).astype(np.float32)

        channels, step_lanes = _encode_steps(steps, list(scales))
        score_names = [name for name in channels if name not in _INTERMEDIATE_SCORES]
        first_channel = candidates.PAGERANK_GROUP * LANE_COUNT
        self._score_columns = [channels[name] - first_channel for name in score_names]
        self._allocation_column = score_names.index("resource_allocation")
        self._common_neighbor_column = score_names.index("common_neighbors")
        self._score_names = score_names
        self._degrees = degrees.astype(np.float32)
        self._prior_weights = np.array(
            [_PRIOR_WEIGHTS.get(name, 0) for name in score_names], np.float32
        )
        # Without any path, a pair is as probable as in a random graph with these degrees.
        self._base_rates = (0.01 * (graph.in_degrees + 1) / (2 * len(edges) + edges.n)).astype(
            np.float32
        )
        self._group_count = candidates.FIRST_STEP_GROUP + len(steps)
        part_sizes = np.bincount(graph.parts, minlength=graph.target_parts.max() + 1)
        self._index = SearchIndex(
            *_stack_relations(list(relations.values()), edges.degrees),
            node_scales=np.column_stack(list(scales.values())).astype(np.float32),
            budgets=_allocate_budgets(degrees),
            step_relations=np.array([list(relations).index(step.relation) for step in steps]),
            step_lanes=step_lanes,
            selection_channels=np.array(
                [channels[name] for name in _SELECTION_SCORES if name in channels]
            ),
            parts=graph.parts.astype(np.int32),
            target_parts=graph.target_parts.astype(np.int32),
            part_indptr=np.r_[0, np.cumsum(part_sizes)],
            part_members=np.lexsort((-graph.in_degrees, graph.parts)).astype(np.int32),
        )
        self._idle_workspaces: list[Workspace] = []
        if attributes:
            self._attribute_means = attributes.average_neighborhoods(pattern)

    def find_pairs(self, sources: Ints, count_per_score: int) -> Pairs:
        """Return at least `count_per_score` candidates for each source, if it has that many."""
        nearest = np.zeros((len(sources), 0), np.int32)
        if self._attributes:
            nearest = self._attributes.nearest[sources]
        indptr = np.arange(len(sources) + 1) * nearest.shape[1]
        return self.describe_pairs(sources, indptr, nearest.ravel(), count_per_score)

    def describe_pairs(
        self, sources: Ints, given_indptr: Ints, given_targets: Ints, count_per_score: int = 0
    ) -> Pairs:
        """Return the valid pairs of the given CSR rows in order, each row's candidates last."""
        n = self.graph.edges.n
        max_count = count_per_score * (len(self._index.selection_channels) + 1)
        capacity = len(given_targets) + len(sources) * min(max_count, n)
        channel_count = (self._group_count - candidates.PAGERANK_GROUP) * LANE_COUNT
        indptr = np.zeros(len(sources) + 1, np.int64)
        targets = np.empty(capacity, np.int32)
        scores = np.empty((capacity, channel_count), np.float32)
        maxima, neighbor_means = np.zeros((2, len(sources), channel_count), np.float32)
        try:
            workspace = self._idle_workspaces.pop()
        except IndexError:
            workspace = _create_workspace(n, self._group_count)
        candidates.search_candidates(
            self._index,
            workspace,
            sources.astype(np.int32),
            given_indptr.astype(np.int64),
            given_targets.astype(np.int32),
            count_per_score,
            indptr,
            targets,
            scores,
            maxima,
            neighbor_means,
        )
        self._idle_workspaces.append(workspace)
        rows = np.repeat(np.arange(len(sources)), np.diff(indptr))
        targets = targets[: len(rows)]
        columns = self._score_columns
        scores = scores[: len(rows)].take(columns, axis=1)
        prior_logits = np.log(
            np.einsum("ij,j->i", scores, self._prior_weights) + self._base_rates[targets]
        )
        pair_sources = sources[rows]
        overlaps = _compare_neighborhoods(
            scores[:, self._allocation_column],
            scores[:, self._common_neighbor_column],
            self._degrees[pair_sources],
            self._degrees[targets],
        )
        pair_features = np.hstack([self._node_features.take(targets, axis=0), overlaps])
        if self._attributes:
            distances = self._attributes.compare_pairs(pair_sources, targets, self._attribute_means)
            pair_features = np.hstack([pair_features, distances], dtype=np.float32)
            prior_logits -= 0.5 * distances[:, 0]
        source_features = np.hstack(
            [self._node_features[sources], np.log(neighbor_means.take(columns, axis=1) + 1e-3)]
        )
        maxima = maxima.take(columns, axis=1)
        return Pairs(rows, targets, scores, pair_features, prior_logits, maxima, source_features)

    def compute_fixed_logits(self, pairs: Pairs) -> Floats:
        """Return the prior logits, lower for an arc that closes a cycle where cycles are rare."""
        if self.graph.arcs is None:
            return pairs.prior_logits
        masks = [pairs.scores[:, self._score_names.index(name)] > 0 for name in ("in", "in_in")]
        odds = np.select(masks, self.graph.cycle_odds, 1)
        return pairs.prior_logits + np.log(odds, dtype=np.float32)


def _compare_neighborhoods(
    allocations: Floats, common_counts: Floats, degrees: Floats, other_degrees: Floats
) -> Floats:
    """Return features that separate nearly equal neighborhoods, which log scores compress."""
    capped_allocations = np.minimum(allocations, 1)  # near 1 in a clique of any size
    return np.column_stack(
        [
            np.minimum(allocations, 2),
            capped_allocations * capped_allocations**2,
            common_counts / (degrees + 1),
            common_counts / (other_degrees + 1),
            np.log(degrees - common_counts + 1),
            np.log(other_degrees - common_counts + 1),
        ]
    )


def _encode_steps(steps: list[Step], scale_names: list[str]) -> tuple[dict[str, int], Ints]:
    """Return the channel of each score, and `SearchIndex.step_lanes`."""
    channels = {
        "1": candidates.CONSTANT_GROUP * LANE_COUNT,
        "source": candidates.SOURCE_GROUP * LANE_COUNT,
        "pagerank": candidates.PAGERANK_GROUP * LANE_COUNT,
        "local_pagerank": candidates.PAGERANK_GROUP * LANE_COUNT + 1,
    }
    step_lanes = np.zeros((len(steps), LANE_COUNT, 4), np.int64)
    for step_index, step in enumerate(steps):
        for lane_index, lane in enumerate(step.lanes):
            step_lanes[step_index, lane_index] = (
                channels[lane.origin],
                channels[lane.factor],
                scale_names.index(lane.scale),
                lane.exponent,
            )
            group = candidates.FIRST_STEP_GROUP + step_index
            channels[lane.name] = group * LANE_COUNT + lane_index
    return channels, step_lanes


def _stack_relations(relations: list[Any], degrees: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the CSR arrays of the stacked matrices, with each row by descending degree."""
    order = np.argsort(-degrees, kind="stable").astype(np.int32)
    stacked = sparse.vstack(relations, format="csr", dtype=np.float32)[:, order]
    stacked.sort_indices()
    return stacked.indptr.astype(np.int64), order[stacked.indices], stacked.data


def _allocate_budgets(degrees: Ints) -> Ints:
    """Return the arc visits for each step from each source. Their sum is linear in the edges."""
    mean_budget = max(
        np.clip(_TOTAL_BUDGET / len(degrees), _MIN_BUDGET, _MAX_BUDGET),
        _MIN_BUDGET_PER_DEGREE * degrees.mean(),
    )
    ratios = np.minimum((1 + degrees / degrees.mean()) / 2, _MAX_BUDGET_RATIO)
    return (mean_budget * ratios).astype(np.int64)


def _create_workspace(n: int, group_count: int) -> Workspace:
    """Allocate for a search that visits all n nodes. Unvisited pages take no memory."""
    return Workspace(
        slots=np.zeros(n, np.int32),
        nodes=np.zeros(n + 1, np.int32),
        scores=np.zeros((group_count, n + 1, LANE_COUNT), np.float32),
        group_ends=np.zeros(group_count, np.int64),
        excluded_mask=np.zeros(n, bool),
        items=np.zeros(n + 1, np.int32),
        keys=np.zeros(n + 1, np.float32),
        bin_costs=np.zeros(candidates.PRIORITY_BIN_COUNT, np.int64),
    )
