"""Kernels that count the short paths from a source node, and select its candidate targets.

The work for one source is bounded by a budget of arc visits, whatever the size of the graph.
"""

import math
from typing import NamedTuple

from numpy import uint64  # an unsigned index needs no check for wraparound

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.neighbors.quickselect import partition_at_rank
from nx_embed.runtime.compilation import fast_kernel, kernel

LANE_COUNT = 4  # scores that one pass over the arcs computes; they form a group of channels
# Group 0 represents the constant 1, and is not stored. Group 1 is 1 on the source, and later
# holds PageRank residuals. Group 2 is PageRank, and step i writes group FIRST_STEP_GROUP + i.
CONSTANT_GROUP = 0
SOURCE_GROUP = 1
PAGERANK_GROUP = 2
FIRST_STEP_GROUP = 3
# Relation r holds the arcs of node i in row r * n + i.
EXCLUDED_RELATION = 0
UNDIRECTED_RELATION = 1
PRIORITY_BIN_COUNT = 128
_BINS_PER_OCTAVE = 3
_MAX_OCTAVE = 12
_MIN_NODES_PER_BUDGET = 4  # one node takes at most this fraction of a step's budget
_DAMPING = 0.85
_LOCAL_DAMPING = 0.5
_MAX_PAGERANK_BUDGET = 20_000


class SearchIndex(NamedTuple):
    """A graph and the path types to count in it.

    In step i, lane l sends ``(a * b * scale) ** exponent`` along the arcs of relation
    ``step_relations[i]``, where ``step_lanes[i, l]`` holds the channels a and b, the column of
    `node_scales`, and an exponent of 1 or 2. Lane 0 is also the priority within the budget.
    """

    indptr: Ints
    indices: Ints  # in each row by descending degree, so that truncation drops the least likely
    values: Floats
    node_scales: Floats
    budgets: Ints
    step_relations: Ints
    step_lanes: Ints
    selection_channels: Ints
    parts: Ints  # source s may link to target t only if parts[t] == target_parts[s]
    target_parts: Ints
    part_indptr: Ints
    part_members: Ints  # in each part by descending in-degree


class Workspace(NamedTuple):
    """Scratch arrays of one thread. Each visited node has a slot, from 1; the source has slot 1."""

    slots: Ints  # of each node, or 0
    nodes: Ints  # of each slot; nodes[0] is the first unused slot
    scores: Floats  # by group, slot and lane
    group_ends: Ints  # each group is zero from this slot on
    excluded_mask: Bools  # of each node
    items: Ints
    keys: Floats
    bin_costs: Ints


