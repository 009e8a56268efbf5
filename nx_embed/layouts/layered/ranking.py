"""Chooses each node's layer when the caller gives none. Layers count from 0 in each component."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.arcs import Arcs
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.layered.cycle_removal import find_feedback_arcs
from nx_embed.layouts.layered.network_simplex import minimize_arc_lengths

_CENTER_SEARCH_BUDGET = 2_000_000  # edge visits
_MIN_CENTER_SEARCH_COUNT = 8


def orient_arcs(arcs: Arcs, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return the tails and heads, with a feedback arc set reversed."""
    mask = find_feedback_arcs(len(arcs.nodes), arcs.tails, arcs.heads, arcs.values, rng)
    return np.where(mask, arcs.heads, arcs.tails), np.where(mask, arcs.tails, arcs.heads)


def rank_directed_graph(edges: Edges, arcs: Arcs, rng: np.random.Generator) -> Ints:
    """Return layers in which few arcs point backward, and the weighted arc length is least."""
    if not len(edges):
        return np.zeros(edges.n, dtype=np.int64)
    tails, heads = orient_arcs(arcs, rng)
    ranks = minimize_arc_lengths(edges.n, tails, heads, arcs.values)
    ranks = ranks - ranks[find_component_minima(edges, ranks)][edges.component_labels]
    _balance_layers(ranks, tails, heads, arcs.values / arcs.values.max(), edges.component_labels)
    return ranks


def _balance_layers(ranks: Ints, tails: Ints, heads: Ints, weights: Floats, labels: Ints) -> None:
    """Move each node whose layer does not affect the total length to its smallest feasible one."""
    n = len(ranks)
    lowest = np.zeros(n, dtype=np.int64)
    highest = np.full(n, n)
    np.maximum.at(lowest, heads, ranks[tails] + 1)
    np.minimum.at(highest, tails, ranks[heads] - 1)
    in_weights = np.bincount(heads, weights, n)
    movable_mask = (in_weights == np.bincount(tails, weights, n)) & (in_weights > 0)
    movable_mask &= lowest < highest
    # Adjacent nodes must not both move, since each range assumes that the neighbors stay.
    movable_mask[heads[movable_mask[tails]]] = False
    sizes = np.bincount(labels)
    offsets = (np.cumsum(sizes) - sizes)[labels]
    layer_sizes = np.bincount(offsets + ranks, minlength=n)
    for node in np.flatnonzero(movable_mask).tolist():
        component_sizes = layer_sizes[offsets[node] :]
        component_sizes[ranks[node]] -= 1
        ranks[node] = lowest[node] + component_sizes[lowest[node] : highest[node] + 1].argmin()
        component_sizes[ranks[node]] += 1


def rank_undirected_graph(edges: Edges, sides: Ints | None) -> tuple[Ints, bool]:
    """Return the layers, and whether they are the two sides of a bipartite graph.

    `sides` is used if it is a valid two-coloring. A forest, and a graph that is not bipartite, are
    layered by distance from each component's center.
    """
    first_nodes = find_component_minima(edges, np.arange(edges.n))
    if len(edges) > edges.n - len(first_nodes):
        if sides is None or (sides[edges.u] == sides[edges.v]).any():
            sides = count_hops(edges, first_nodes).astype(np.int64) % 2
        if (sides[edges.u] != sides[edges.v]).all():
            return sides, True
    return count_hops(edges, _find_centers(edges)).astype(np.int64), False


def count_hops(edges: Edges, sources: Ints) -> Floats:
    """Return each node's hop count from the nearest of `sources`, or infinity."""
    return dijkstra(edges.to_sparse(), indices=sources, min_only=True, unweighted=True)


def find_component_minima(edges: Edges, *keys: Bools | Floats | Ints) -> Ints:
    """Return the node of each component that is least by `keys`, the first key deciding."""
    labels = edges.component_labels
    order = np.lexsort((*keys[::-1], labels))
    return order[np.flatnonzero(np.diff(labels[order], prepend=-1))]


def _find_centers(edges: Edges) -> Ints:
    """Return a node of least eccentricity in each component, or the best within the budget.

    Each search from a candidate and from the node farthest from it raises the lower bounds on all
    eccentricities. Trees and most real graphs need a few; a cycle needs one for each node.
    """
    lower_bounds = np.zeros(edges.n)
    candidates = centers = find_component_minima(edges, -edges.degrees)
    radii = np.full(len(centers), np.inf)
    for _ in range(max(_CENTER_SEARCH_BUDGET // (len(edges) + 2000), _MIN_CENTER_SEARCH_COUNT)):
        hops = count_hops(edges, candidates)
        farthest = find_component_minima(edges, -hops)
        centers = np.where(hops[farthest] < radii, candidates, centers)
        radii = np.minimum(radii, hops[farthest])
        lower_bounds = np.max([lower_bounds, hops, count_hops(edges, farthest)], axis=0)
        candidates = find_component_minima(edges, lower_bounds, -edges.degrees)
        if (lower_bounds[candidates] >= radii).all():
            break
    return centers
