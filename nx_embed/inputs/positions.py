"""Reads positions and fixed nodes."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.arguments import validate_magnitude
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import find_node_rows
from nx_embed.inputs.position_tables import to_position_dict

type Positions = Any  # a dict from node to position, a DataFrame, or an array in node order


def read_positions(
    nodes: Sequence[Hashable], pos: Positions, *, allow_nan: Bools | bool = False
) -> Floats:
    """Return a row for each of `nodes`, finite except where `allow_nan`. Other keys are ignored."""
    try:
        raw_positions = list(map(to_position_dict(pos, nodes).__getitem__, nodes))
    except KeyError as error:
        raise ValueError(f"pos has no position for node {error.args[0]!r}") from None
    if not raw_positions:
        return np.zeros((0, 1))
    try:
        points = np.array(raw_positions, dtype=np.float64).reshape(len(raw_positions), -1)
    except TypeError, ValueError:
        raise ValueError(
            _format_position_error(nodes, raw_positions, _find_malformed_row(raw_positions))
        ) from None
    valid_mask = np.isfinite(points) | (np.isnan(points) & allow_nan)
    if not (points.size and valid_mask.all()):
        raise ValueError(
            _format_position_error(nodes, raw_positions, int(valid_mask.all(axis=1).argmin()))
        )
    validate_magnitude(np.nanmax(np.abs(points), initial=0.0), "the positions")
    return points


def read_initial_positions(
    graph: Graph, pos: Positions | None, fixed: Iterable[Hashable] | None, dim: int | None
) -> tuple[Floats | None, Bools]:
    """Return the initial positions and the mask of fixed coordinates.

    Unknown coordinates are NaN; if all are unknown, the positions are None. NaN in a fixed node's
    position leaves that axis free.
    """
    pinned_mask = np.zeros((len(graph.nodes), 1), dtype=bool)
    pos = None if pos is None else to_position_dict(pos, graph.nodes)
    for row in find_node_rows(graph, read_fixed_nodes(fixed), "fixed"):
        node = graph.nodes[row]
        if pos is None or node not in pos:
            raise ValueError(f"node {node!r} is fixed, so pos must give its position")
        pinned_mask[row] = True
    known_nodes = [] if pos is None else [node for node in graph.nodes if node in pos]
    if pos is None or not known_nodes:
        if pos and len(graph.nodes):
            raise ValueError(f"no key of pos, such as {next(iter(pos))!r}, is a node of the graph")
        return None, np.zeros((len(pinned_mask), dim or 1), dtype=bool)
    rows = [graph.node_to_row[node] for node in known_nodes]
    points = read_positions(known_nodes, pos, allow_nan=pinned_mask[rows])
    if points.shape[1] != dim:
        raise ValueError(
            f"pos has {points.shape[1]} coordinates for each node, but dim is {dim}; "
            f"pass dim={points.shape[1]}"
        )
    initial_positions = np.full((len(graph.nodes), points.shape[1]), np.nan)
    initial_positions[rows] = points
    return None if np.isnan(points).all() else initial_positions, pinned_mask & ~np.isnan(
        initial_positions
    )


def read_fixed_nodes(fixed: Iterable[Hashable] | None) -> list[Hashable]:
    if isinstance(fixed, str) or not isinstance(fixed, Iterable | None):
        raise TypeError(f"fixed must be a collection of nodes, such as [{fixed!r}]")
    return [] if fixed is None else list(fixed)


def _find_malformed_row(raw_positions: list[Any]) -> int:
    for row, position in enumerate(raw_positions):
        try:
            if np.asarray(position, dtype=np.float64).shape != np.shape(raw_positions[0]):
                return row
        except TypeError, ValueError:
            return row
    return 0


def _format_position_error(nodes: Sequence[Hashable], raw_positions: list[Any], row: int) -> str:
    return (
        f"the position of node {nodes[row]!r} is {raw_positions[row]!r}; every node needs the "
        "same number of finite coordinates, and only a fixed node may have NaN, for a free axis"
    )
