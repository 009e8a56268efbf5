"""Uses node attributes for the choices that a drawing's edges leave open.

Twins, isolated nodes and equal components can exchange positions without changing the picture of
the edges. They are assigned so that nodes with similar attributes are near each other.
"""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.driver.components import split_components
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.attributes import NodeAttributes
from nx_embed.linalg.procrustes import compute_nearest_rotations

_MAX_COMPONENTS = 32  # of the attributes
_ITERATIONS = 4
_NEIGHBOR_COUNT = 12  # nearest points whose attributes describe a position
_MAX_ASSIGNMENT_SIZE = 500  # the assignment takes cubic time, so larger classes are bisected


def assign_open_positions(
    edges: Edges,
    points: Floats,
    attributes: NodeAttributes,
    movable_mask: Bools,
    groups: Ints | None,
) -> Floats:
    """Return `points` with interchangeable nodes permuted. Each group keeps its positions."""
    scores = attributes.scores[:, :_MAX_COMPONENTS].astype(np.float64)
    group_labels = np.zeros(edges.n, np.int64) if groups is None else groups
    points = points.copy()
    for find_classes in _find_component_classes, _find_twin_classes:
        classes = find_classes(edges, movable_mask, group_labels)
        if classes:
            points = points[_assign_classes(classes, points, scores)]
    return points


def _find_component_classes(edges: Edges, movable_mask: Bools, group_labels: Ints) -> list[Ints]:
    """Return for each set of equal components an array with a row of nodes per component."""
    classes = defaultdict(list)
    for row in np.flatnonzero(movable_mask & (edges.degrees == 0)).tolist():
        classes[group_labels[row].tobytes()].append([row])
    for rows, component in split_components(edges):
        if movable_mask[rows].all() and 2 * component.n <= edges.n:
            # Sorting by degree matches most small isomorphic components. Equal keys are isomorphic.
            degrees = component.degrees.astype(np.float64)
            neighbor_degrees = component.sum_per_node(degrees[component.v], degrees[component.u])
            order = np.lexsort((neighbor_degrees, component.degrees))
            ranks = np.argsort(order)
            table = Edges.from_pairs(
                component.n, ranks[component.u], ranks[component.v], component.values
            )
            arrays = table.u, table.v, table.values, group_labels[rows[order]]
            classes[b"".join(array.tobytes() for array in arrays)].append(rows[order].tolist())
    return [np.array(members) for members in classes.values() if len(members) > 1]


def _find_twin_classes(edges: Edges, movable_mask: Bools, group_labels: Ints) -> list[Ints]:
    """Return each class of twins as a column. Adjacent twins are equal only if weights are."""
    classes = []
    for adjacent in (False, True)[: 1 + edges.is_uniform]:
        labels = find_twin_classes(edges, adjacent=adjacent).astype(np.int64)
        keys = labels * (np.ptp(group_labels) + 1) + group_labels
        rows = np.flatnonzero(movable_mask & (np.bincount(labels)[labels] > 1))
        rows = rows[np.argsort(keys[rows], kind="stable")]
        classes += np.split(rows[:, None], np.flatnonzero(np.diff(keys[rows])) + 1)
    return [members for members in classes if len(members) > 1]


def _assign_classes(classes: list[Ints], points: Floats, scores: Floats) -> Ints:
    """Return the index of the point that each node takes."""
    n = len(points)
    count = min(_NEIGHBOR_COUNT, n - 1)
    nearest = KDTree(points).query(points, count + 1)[1][:, 1:]
    averaging = sparse.csr_array(
        (np.full(nearest.size, 1 / count), nearest.ravel(), count * np.arange(n + 1)), (n, n)
    )
    settled_mask = np.ones(n, bool)
    settled_mask[np.concatenate([members.ravel() for members in classes])] = False
    # Initially a position is described by the nearest nodes that cannot move.
    context = np.zeros_like(scores)
    if settled_count := min(_NEIGHBOR_COUNT, int(settled_mask.sum())):
        indices = KDTree(points[settled_mask]).query(
            points[~settled_mask], [*range(1, settled_count + 1)]
        )[1]
        context[~settled_mask] = scores[settled_mask][indices].mean(axis=1)
    assignment = np.arange(n)
    for iteration in range(_ITERATIONS):
        for members in classes:
            node_scores = scores[members].mean(axis=1)
            node_scores -= node_scores.mean(axis=0)
            slot_scores = context[members].mean(axis=1)
            if not iteration:
                slot_scores += 0.5 * _map_onto_principal_axes(
                    points[members].mean(axis=1), node_scores, slot_scores
                )
            assignment[members] = members[_match_rows(node_scores, slot_scores)]
        # Then also by the current assignment, so that similar nodes gather.
        context = (context + averaging @ scores[np.argsort(assignment)]) / 2
    return assignment


def _map_onto_principal_axes(slots: Floats, node_scores: Floats, slot_scores: Floats) -> Floats:
    """Return attributes that vary linearly over `slots`, oriented like `slot_scores`."""
    slot_axes = np.linalg.svd(slots - slots.mean(axis=0), full_matrices=False)[0]
    _, deviations, directions = np.linalg.svd(node_scores, full_matrices=False)
    rank = min(slot_axes.shape[1], len(deviations))
    rotation = compute_nearest_rotations(
        slot_axes[:, :rank].T @ slot_scores @ directions[:rank].T + 1e-9 * np.eye(rank)
    )
    return slot_axes[:, :rank] @ rotation * deviations[:rank] @ directions[:rank]


def _match_rows(node_scores: Floats, slot_scores: Floats) -> Ints:
    """Return a slot for each node, such that the sum of the inner products is large."""
    if len(node_scores) <= _MAX_ASSIGNMENT_SIZE:
        return linear_sum_assignment(node_scores @ slot_scores.T, maximize=True)[1]
    centered = slot_scores - slot_scores.mean(axis=0)
    direction = np.linalg.eigh(centered.T @ centered)[1][:, -1]
    node_halves, slot_halves = (
        np.array_split(np.argsort(rows @ direction), 2) for rows in (node_scores, slot_scores)
    )
    result = np.empty(len(node_scores), np.int64)
    for nodes, slots in zip(node_halves, slot_halves, strict=True):
        result[nodes] = slots[_match_rows(node_scores[nodes], slot_scores[slots])]
    return result
