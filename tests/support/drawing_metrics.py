"""Reference metrics of a drawing, which share no code with the package.

`pos` is a dict of positions, or an array if the nodes are 0 to n - 1.
"""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree


def stack_positions(pos):
    return np.array(list(pos.values()))


def _stack_in_node_order(G, pos):
    return np.array([pos[node] for node in G], dtype=float)


def _compute_width(Y):
    return np.ptp(Y, axis=0).max()


def _sample_indices(n, sample_size):
    return np.sort(np.random.default_rng(0).permutation(n)[:sample_size])


def _compute_distances(Y, row):
    return np.sqrt(((Y - Y[row]) ** 2).sum(axis=1))


def compute_edge_lengths(edges, pos):
    return np.array([np.linalg.norm(pos[u] - pos[v]) for u, v in edges])


def compute_node_recalls(G, pos, *, ignore_twins=False, sample_size=5000):
    """Return the recall of each non-isolated node in a sample of up to `sample_size` nodes.

    Distance ties count against the neighbor. With `ignore_twins`, nodes with identical neighbor
    sets are not impostors of each other.
    """
    Y = _stack_in_node_order(G, pos)
    node_index = {node: row for row, node in enumerate(G)}
    classes = {}
    neighbor_sets = [
        frozenset(node_index[other] for other in G[node] if other != node) for node in G
    ]
    keys = neighbor_sets if ignore_twins else range(len(G))
    class_labels = np.array([classes.setdefault(key, len(classes)) for key in keys])
    tie_tolerance = 1e-9 * _compute_width(Y)
    recalls = []
    for row in _sample_indices(len(Y), sample_size):
        if neighbors := list(neighbor_sets[row]):
            distances = _compute_distances(Y, row)
            non_neighbor_mask = class_labels != class_labels[row]
            non_neighbor_mask[neighbors], neighbor_distances = (
                False,
                np.sort(distances[neighbors]) + tie_tolerance,
            )
            impostor_distances = np.sort(
                distances[non_neighbor_mask & (distances <= neighbor_distances[-1])]
            )
            ranks = np.arange(len(neighbors)) + np.searchsorted(
                impostor_distances, neighbor_distances, side="right"
            )
            recalls.append(np.mean(ranks < len(neighbors)))
    return np.array(recalls)


def compute_recall_ignoring_twins(G, pos):
    return compute_node_recalls(G, pos, ignore_twins=True).mean()


def is_exact(G, pos):
    return bool(compute_node_recalls(G, pos, sample_size=len(G)).min() == 1)


def sort_by_distance(node, others, pos):
    return sorted(others, key=lambda other: np.linalg.norm(pos[other] - pos[node]))


def compute_weighted_recall(G, pos):
    recalls = []
    for node in G:
        weights = {
            other: attributes.get("weight", 1)
            for other, attributes in G[node].items()
            if other != node
        }
        top_weights = sorted((w for w in weights.values() if w > 0), reverse=True)[:10]
        weights_by_distance = [
            weights.get(other, 0) for other in sort_by_distance(node, set(G) - {node}, pos)
        ]
        if top_weights:
            recalls.append(
                np.mean(
                    [
                        np.mean(np.array(weights_by_distance[: k + 1]) >= w)
                        for k, w in enumerate(top_weights)
                    ]
                )
            )
    return np.mean(recalls) if recalls else 1.0


def compute_stress(G, pos, source_count=300):
    """The mean squared relative error against hop counts, at the least-squares scale."""
    Y = _stack_in_node_order(G, pos)
    rows = _sample_indices(len(G), source_count)
    hop_counts = dijkstra(nx.to_scipy_sparse_array(G, weight=None), indices=rows)
    drawn_distances = np.array([_compute_distances(Y, row) for row in rows])
    reachable_mask = (hop_counts > 0) & (hop_counts < np.inf)
    ratios = drawn_distances[reachable_mask] / hop_counts[reachable_mask]
    return np.mean((ratios * ratios.sum() / (ratios @ ratios) - 1) ** 2)


