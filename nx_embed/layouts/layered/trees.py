"""Drawings of trees without crossings (Reingold and Tilford 1981). x is in node gaps."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.layered.network_simplex import minimize_arc_lengths

# One side of a subtree, as an immutable linked list of vertical segments from the top:
# (the segment's last level, its x relative to the previous segment, the next segment or None).
type Contour = tuple[float, float, Any]


class _Subtree(NamedTuple):
    level: float
    left: Contour
    right: Contour
    offsets: list[float]  # each child's x, relative to the root


def draw_rooted_tree(edges: Edges, levels: Floats, leaf_height: float) -> Floats | None:
    """Return x if the tree has one root, at its first or last level, and no edge within a level.

    No other node is placed within `leaf_height` below a leaf.
    """
    if (levels[edges.u] == levels[edges.v]).any():
        return None
    for signed_levels in levels, -levels:
        is_u_parent = signed_levels[edges.u] < signed_levels[edges.v]
        children = np.where(is_u_parent, edges.v, edges.u)
        if np.bincount(children).max() == 1:
            parents = np.where(is_u_parent, edges.u, edges.v)
            return _draw_tidy_tree(parents, children, edges.values, signed_levels, leaf_height)
    return None


def _draw_tidy_tree(
    parents: Ints, children: Ints, weights: Floats, level_array: Floats, leaf_height: float
) -> Floats:
    n = len(level_array)
    levels = level_array.tolist()
    bottom_up_nodes = np.argsort(-level_array, kind="stable").tolist()
    child_lists: list[list[int]] = [[] for _ in range(n)]
    parent_weights = [0.0] * n
    for child, parent, weight in sorted(
        zip(children.tolist(), parents.tolist(), weights.tolist(), strict=True)
    ):
        child_lists[parent].append(child)
        parent_weights[child] = weight
    _order_children(child_lists, bottom_up_nodes, levels, parent_weights)

    # Equal subtrees at one level share a drawing, which is keyed by those of the children.
    drawing_indices: dict[tuple[float, ...], int] = {}
    drawings: list[_Subtree] = []
    node_drawings = [0] * n
    for node in bottom_up_nodes:
        child_indices = [node_drawings[child] for child in child_lists[node]]
        index = drawing_indices.setdefault((levels[node], *child_indices), len(drawings))
        if index == len(drawings):
            subtrees = [drawings[child_index] for child_index in child_indices]
            drawings.append(_join_subtrees(subtrees, levels[node], leaf_height))
        node_drawings[node] = index
    x = [0.0] * n
    for node in reversed(bottom_up_nodes):
        if siblings := child_lists[node]:
            for child, offset in zip(siblings, drawings[node_drawings[node]].offsets, strict=True):
                x[child] = x[node] + offset
    return np.array(x)


def _join_subtrees(subtrees: list[_Subtree], level: float, leaf_height: float) -> _Subtree:
    if not subtrees:
        contour = level + leaf_height, 0.0, None
        return _Subtree(level, contour, contour, [])
    levels, lefts, rights, _ = zip(*subtrees, strict=True)
    offsets = _pack_subtrees(lefts, rights, 1)
    if len(subtrees) > 2:  # averaging both directions centers small subtrees between large ones
        mirrored = _pack_subtrees(rights[::-1], lefts[::-1], -1)[::-1]
        offsets = [(a + b) / 2 for a, b in zip(offsets, mirrored, strict=True)]
    # An edge to a deeper child would cut through a shallower sibling's subtree on its way, so the
    # parent is centered over its deepest children.
    max_level = max(levels)
    center = (offsets[levels.index(max_level)] + offsets[~levels[::-1].index(max_level)]) / 2
    offsets = [offset - center for offset in offsets]
    left = level, 0.0, _merge_contours(lefts[::-1], offsets[::-1])
    right = level, 0.0, _merge_contours(rights, offsets)
    return _Subtree(level, left, right, offsets)


def _order_children(
    child_lists: list[list[int]],
    bottom_up_nodes: list[int],
    levels: list[float],
    weights: list[float],
) -> None:
    """Give isomorphic subtrees one child order, then put deep and heavy children in the middle."""
    shapes = [0] * len(levels)
    known_shapes: dict[Any, tuple[int, list[tuple[int, float]]]] = {}
    for node in bottom_up_nodes:
        if not (children := child_lists[node]):
            continue
        signatures = [(shapes[child], weights[child]) for child in children]
        shapes[node], first_signatures = known_shapes.setdefault(
            tuple(sorted(signatures)), (len(known_shapes) + 1, signatures)
        )
        if signatures != first_signatures:
            stacks = defaultdict(list)
            for signature, child in zip(signatures[::-1], children[::-1], strict=True):
                stacks[signature].append(child)
            children = [stacks[signature].pop() for signature in first_signatures]
        if len(children) > 2 and len({(levels[child], weights[child]) for child in children}) > 1:
            children = sorted(children, key=lambda child: (levels[child], weights[child]))
            children = children[::2] + children[1::2][::-1]
        child_lists[node] = children


def _pack_subtrees(
    facing: tuple[Contour, ...], trailing: tuple[Contour, ...], direction: int
) -> list[float]:
    """Return the x of each subtree, placed in `direction` as near to the earlier ones as fits."""
    offsets = [0.0]
    outline = trailing[0]
    for index in range(1, len(facing)):
        if index > 1:
            outline = _overlay_contour(trailing[index - 1], offsets[-1], outline)
        offsets.append(direction * (1 + _compute_overlap(outline, facing[index], direction)))
    return offsets


def _compute_overlap(outline: Any, contour: Any, direction: int) -> float:
    """Return how far `outline` extends past `contour` in `direction`, on their common levels."""
    difference = outline[1] - contour[1]
    overlap = direction * difference
    while True:
        outline_end = outline[0]
        contour_end = contour[0]
        if outline_end <= contour_end:
            if (outline := outline[2]) is None:
                return overlap
            difference += outline[1]
        if contour_end <= outline_end:
            if (contour := contour[2]) is None:
                return overlap
            difference -= contour[1]
        overlap = max(overlap, direction * difference)


def _merge_contours(contours: tuple[Contour, ...], offsets: list[float]) -> Contour:
    """Return the outline of `contours` at `offsets`, as seen from the side of the last one."""
    outline = contours[0][0], offsets[0], contours[0][2]
    for index in range(1, len(contours)):
        outline = _overlay_contour(contours[index], offsets[index], outline)
    return outline


def _overlay_contour(front: Any, offset: float, back: Any) -> Contour:
    """Return `front` at `offset`, continued by `back`, in time proportional to the shorter."""
    shifted_front = front = front[0], offset, front[2]
    front_x = 0.0
    back_x = back[1]
    prefix = []
    while front is not None:
        prefix.append(front)
        front_x += front[1]
        while back[0] <= front[0]:
            if (back := back[2]) is None:
                return shifted_front
            back_x += back[1]
        front = front[2]
    merged = back[0], back_x - front_x, back[2]
    for end, shift, _ in reversed(prefix):
        merged = end, shift, merged
    return merged


def draw_polytree(edges: Edges, levels: Floats) -> tuple[Floats, Floats]:
    """Return x and new levels that keep each edge's direction, with no crossing.

    A tree with several sources and sinks may have no such drawing in its shortest layers. Here x is
    the depth from a peripheral node, and each column keeps the order of a breadth-first search.
    """
    matrix = edges.to_sparse()
    root = breadth_first_order(matrix, 0, return_predecessors=False)[-1]
    nodes, parents = breadth_first_order(matrix, root)
    child_lists: list[list[int]] = [[] for _ in range(edges.n)]
    for node in nodes[1 + np.argsort(levels[nodes[1:]], kind="stable")].tolist():
        child_lists[parents[node]].append(node)
    x = np.zeros(edges.n)
    order = [root]
    for node in order:
        x[child_lists[node]] = x[node] + 1
        order += child_lists[node]
    column_pairs = np.array([order[:-1], order[1:]])
    column_pairs = column_pairs[:, x[column_pairs[0]] == x[column_pairs[1]]]
    tree_arcs = np.where(levels[edges.u] < levels[edges.v], [edges.u, edges.v], [edges.v, edges.u])
    tails, heads = np.hstack([tree_arcs, column_pairs])
    weights = np.concatenate([edges.values, np.zeros(column_pairs.shape[1])])
    ranks = minimize_arc_lengths(edges.n, tails, heads, weights)
    return x, (ranks - ranks.min()).astype(np.float64)
