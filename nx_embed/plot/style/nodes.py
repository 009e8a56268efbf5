"""Resolves the style of nodes: their color, size, shape and label."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from networkx.classes.reportviews import DiDegreeView, NodeView

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.arcs import Arcs, parse_floats, validate_values
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import find_node_rows, is_keyed_by_node, read_node_values
from nx_embed.inputs.tables import is_missing
from nx_embed.plot.style.colors import (
    ColorOptions,
    create_uniform_colors,
    is_single_color,
    resolve_colors,
)
from nx_embed.plot.style.columns import (
    get_title,
    has_node_attribute,
    list_node_records,
    read_node_column,
)
from nx_embed.plot.style.palettes import describe_colors
from nx_embed.plot.style.records import Colors, Labels, Shapes, Sizes
from nx_embed.plot.style.text import format_category, format_number, format_texts
from nx_embed.plot.style.theme import DARK_THEME, LIGHT_THEME

_DEFAULT_COLORS = "#2f7db5", "#4a9bd6"  # on a light and a dark background
_MARKER_BY_NAME = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "triangle_down": "v",
    "plus": "P",
    "cross": "X",
    "star": "*",
    "pentagon": "p",
    "hexagon": "h",
}
_MARKERS = (*_MARKER_BY_NAME.values(), "<", ">", "d", "H", "8")
# In square points. If the largest area is outside this range, the areas are taken as proportions.
_MIN_VISIBLE_AREA = 4
_MAX_VISIBLE_AREA = 100_000
_MIN_DISTINCT_NAME_FRACTION = 0.8


def resolve_node_colors(
    graph: Graph,
    endpoints: tuple[Ints, Ints],
    node_color: Any,
    options: ColorOptions,
    *,
    has_colored_edges: bool = False,
) -> Colors:
    """Parse `node_color`. The default is blue, or gray if `has_colored_edges`."""
    n = len(graph.nodes)
    if node_color is None or not n:
        neutral_colors = LIGHT_THEME.edge, DARK_THEME.edge
        return create_uniform_colors(n, *(neutral_colors if has_colored_edges else _DEFAULT_COLORS))
    is_text = isinstance(node_color, str)
    if not (is_text and has_node_attribute(graph, node_color)):
        if is_single_color(node_color, n):
            return create_uniform_colors(n, node_color)
        if is_text:
            raise ValueError(
                f"node_color is {node_color!r}, which is neither an attribute nor a color; "
                f"{_describe_attributes(graph)}, and a color is {describe_colors(node_color)}"
            )
    return resolve_colors(
        read_node_column(graph, node_color, "node_color"),
        options,
        endpoints,
        is_amount=isinstance(node_color, DiDegreeView),
    )


def _describe_attributes(graph: Graph) -> str:
    attributes = sorted({str(key) for record in list_node_records(graph) for key in record})
    return f"the nodes have {attributes or 'no attributes'}"


def resolve_shapes(graph: Graph, node_shape: Any) -> Shapes:
    """Parse `node_shape`: one shape, a shape for each node, or categories."""
    n = len(graph.nodes)
    if node_shape is None or not n:
        return Shapes(["o"], np.zeros(n, np.int32), "", {})
    choices = f"the shapes are {[*_MARKER_BY_NAME, *_MARKERS]}"
    if isinstance(node_shape, str) and not has_node_attribute(graph, node_shape):
        marker = _MARKER_BY_NAME.get(node_shape, node_shape)
        if marker not in _MARKERS:
            raise ValueError(
                f"node_shape is {node_shape!r}, which is neither an attribute nor a shape; "
                f"{_describe_attributes(graph)}, and {choices}"
            )
        return Shapes([marker], np.zeros(n, np.int32), "", {})
    column = read_node_column(graph, node_shape, "node_shape")
    categories = column.sort_categories()
    indices = column.find_indices(categories).clip(max=len(categories))
    markers = [_MARKER_BY_NAME.get(category, category) for category in categories]
    unknown_shapes = [marker for marker in markers if marker not in _MARKERS]
    # In an attribute, letters such as "s" and "d" are more likely to be categories.
    has_letters = any(len(str(value)) == 1 and str(value).isalnum() for value in categories)
    if not unknown_shapes and not (column.is_attribute and has_letters and "o" not in markers):
        return Shapes([*markers, "o"], indices, column.title, {})
    if not column.title and len(unknown_shapes) <= len(markers) / 2:
        raise ValueError(f"node_shape contains {unknown_shapes[0]!r}, but {choices}")
    count = max(len(categories), indices.max() + 1)
    if count > len(_MARKER_BY_NAME):
        raise ValueError(
            f"node_shape has {count:,} categories, but only {len(_MARKER_BY_NAME)} shapes are "
            "distinguishable; pass them as node_color"
        )
    texts = [*map(format_category, categories), "missing"]
    legend = {index: texts[index] for index in np.unique(indices).tolist()}
    return Shapes(list(_MARKERS[:count]), indices, column.title, legend)


def read_sizes(graph: Graph, argument: Any, keyword: str = "node_size") -> Floats:
    """Return a size for each node, from a scalar or any input of `read_node_values`."""
    if isinstance(argument, Real):
        validate_values(np.array([float(argument)]), lambda _: keyword)
        return np.full(len(graph.nodes), float(argument))
    if argument is None:
        raise ValueError(f"{keyword} is missing; give a number, or one for each node")

    def describe_row(row: int) -> str:
        return f"the {keyword} of node {graph.nodes[row]!r}"

    values = read_node_values(graph, argument, keyword)
    for row, value in enumerate(values):
        if is_missing(value):
            raise ValueError(f"{describe_row(row)} is missing")
    sizes = parse_floats(values, describe_row)
    validate_values(sizes, describe_row)
    return sizes


def resolve_sizes(graph: Graph, node_size: Any) -> Sizes | None:
    if node_size is None or not len(graph.nodes):
        return None
    values = read_sizes(graph, node_size)
    is_visible = _MIN_VISIBLE_AREA <= values.max() <= _MAX_VISIBLE_AREA or not values.any()
    if isinstance(node_size, Real) or (is_visible and not isinstance(node_size, str)):
        return Sizes(values, False, "", {})
    rows = [abs(values - fraction * values.max()).argmin() for fraction in (1, 0.3, 0.05)]
    row_by_text = {format_number(values[row]): int(row) for row in rows}
    legend = {row: text for text, row in row_by_text.items()}
    return Sizes(values, True, get_title(node_size) or "size", legend)


def read_labels(graph: Graph, labels: Any) -> dict[int, str]:
    """The text of each labeled row, from True, a collection of nodes, an attribute or a dict."""
    if labels is None or isinstance(labels, bool | np.bool_):
        return dict(enumerate(map(str, graph.nodes))) if labels else {}
    if _is_node_collection(labels):
        try:
            return {row: str(graph.nodes[row]) for row in find_node_rows(graph, labels, "labels")}
        except ValueError as error:
            hint = "for other texts than the nodes' names, pass a dict from node to text"
            raise ValueError(f"{error}; {hint}") from None
    texts = enumerate(read_node_values(graph, labels, "labels"))
    return {row: str(text) for row, text in texts if not is_missing(text) and str(text)}


def _is_node_collection(labels: Any) -> bool:
    is_mapping = isinstance(labels, str) or is_keyed_by_node(labels)
    return isinstance(labels, NodeView) or (isinstance(labels, Iterable) and not is_mapping)


def resolve_labels(
    graph: Graph, arcs: Arcs, labels: Any, sizes: Sizes | None, highlight_mask: Bools | None
) -> Labels:
    """Parse `labels`. Rank by highlight, then marker size, then the total weight on the edges."""
    n = len(graph.nodes)
    weights = abs(arcs.values)
    priorities: list[Any] = [
        -np.bincount(arcs.tails, weights, n) - np.bincount(arcs.heads, weights, n)
    ]
    priorities += [] if sizes is None else [-sizes.values]
    priorities += [] if highlight_mask is None else [~highlight_mask]
    rows = np.lexsort(priorities)
    names = _read_names(graph)
    is_flag = isinstance(labels, bool | np.bool_)
    if labels is not None and not (is_flag and labels):
        text_by_row = read_labels(graph, labels)
        rows = rows[np.isin(rows, list(text_by_row))]
        if not _is_node_collection(labels):
            names = [text_by_row.get(row, name) for row, name in enumerate(names)]
    return Labels(format_texts(names), rows, forced=is_flag and bool(labels))


def _read_names(graph: Graph) -> Iterable[Any]:
    """Return the "label" or "name" attribute if it is text that identifies the nodes."""
    records = list_node_records(graph)
    for attribute in "label", "name", "Label", "Name":
        names = {name for record in records if isinstance(name := record.get(attribute), str)}
        is_distinct = len(names) > _MIN_DISTINCT_NAME_FRACTION * len(graph.nodes)
        if is_distinct and not names.issubset(map(str, graph.nodes)):
            values = read_node_values(graph, attribute, "labels")
            return [
                node if is_missing(value) or value == "" else value
                for node, value in zip(graph.nodes, values, strict=True)
            ]
    return graph.nodes