@kernel
def search_candidates(
    index: SearchIndex,
    workspace: Workspace,
    sources: Ints,
    given_indptr: Ints,
    given_targets: Ints,
    count_per_channel: int,
    out_indptr: Ints,
    out_targets: Ints,
    out_scores: Floats,
    out_maxima: Floats,
    out_neighbor_means: Floats,
) -> None:
    """Write each source's candidates in CSR form, with a row of path scores for each.

    The candidates are the valid `given_targets`, the next `count_per_channel` by each selection
    channel in turn, and some nodes of high in-degree: at least `count_per_channel` in all, if that
    many are valid. The last two outputs are those of `_summarize_scores`.
    """
    slots = workspace.slots
    nodes = workspace.nodes
    scores = workspace.scores
    excluded_mask = workspace.excluded_mask
    items = workspace.items
    keys = workspace.keys
    indptr = index.indptr
    indices = index.indices
    parts = index.parts
    end = 0
    for row in range(len(sources)):
        source = sources[row]
        part = index.target_parts[source]
        nodes[0] = 2
        nodes[1] = source
        slots[source] = 1
        scores[SOURCE_GROUP, 1, 0] = 1
        scores[SOURCE_GROUP, 1, 1] = 1
        workspace.group_ends[SOURCE_GROUP] = 2
        for step in range(len(index.step_relations)):
            _propagate_scores(index, workspace, step, index.budgets[source])
        _push_pagerank(index, workspace, min(index.budgets[source], _MAX_PAGERANK_BUDGET))

        excluded_mask[source] = True
        for arc in range(indptr[source], indptr[source + 1]):
            excluded_mask[indices[arc]] = True
        _summarize_scores(index, workspace, out_maxima[row], out_neighbor_means[row])

        begin = end
        for position in range(given_indptr[row], given_indptr[row + 1]):
            target = given_targets[position]
            if parts[target] == part and not excluded_mask[target]:
                excluded_mask[target] = True
                out_targets[end] = target
                end += 1
        for channel in index.selection_channels[
            : len(index.selection_channels) * (count_per_channel > 0)
        ]:
            channel_scores = scores[channel // LANE_COUNT, :, channel % LANE_COUNT]
            # A full buffer is cut to its top half, whose minimum then rejects most later slots.
            threshold = 0.0
            size = 0
            for slot in range(2, workspace.group_ends[channel // LANE_COUNT]):
                if channel_scores[slot] > threshold:
                    target = nodes[slot]
                    if parts[target] == part and not excluded_mask[target]:
                        keys[size] = -channel_scores[slot]
                        items[size] = target
                        size += 1
                        if size == 2 * count_per_channel:
                            threshold = -_keep_smallest(keys, items, size, count_per_channel)
                            size = count_per_channel
            if size > count_per_channel:
                _keep_smallest(keys, items, size, count_per_channel)
            for position in range(min(size, count_per_channel)):
                excluded_mask[items[position]] = True
                out_targets[end] = items[position]
                end += 1
        stop = max(begin + 2 * count_per_channel, end + count_per_channel // 4)
        for position in range(index.part_indptr[part], index.part_indptr[part + 1]):
            if end >= stop:
                break
            if not excluded_mask[index.part_members[position]]:
                out_targets[end] = index.part_members[position]
                end += 1
        out_indptr[row + 1] = end

        for position in range(begin, end):
            slot = slots[out_targets[position]]  # the scores in slot 0 are zero
            excluded_mask[out_targets[position]] = False
            for group in range(PAGERANK_GROUP, len(scores)):
                for lane in range(LANE_COUNT):
                    column = (group - PAGERANK_GROUP) * LANE_COUNT + lane
                    out_scores[position, column] = scores[group, slot, lane]
        excluded_mask[source] = False
        for arc in range(indptr[source], indptr[source + 1]):
            excluded_mask[indices[arc]] = False
        for slot in range(1, nodes[0]):
            slots[nodes[slot]] = 0
        for group in range(SOURCE_GROUP, len(scores)):
            group_scores = scores[group]
            for slot in range(workspace.group_ends[group]):
                for lane in range(LANE_COUNT):
                    group_scores[slot, lane] = 0


@kernel
def partition_rows(indptr: Ints, keys: Floats, items: Ints, count: int, keep_mask: Bools) -> None:
    """Move the `count` smallest keys of each CSR row to its front, and mark them."""
    for row in range(len(indptr) - 1):
        begin = indptr[row]
        end = indptr[row + 1]
        if end - begin > count:
            partition_at_rank(keys, items, begin, end - 1, begin + count - 1)
        for position in range(begin, min(end, begin + count)):
            keep_mask[position] = True


@kernel
def _keep_smallest(keys: Floats, items: Ints, size: int, count: int) -> float:
    """Move the `count` smallest of the first `size` keys to the front; return their maximum."""
    partition_at_rank(keys, items, size - size, size - 1, count - 1)  # a literal 0 compiles twice
    return keys[count - 1]


@kernel
def _propagate_scores(index: SearchIndex, workspace: Workspace, step: int, budget: int) -> None:
    """Run one step, from the nodes of highest priority whose arcs fit in `budget`."""
    slots = workspace.slots
    nodes = workspace.nodes
    scores = workspace.scores
    items = workspace.items
    bin_costs = workspace.bin_costs
    keys = workspace.keys
    indptr = index.indptr[index.step_relations[step] * len(slots) :]
    indices = index.indices
    values = index.values
    node_scales = index.node_scales
    lanes = index.step_lanes[step]
    max_degree = budget // _MIN_NODES_PER_BUDGET

    for priority_bin in range(PRIORITY_BIN_COUNT):
        bin_costs[priority_bin] = 0
    leading_group = lanes[0, 0] // LANE_COUNT
    leading_scores = scores[leading_group, :, lanes[0, 0] % LANE_COUNT]
    # Only the first hop leaves the source.
    first_slot = 1 if leading_group == SOURCE_GROUP else 2
    size = 0
    for slot in range(first_slot, workspace.group_ends[leading_group]):
        if leading_scores[slot] > 0:
            node = nodes[slot]
            coefficient = _compute_coefficient(scores, node_scales, lanes[0], slot, node)
            octave = _MAX_OCTAVE - math.log2(coefficient + 1e-30)
            priority_bin = min(max(int(_BINS_PER_OCTAVE * octave), 0), PRIORITY_BIN_COUNT - 1)
            bin_costs[priority_bin] += min(indptr[node + 1] - indptr[node], max_degree)
            items[size] = slot
            keys[size] = priority_bin
            size += 1
    last_bin = 0
    while last_bin < PRIORITY_BIN_COUNT and bin_costs[last_bin] <= budget:
        budget -= bin_costs[last_bin]
        last_bin += 1

    output = scores[FIRST_STEP_GROUP + step]
    next_slot = nodes[0]
    for position in range(size):
        priority = keys[position]
        if priority > last_bin or (priority == last_bin and budget <= 0):
            continue
        slot = items[position]
        node = nodes[slot]
        begin = indptr[node]
        end = min(indptr[node + 1], begin + max_degree)
        if priority == last_bin:
            budget -= end - begin
        first = _compute_coefficient(scores, node_scales, lanes[0], slot, node)
        second = _compute_coefficient(scores, node_scales, lanes[1], slot, node)
        third = _compute_coefficient(scores, node_scales, lanes[2], slot, node)
        fourth = _compute_coefficient(scores, node_scales, lanes[3], slot, node)
        for arc in range(uint64(begin), uint64(end)):
            target = uint64(indices[arc])
            if slots[target] == 0:
                slots[target] = next_slot
                nodes[next_slot] = target
                next_slot += 1
            target_slot = uint64(slots[target])
            value = values[arc]
            output[target_slot, 0] += first * value
            output[target_slot, 1] += second * value
            output[target_slot, 2] += third * value
            output[target_slot, 3] += fourth * value
    nodes[0] = next_slot
    workspace.group_ends[FIRST_STEP_GROUP + step] = next_slot


@fast_kernel
def _compute_coefficient(
    scores: Floats, node_scales: Floats, lane: Ints, slot: int, node: int
) -> float:
    """Return what `node` sends along each of its arcs in `lane`; see `SearchIndex`."""
    value = node_scales[node, lane[2]]
    for factor in range(2):
        channel = lane[factor]
        if channel // LANE_COUNT != CONSTANT_GROUP:
            value *= scores[channel // LANE_COUNT, slot, channel % LANE_COUNT]
    return value * value if lane[3] == 2 else value


@kernel
def _push_pagerank(index: SearchIndex, workspace: Workspace, budget: int) -> None:
    """Approximate personalized PageRank at two damping factors by forward push.

    A node is pushed while its residual exceeds degree / `budget` (Andersen, Chung and Lang 2006).
    """
    slots = workspace.slots
    nodes = workspace.nodes
    queue = workspace.items
    residuals = workspace.scores[SOURCE_GROUP]
    ranks = workspace.scores[PAGERANK_GROUP]
    indptr = index.indptr[UNDIRECTED_RELATION * len(slots) :]
    indices = index.indices
    tolerance = 1 / budget
    next_slot = nodes[0]
    queue[0] = nodes[1]
    head = 0
    tail = 1
    while head != tail:
        node = queue[head]
        head = head + 1 if head + 1 < len(queue) else 0
        slot = slots[node]
        degree = indptr[node + 1] - indptr[node]
        mass = _DAMPING * residuals[slot, 0] / degree
        local_mass = _LOCAL_DAMPING * residuals[slot, 1] / degree
        for lane in range(LANE_COUNT):
            residuals[slot, lane] = 0
        for arc in range(uint64(indptr[node]), uint64(indptr[node] + min(degree, budget))):
            target = uint64(indices[arc])
            if slots[target] == 0:
                slots[target] = next_slot
                nodes[next_slot] = target
                next_slot += 1
            target_slot = uint64(slots[target])
            ranks[target_slot, 0] += mass
            ranks[target_slot, 1] += local_mass
            residuals[target_slot, 0] += mass
            residuals[target_slot, 1] += local_mass
            # Lane 2 caches the node's threshold, which is infinite while the node is queued.
            residual = residuals[target_slot, 0]
            if residual > max(tolerance, residuals[target_slot, 2]):
                residuals[target_slot, 2] = tolerance * (
                    indptr[target + uint64(1)] - indptr[target]
                )
                if residual > residuals[target_slot, 2]:
                    residuals[target_slot, 2] = math.inf
                    queue[tail] = target
                    tail = tail + 1 if tail + 1 < len(queue) else 0
    nodes[0] = next_slot
    workspace.group_ends[SOURCE_GROUP] = next_slot
    workspace.group_ends[PAGERANK_GROUP] = next_slot


@kernel
def _summarize_scores(
    index: SearchIndex, workspace: Workspace, maxima: Floats, neighbor_means: Floats
) -> None:
    """Write each channel's maximum over the non-neighbors, and its mean over the neighbors."""
    scores = workspace.scores
    nodes = workspace.nodes
    source = nodes[1]
    neighbor_count = index.indptr[source + 1] - index.indptr[source]
    items = workspace.items
    excluded_mask = workspace.excluded_mask
    size = 0
    for slot in range(2, nodes[0]):
        items[size] = slot
        size += not excluded_mask[uint64(nodes[slot])]
    for group in range(PAGERANK_GROUP, len(scores)):
        group_scores = scores[group]
        column = (group - PAGERANK_GROUP) * LANE_COUNT
        first = second = third = fourth = group_scores[0, 0]
        group_end = workspace.group_ends[group]
        for position in range(size):
            if items[position] >= group_end:
                break
            valid_slot = uint64(items[position])
            first = max(first, group_scores[valid_slot, 0])
            second = max(second, group_scores[valid_slot, 1])
            third = max(third, group_scores[valid_slot, 2])
            fourth = max(fourth, group_scores[valid_slot, 3])
        maxima[column] = first
        maxima[column + 1] = second
        maxima[column + 2] = third
        maxima[column + 3] = fourth
        for arc in range(index.indptr[source], index.indptr[source + 1]):
            slot = workspace.slots[index.indices[arc]]
            for lane in range(LANE_COUNT):
                neighbor_means[column + lane] += group_scores[slot, lane] / neighbor_count