def count_crossings(G, pos):
    """Count the crossing edge pairs. Real products keep a shared endpoint exactly on both lines."""

    def compute_orientation(a, b, c):
        (x, y) = (b - a).T
        (p, q) = (c - a).T
        return x * q - y * p

    tails, heads = (
        np.array([pos[node] for node in endpoints]) for endpoints in zip(*G.edges, strict=True)
    )
    return sum(
        (
            (compute_orientation(a, b, c) * compute_orientation(a, b, d) < -1e-30)
            & (compute_orientation(c, d, a) * compute_orientation(c, d, b) < -1e-30)
        ).sum()
        for i, (a, b) in enumerate(zip(tails, heads, strict=True))
        for c, d in [(tails[:i], heads[:i])]
    )


def compute_crowded_fraction(pos):
    """Return the fraction of nodes within 0.1 grid spacings of another (0.25 up to 200 nodes)."""
    Y = stack_positions(pos)
    min_distance = (0.25 if len(Y) <= 200 else 0.1) * _compute_width(Y) / np.sqrt(len(Y))
    return (KDTree(Y).query_ball_point(Y, min_distance, return_length=True) > 1).mean()


def find_nodes_on_edges(G, pos):
    """Return the nodes within 0.1 uniform grid spacings of a non-incident edge."""
    Y = _stack_in_node_order(G, pos)
    nodes = list(G)
    overlapping_nodes = set()
    z = Y @ [1, 1j]
    max_distance = 0.1 * _compute_width(Y) / np.sqrt(len(G))
    for u, v in G.edges:
        tail = complex(*pos[u])
        head = complex(*pos[v])
        edge_coordinates = (z - tail) / (head - tail)  # maps the edge to [0, 1]
        distances = abs(edge_coordinates - edge_coordinates.real.clip(0, 1)) * abs(head - tail)
        overlapping_nodes |= {nodes[row] for row in np.flatnonzero(distances < max_distance)} - {
            u,
            v,
        }
    return overlapping_nodes


def compute_leaf_length_ratio(G, pos):
    """Return the 90th percentile of max / min leaf edge length over hubs with 2 to 12 leaves."""
    leaf_edges = ([(hub, leaf) for leaf in G[hub] if len(G[leaf]) == 1] for hub in G)
    lengths = [
        compute_edge_lengths(hub_values, pos)
        for hub_values in leaf_edges
        if 2 <= len(hub_values) <= 12
    ]
    return np.percentile(
        [hub_values.max() / hub_values.min() for hub_values in lengths] or [1.0], 90
    )


def compute_collapsed_fraction(pos):
    """Return the fraction of nodes within 2% of the drawing's width of its median point."""
    Y = stack_positions(pos)
    return np.mean(np.hypot(*(Y - np.median(Y, axis=0)).T) < 0.02 * _compute_width(Y))


def compute_mean_displacement(before, after):
    """Return the mean displacement of common nodes, as a fraction of the width of `before`."""
    displacements = [np.linalg.norm(after[node] - before[node]) for node in before if node in after]
    return np.mean(displacements) / _compute_width(stack_positions(before))


def compute_nearest_centroid_accuracy(pos, groups):
    """Return the fraction of grouped nodes whose nearest group centroid is their own."""
    members = {name: [pos[v] for v in groups if groups[v] == name] for name in set(groups.values())}
    centroids = {
        name: np.mean(member_positions, axis=0) for name, member_positions in members.items()
    }
    return np.mean(
        [
            min(centroids, key=lambda name: np.linalg.norm(centroids[name] - pos[node])) == group
            for node, group in groups.items()
        ]
    )


def compute_bulk_width(pos):
    """Return the width of the 90% of nodes nearest the median point, over the drawing's width."""
    Y = stack_positions(pos)
    distances = np.linalg.norm(Y - np.median(Y, axis=0), axis=1)
    return _compute_width(Y[distances <= np.quantile(distances, 0.9)]) / _compute_width(Y)
