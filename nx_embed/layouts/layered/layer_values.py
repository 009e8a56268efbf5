"""Reads the `layers` argument."""

import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cmp_to_key
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import is_keyed_by_node, read_node_attribute, read_node_values
from nx_embed.inputs.tables import is_missing, pad_digits, to_labels

type Tick = tuple[Hashable, int | float | date]


class Layers(NamedTuple):
    """Each node's coordinate across the layers and, for numbers or dates, a node of each value."""

    levels: Floats
    ticks: tuple[Tick, ...] | None = None


def is_attribute_name(layers: Any) -> bool:
    return isinstance(layers, str) or not isinstance(layers, Iterable)


def read_layers(graph: Graph, layers: Any) -> Layers:
    """Return numbers as they are, dates in days since 1970, and other values by their rank."""
    values, has_axis = _read_values(graph, layers)
    for node, value in zip(graph.nodes, values, strict=True):
        if not isinstance(value, Hashable):
            raise TypeError(f"the layer of node {node!r} is {value!r}, which is not hashable")
        if is_missing(value) or value == "":
            raise ValueError(f"layers has no value for node {node!r}; every node needs a layer")
    first_nodes = dict(zip(values[::-1], list(graph.nodes)[::-1], strict=True))
    scalars = dict(zip(first_nodes, _parse_text(list(map(_to_scalar, first_nodes))), strict=True))
    coordinates = {value: _to_coordinate(scalar) for value, scalar in scalars.items()}
    ticks = None
    if getattr(getattr(layers, "dtype", None), "ordered", False):  # a pandas Categorical
        ordered_values = [value for value in layers.dtype.categories if value in first_nodes]
        coordinates = {value: rank for rank, value in enumerate(ordered_values)}
    elif None in coordinates.values() or len(set(map(_get_kind, scalars.values()))) > 1:
        coordinates = {value: rank for rank, value in enumerate(_sort_values(scalars, first_nodes))}
    elif has_axis and not any(isinstance(scalar, bool | timedelta) for scalar in scalars.values()):
        by_coordinate = {coordinates[v]: (first_nodes[v], scalars[v]) for v in first_nodes}
        ticks = tuple(by_coordinate[key] for key in sorted(by_coordinate))  # type: ignore[type-var]
    levels = np.array([coordinates[value] for value in values], dtype=np.float64)
    if (invalid_mask := ~(np.abs(levels) < 1e60)).any():
        row = int(invalid_mask.argmax())
        raise ValueError(
            f"the layer of node {graph.nodes[row]!r} is {values[row]!r}; it must be finite and "
            "below 1e60 in magnitude"
        )
    return Layers(levels, ticks)


def _read_values(graph: Graph, layers: Any) -> tuple[list[Any], bool]:
    """Return each node's value or None, and whether the values are the caller's own."""
    if is_attribute_name(layers):
        return read_node_attribute(graph, layers, "layers"), True
    if not is_keyed_by_node(layers):
        layers = to_labels(layers)
        if layers and all(map(_is_collection, layers)):
            return read_node_values(graph, _invert_layers(enumerate(layers)), "layers"), False
    elif isinstance(layers, Mapping) or getattr(layers, "ndim", 0) == 1:
        values = [value for _, value in layers.items()]
        # A tuple such as (2024, 3) is a node's value if every node has one.
        are_node_values = all(isinstance(value, tuple) for value in values) and all(
            node in layers for node in graph.nodes
        )
        if values and all(map(_is_collection, values)) and not are_node_values:
            layers = _invert_layers(layers.items())
    return read_node_values(graph, layers, "layers"), True


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _invert_layers(layers: Iterable[tuple[Hashable, Iterable[Hashable]]]) -> dict[Hashable, Any]:
    values: dict[Hashable, Any] = {}
    for value, nodes in layers:
        for node in to_labels(nodes):
            if values.setdefault(node, value) != value:
                raise ValueError(f"node {node!r} is in two layers, {values[node]!r} and {value!r}")
    return values


def _to_scalar(value: Any) -> Any:
    """Convert NumPy's and pandas' numbers and dates to Python's."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "to_timestamp"):  # a pandas Period
        value = value.to_timestamp()
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    return (
        float(value) if isinstance(value, Real | Decimal) and not isinstance(value, int) else value
    )


def _parse_text(values: list[Any]) -> list[Any]:
    """Parse the text among `values` as the kind of number or ISO date that most of it is.

    Text that fails stays text, so that "n/a" among years cannot be ordered and raises an error.
    """
    texts = {value for value in values if isinstance(value, str)}
    if _has_version_numbers(texts):
        return values
    best: dict[str, Any] = {}
    for parse in int, float, date.fromisoformat, datetime.fromisoformat, _parse_month:
        parsed = {}
        for text in texts if len(best) < len(texts) else ():
            with suppress(ValueError):
                parsed[text] = parse(text.strip())
        if len(parsed) > max(len(best), len(texts) / 2):
            best = parsed
    return [best.get(value, value) for value in values] if best else values


def _has_version_numbers(texts: set[str]) -> bool:
    """Return whether texts such as "1.9" and "1.10" occur, which no number format gives."""
    matches = (re.fullmatch(r"\d+\.(\d+)", text.strip()) for text in texts)
    fractions = [match[1] for match in matches if match]
    min_length = min(map(len, fractions), default=0)
    return any(len(digits) > min_length and digits.endswith("0") for digits in fractions)


def _parse_month(text: str) -> date:
    return date.fromisoformat(f"{text}-01")


def _get_kind(value: Any) -> tuple[bool, bool, bool]:
    """Return a key that is equal for values that can share an axis."""
    is_naive = getattr(value, "tzinfo", None) is None
    return isinstance(value, date), isinstance(value, timedelta), is_naive


def _to_coordinate(value: Any) -> float | None:
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        value = moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    return value if isinstance(value, int | float) else None


def _sort_values(scalars: dict[Any, Any], nodes: dict[Any, Hashable]) -> list[Any]:
    """Return the keys of `scalars`, sorted by their entries. Text is in natural order."""
    keys = {
        value: (pad_digits(scalar), scalar) if isinstance(scalar, str) else (scalar,)
        for value, scalar in scalars.items()
    }

    def compare_values(first: Any, second: Any) -> int:
        with suppress(TypeError):
            if keys[first] < keys[second]:
                return -1
            if keys[second] <= keys[first]:
                return 1
        raise ValueError(
            f"layers cannot be ordered: node {nodes[first]!r} has {first!r}, and node "
            f"{nodes[second]!r} has {second!r}"
        )

    return sorted(scalars, key=cmp_to_key(compare_values))
