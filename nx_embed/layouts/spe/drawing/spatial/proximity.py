"""Proximity queries that restrict the loss terms to nearby pairs when displacements are small."""

from typing import TYPE_CHECKING

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.refinement.optimizer import PairTerms
from nx_embed.linalg.geometry import ComplexPoints, project_onto_segment
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel

if TYPE_CHECKING:
    from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable


def find_edge_node_pairs(
    points: ComplexPoints, tails: Ints, heads: Ints, node_radii: Floats, edge_radii: Floats
) -> tuple[Ints, Ints]:
    """Return the non-incident (edge, node) pairs closer than the sum of their radii."""
    order = np.argsort(points.real)
    sorted_x = points.real[order]
    margin = edge_radii + node_radii.max()
    endpoint_x = points.real[tails], points.real[heads]
    spans = np.searchsorted(
        sorted_x, [np.minimum(*endpoint_x) - margin, np.maximum(*endpoint_x) + margin]
    )
    segments = np.array([points[tails], points[heads]])
    pair_keys = np.empty(40 * len(tails), np.int64)
    arguments = points[order], node_radii[order], segments, edge_radii, spans
    if (pair_count := _sweep_segments(*arguments, pair_keys)) > len(pair_keys):
        _sweep_segments(*arguments, pair_keys := np.empty(pair_count, np.int64))
    edges, nodes = np.divmod(pair_keys[:pair_count], len(points))
    nodes = order[nodes]
    is_non_incident = (nodes != tails[edges]) & (nodes != heads[edges])
    return edges[is_non_incident], nodes[is_non_incident]


@fast_kernel
@disable_refcounts
def _sweep_segments(
    points: ComplexPoints,
    node_radii: Floats,
    segments: ComplexPoints,
    edge_radii: Floats,
    spans: Ints,
    out: Ints,
) -> int:
    """Write ``edge * n + node`` to `out` for each close pair that fits; return the total count."""
    pair_count = 0
    for edge in range(len(edge_radii)):
        tail = segments[0, edge]
        head = segments[1, edge]
        center_y = (tail.imag + head.imag) / 2
        half_height = abs(tail.imag - head.imag) / 2
        for node in range(spans[0, edge], spans[1, edge]):
            max_distance = node_radii[node] + edge_radii[edge]
            if abs(points[node].imag - center_y) < half_height + max_distance:
                normal = project_onto_segment(points[node] - tail, head - tail)[1]
                if (
                    normal.real * normal.real + normal.imag * normal.imag
                    < max_distance * max_distance
                ):
                    if pair_count < len(out):
                        out[pair_count] = edge * len(points) + node
                    pair_count += 1
    return pair_count


def build_local_pair_terms(
    arc_table: ArcTable,
    points: ComplexPoints,
    search_radii: Floats,
    lengths: Floats,
    stiffness: Floats,
    node_radii: Floats,
) -> PairTerms:
    """Pair each node with its neighbors and with all nodes within its entry of `search_radii`.

    `lengths` and `stiffness` give the spring of each arc.
    """
    all_nodes = np.arange(arc_table.n)
    rows, others = find_edge_node_pairs(
        points, all_nodes, all_nodes, np.zeros(arc_table.n), search_radii
    )
    is_non_adjacent = arc_table.find_arcs(rows, others) < 0
    rows = np.append(arc_table.tails, rows[is_non_adjacent])
    others = np.append(arc_table.heads, others[is_non_adjacent])
    arcs = np.argsort(rows, kind="stable")
    rows = rows[arcs]
    others = others[arcs]
    arcs[arcs >= len(arc_table.heads)] = -1
    indptr = np.searchsorted(rows, np.arange(arc_table.n + 1))
    ranks = arc_table.get_ranks(rows, others, arcs)
    min_distances = node_radii[rows] + node_radii[others]
    # The recall term ignores twin leaves, so only `min_distances` keeps them evenly spaced.
    is_twin_leaf = (ranks < 0) & (arc_table.degrees[rows] == 1)
    current_distances = np.minimum(
        np.abs(points[rows] - points[others]), 1.2 * lengths[arc_table.indptr[rows]]
    )
    min_distances = np.where(
        is_twin_leaf, np.maximum(min_distances, current_distances), min_distances
    )
    return PairTerms(
        indptr, others, ranks, lengths[arcs], stiffness[arcs] * (arcs >= 0), min_distances
    )
