"""Edges as given in the input, before directions and duplicates are merged."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints


@dataclass(frozen=True)
class Arcs:
    """Arcs between rows of `nodes`. If not `directed`, each edge appears in one direction only.

    `table` holds the entries of a dense matrix, if the input was one.
    """

    nodes: Sequence[Hashable]
    tails: Ints
    heads: Ints
    values: Floats
    directed: bool
    attribute: Hashable | None = None
    table: Floats | None = None


def drop_direction_if_symmetric(arcs: Arcs) -> Arcs:
    """Treat a matrix that is symmetric up to rounding, as from ``np.corrcoef``, as undirected."""
    if not arcs.directed:
        return arcs
    matrix = sparse.csr_array((arcs.values, (arcs.tails, arcs.heads)), shape=[len(arcs.nodes)] * 2)
    if abs(matrix - matrix.T).max() > 1e-6 * abs(matrix).max():
        return arcs
    upper = arcs.tails < arcs.heads
    upper_arcs = arcs.tails[upper], arcs.heads[upper], arcs.values[upper]
    return Arcs(arcs.nodes, *upper_arcs, directed=False, attribute=arcs.attribute)


def parse_floats(raw_values: Any, describe_entry: Callable[[int], str]) -> Floats:
    """Convert text, Decimal or bool values to floats. `describe_entry` names an invalid index."""
    try:
        return np.fromiter(map(float, raw_values), dtype=np.float64, count=len(raw_values))
    except TypeError, ValueError, OverflowError:
        for index, value in enumerate(raw_values):
            try:
                float(value)
            except TypeError, ValueError, OverflowError:
                has_comma = isinstance(value, str) and re.fullmatch(
                    r"[-+ ]*[\d.]+,[\d.,eE+ -]+", value
                )
                hint = "; read the file with decimal=',' or thousands=','" if has_comma else ""
                message = f"{describe_entry(index)} is {value!r}, which is not a number{hint}"
                raise ValueError(message) from None
        raise


def validate_values(
    values: Floats, describe_entry: Callable[[int], str], *, signed: bool = False
) -> None:
    """Raise ValueError unless every value is finite and, unless `signed`, non-negative."""
    invalid_mask = ~np.isfinite(values) if signed else ~((values >= 0) & (values < np.inf))
    if invalid_mask.any():
        index = int(invalid_mask.argmax())
        requirement = "finite" if signed else "finite and not negative"
        raise ValueError(f"{describe_entry(index)} is {values[index]}; it must be {requirement}")


def clip_negative_roundoff(values: Floats) -> Floats:
    """Return `values` with negative entries within float32 rounding error of zero set to zero."""
    if not (values < 0).any():
        return values
    max_value = float(values.max(initial=0.0, where=np.isfinite(values)))
    # Cosine distances are 1 - similarity, so their error is relative to 1. The cap of 0.1 ensures
    # that -1 is never treated as rounding error.
    tolerance = min(1e-6 * max(max_value, 1.0), 1e-3 * max_value, 0.1)
    return np.where((values < 0) & (values >= -tolerance), 0.0, values)
