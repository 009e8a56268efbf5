"""Constraints from closed trails that alternate between a graph's edges and non-edges."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.pair_index import PairIndex
from nx_embed.neighbors.pairs import compute_squared_distances
from nx_embed.runtime.compilation import kernel
from nx_embed.sdp.constraints import Constraints

_MAX_TRAIL_LENGTH = 10  # in steps, for `find_short_trails`


def find_edges(edges: Edges, u: Ints, v: Ints) -> tuple[Ints, Bools]:
    """Return each pair's index in `edges`, and a mask of the pairs that are edges."""
    indices = PairIndex(edges.n, edges.u, edges.v).find_indices(np.minimum(u, v), np.maximum(u, v))
    return indices, indices >= 0


def decompose_difference(edges: Edges, other_graph: Edges) -> Constraints:
    """Split the symmetric difference of two equal-degree graphs into alternating closed trails."""
    unused: list[list[set[int]]] = [[set() for _ in range(edges.n)] for _ in range(2)]
    for side, (graph, other) in enumerate([(edges, other_graph), (other_graph, edges)]):
        exclusive_edges = graph.select_subset(~find_edges(other, graph.u, graph.v)[1])
        for u, v in zip(exclusive_edges.u.tolist(), exclusive_edges.v.tolist(), strict=True):
            unused[side][u].add(v)
            unused[side][v].add(u)
    nodes: list[int] = []
    sizes = []
    for start in range(edges.n):
        walk = [start]
        walk_indices = {(start, 0): 0}
        while len(walk) > 1 or unused[0][start]:
            node = walk[-1]
            side = (len(walk) - 1) % 2
            next_node = max(
                unused[side][node], key=lambda neighbor: walk_indices.get((neighbor, 1 - side), -1)
            )
            unused[side][node].remove(next_node)
            unused[side][next_node].remove(node)
            walk_index = walk_indices.setdefault((next_node, 1 - side), len(walk))
            if walk_index == len(walk):
                walk.append(next_node)
                continue
            trail = walk[walk_index:]
            for offset in range(walk_index + 1, len(walk)):
                del walk_indices[walk[offset], offset % 2]
            del walk[walk_index + 1 :]
            nodes += trail[walk_index % 2 :] + trail[: walk_index % 2]
            sizes.append(len(trail))
    return make_walk_constraints(np.array(nodes, dtype=np.int64), np.array(sizes, dtype=np.int64))


def make_walk_constraints(nodes: Ints, sizes: Ints) -> Constraints:
    """Return a constraint per closed walk of `sizes` nodes. Each walk starts along an edge."""
    indptr = np.concatenate([[0], np.cumsum(sizes)])
    next_nodes = np.roll(nodes, -1)
    next_nodes[indptr[1:] - 1] = nodes[indptr[:-1]]
    return Constraints(indptr, nodes, next_nodes, np.tile([-1.0, 1.0], len(nodes) // 2), sizes / 2)


def find_short_trails(edges: Edges, points: Floats) -> Constraints:
    """Return violated trails, at most one per node and length. ``edges.values`` are the costs."""
    n = edges.n
    costs = np.full((2, n, n), np.inf)
    costs[1] = compute_squared_distances(points, *np.divmod(np.arange(n * n), n)).reshape(n, n)
    np.fill_diagonal(costs[1], np.inf)
    for u, v in (edges.u, edges.v), (edges.v, edges.u):
        costs[0, u, v], costs[1, u, v] = -edges.values, np.inf
    walks = np.full((n, _MAX_TRAIL_LENGTH + 1, _MAX_TRAIL_LENGTH), -1)
    _find_min_cost_walks(costs, walks)
    sizes = (walks >= 0).sum(axis=2)
    return make_walk_constraints(walks[walks >= 0], sizes[sizes > 0])


@kernel
def _find_min_cost_walks(costs: Floats, walks: Ints) -> None:
    """Run Bellman-Ford from each node, without using any pair twice."""
    n, _, max_length = walks.shape
    totals = np.empty((max_length + 1, n))
    parents = np.zeros((max_length + 1, n), np.int64)
    for source in range(n):
        totals[:] = np.inf
        totals[0, source] = 0.0
        for step in range(1, max_length + 1):
            for head in range(n):
                step_costs = costs[(step - 1) % 2, head]
                min_total = np.inf
                for tail in range(n):
                    total = totals[step - 1, tail] + step_costs[tail]
                    if total < min_total:
                        node = tail
                        back_step = step - 1
                        while back_step:
                            predecessor = parents[back_step, node]
                            if (
                                node + predecessor == head + tail
                                and node * predecessor == head * tail
                            ):
                                break
                            node = predecessor
                            back_step = back_step - 1
                        if not back_step:
                            min_total = total
                            parents[step, head] = tail
                totals[step, head] = min_total
            if step % 2 == 0 and totals[step, source] <= 0:
                node = source
                for back_step in range(step, 0, -1):
                    node = parents[back_step, node]
                    walks[source, step, back_step - 1] = node
