"""Covers a graph with overlapping patches."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.neighborhoods import keep_shortest_arcs
from nx_embed.paths import settle_nearest_nodes
from nx_embed.runtime.compilation import kernel

_BATCH_SIZE = 5000


def build_patch_cover(edges: Edges, core_size: int) -> tuple[Ints, Ints]:
    """Return connected patches of 2 · `core_size` nodes, one per row, and each node's primary
    patch.

    In breadth-first order, each node that is in no patch's core (the `core_size` nodes nearest its
    center) starts a patch. That patch includes the whole core of an earlier one, so they overlap.
    """
    n = edges.n
    patch_size = 2 * core_size
    if n <= patch_size:
        return np.arange(n, dtype=np.int32)[None], np.zeros(n, dtype=np.int32)
    order, parents = breadth_first_order(edges.to_sparse(), 0)
    arcs = keep_shortest_arcs(edges.adjacency, patch_size)
    patches = np.empty((n, patch_size), np.int32)
    cores = np.empty((n, core_size), np.int32)
    primary_patches = np.full(n, -1, np.int32)
    distances = np.full(n, np.inf)
    patch_count = 0
    for start in range(0, n, _BATCH_SIZE):
        nodes = order[start : start + _BATCH_SIZE]
        patch_count = _append_patches(
            *arcs, nodes, parents, primary_patches, distances, cores, patches, patch_count
        )
    return patches[:patch_count].copy(), primary_patches


@kernel
def _append_patches(
    indptr: Ints,
    indices: Ints,
    lengths: Floats,
    nodes: Ints,
    parents: Ints,
    primary_patches: Ints,
    distances: Floats,
    cores: Ints,
    patches: Ints,
    patch_count: int,
) -> int:
    patch_size = patches.shape[1]
    core_size = cores.shape[1]
    heap = np.empty(patch_size * patch_size + 2, np.int32)
    keys = np.empty(patch_size * patch_size + 2)
    ball = np.empty(patch_size, np.int32)
    for node in nodes:
        if primary_patches[node] >= 0:
            continue
        for index in range(
            settle_nearest_nodes(indptr, indices, lengths, node, distances, ball, heap, keys)
        ):
            distances[heap[index]] = np.inf
        patch = patches[patch_count]
        member_count = 0
        for index in range(core_size + patch_size):
            if index < core_size:
                candidate = cores[patch_count, index] = ball[index]
                if primary_patches[candidate] < 0:
                    primary_patches[candidate] = patch_count
            elif index < patch_size and patch_count:
                candidate = cores[primary_patches[parents[node]], index - core_size]
            else:
                candidate = ball[index - core_size]
            is_new = member_count < patch_size
            for member_index in range(member_count):
                is_new &= patch[member_index] != candidate
            if is_new:
                patch[member_count] = candidate
                member_count += 1
        for candidate in ball:
            distances[candidate] = np.inf
        patch_count += 1
    return patch_count
