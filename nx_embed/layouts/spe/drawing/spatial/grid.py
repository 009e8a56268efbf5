"""A uniform grid over the first two axes, for nearest-neighbor queries with insertion."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel

_MAX_VISITS = 4000  # points examined per query; bounds the cost of a dense cluster


class UniformGrid(NamedTuple):
    """Unit cells from the origin, each a linked list. Outside points go to the border cells."""

    heads: Ints
    next_indices: Ints

    @classmethod
    def create_empty(cls, cells_per_axis: int, n: int) -> UniformGrid:
        return cls(
            np.full((cells_per_axis, cells_per_axis), -1, np.int32), np.full(n, -1, np.int32)
        )


@kernel
def _find_cell(cells_per_axis: int, point: Floats) -> tuple[int, int]:
    y = point[1] if len(point) > 1 else 0.0
    return int(min(max(point[0], 0.0), cells_per_axis - 1.0)), int(
        min(max(y, 0.0), cells_per_axis - 1.0)
    )


@kernel
def insert_point(grid: UniformGrid, points: Floats, node: int) -> None:
    row, column = _find_cell(len(grid.heads), points[node])
    grid.next_indices[node] = grid.heads[row, column]
    grid.heads[row, column] = node


@kernel
def remove_point(grid: UniformGrid, points: Floats, node: int) -> None:
    row, column = _find_cell(len(grid.heads), points[node])
    previous = grid.heads[row, column]
    if previous == node:
        grid.heads[row, column] = grid.next_indices[node]
        return
    while grid.next_indices[previous] != node:
        previous = grid.next_indices[previous]
    grid.next_indices[previous] = grid.next_indices[node]


@kernel
def query_nearest(
    grid: UniformGrid,
    points: Floats,
    center: Floats,
    neighbor_count: int,
    neighbors: Ints,
    squared_distances: Floats,
) -> int:
    """Write up to `neighbor_count` nearest points to the output arrays, and return the count."""
    cells_per_axis = len(grid.heads)
    result_count = 0
    visit_count = 0
    row, column = _find_cell(cells_per_axis, center)
    for ring in range(cells_per_axis):
        if visit_count > _MAX_VISITS or (
            result_count == neighbor_count
            and squared_distances[result_count - 1] <= (ring - 1) ** 2
        ):
            break
        for x in range(max(row - ring, 0), min(row + ring + 1, cells_per_axis)):
            for y in range(
                column - ring, column + ring + 1, 1 if abs(x - row) == ring else 2 * ring
            ):
                other = grid.heads[x, y] if 0 <= y < cells_per_axis else -1
                while other >= 0 and visit_count <= _MAX_VISITS:
                    squared_distance = 0.0
                    visit_count = visit_count + 1
                    for axis in range(len(center)):
                        squared_distance += (points[other, axis] - center[axis]) ** 2
                    if (
                        result_count < neighbor_count
                        or squared_distance < squared_distances[result_count - 1]
                    ):
                        result_count = min(result_count + 1, neighbor_count)
                        slot = result_count - 1
                        while slot and squared_distances[slot - 1] > squared_distance:
                            neighbors[slot], squared_distances[slot] = (
                                neighbors[slot - 1],
                                squared_distances[slot - 1],
                            )
                            slot -= 1
                        neighbors[slot] = other
                        squared_distances[slot] = squared_distance
                    other = grid.next_indices[other]
    return result_count
