"""Resolves the style of edges: which are drawn, and their width, color, curvature and label."""

from typing import Any

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.tables import is_missing
from nx_embed.plot.style import theme
from nx_embed.plot.style.colors import (
    ColorOptions,
    create_uniform_colors,
    is_single_color,
    resolve_colors,
)
from nx_embed.plot.style.edge_table import EdgeTable
from nx_embed.plot.style.palettes import describe_colors, parse_colors
from nx_embed.plot.style.records import Colors, EdgeStyle, Widths
from nx_embed.plot.style.text import format_number, format_text, format_value

# Parallel edges are summed in a graph with more edges, and between nodes that share more.
_MAX_SEPARATE_EDGE_COUNT = 2000
_MAX_MULTIPLICITY = 6
_CURVATURE_STEP = 0.2
_MAX_CURVATURE_RANGE = 0.6


def resolve_edge_style(
    table: EdgeTable,
    edge_color: Any,
    edge_labels: Any,
    highlight_mask: Bools | None,
    options: ColorOptions,
) -> EdgeStyle:
    arcs = table.arcs
    colors = _resolve_edge_colors(table, edge_color, options)
    texts = _read_edge_labels(table, edge_labels)
    indices: Ints = np.flatnonzero(arcs.values)
    weights = arcs.values[indices]
    is_multigraph = table.graph.source is not None and table.graph.source.is_multigraph()
    if is_multigraph:
        label_ids = np.full(len(arcs.values), -1)
        label_ids[list(texts)] = list(texts)
        properties = [arcs.values < 0, colors.indices, label_ids]
        properties += [] if highlight_mask is None else [highlight_mask]
        indices, weights = _sum_parallel_edges(table, indices, properties)
    tails = arcs.tails[indices]
    heads = arcs.heads[indices]
    highlight_mask = None if highlight_mask is None else highlight_mask[indices]
    negative_mask = weights < 0
    name = "parallel edges" if arcs.attribute is None else format_text(arcs.attribute)
    shows_sign = edge_color is None or (colors.color_bar and colors.title == name)
    labeled_indices = np.flatnonzero(np.isin(indices, list(texts)))
    priorities: list[Any] = [-abs(weights[labeled_indices])]
    priorities += [] if highlight_mask is None else [~highlight_mask[labeled_indices]]
    labeled_indices = labeled_indices[np.lexsort(priorities)]
    has_shared_pairs = is_multigraph or arcs.directed
    return EdgeStyle(
        tails,
        heads,
        weights,
        arcs.directed,
        _compute_curvatures(tails, heads) if has_shared_pairs else np.zeros(len(tails)),
        colors._replace(indices=colors.indices[indices]),
        _resolve_widths(weights, len(arcs.nodes), f"|{name}|" if negative_mask.any() else name),
        {index: texts[int(indices[index])] for index in labeled_indices.tolist()},
        highlight_mask,
        negative_mask if negative_mask.any() and not shows_sign else None,
    )


def create_default_edge_colors(count: int) -> Colors:
    return create_uniform_colors(count, theme.LIGHT_THEME.edge, theme.DARK_THEME.edge)


def apply_emphasis(base_width: float, emphasis: Any) -> tuple[Any, Any]:
    """Return the widths and opacities of weighted edges."""
    return base_width * (0.45 + 2.2 * emphasis), 0.3 + 0.7 * emphasis**0.7


def _resolve_edge_colors(table: EdgeTable, edge_color: Any, options: ColorOptions) -> Colors:
    weights = table.arcs.values
    if edge_color is None and (weights < 0).any():
        indices = (weights < 0).astype(np.int32)
        return Colors(
            parse_colors([theme.BLUE, theme.ORANGE], "edge_color"),
            parse_colors([theme.LIGHT_BLUE, theme.ORANGE], "edge_color"),
            indices,
            "",
            {0: "positive", 1: "negative"} if (weights > 0).any() else {1: "negative"},
        )
    if edge_color is None or not len(weights):
        return create_default_edge_colors(len(weights))
    is_text = isinstance(edge_color, str)
    if not (is_text and edge_color in table.attributes):
        if is_single_color(edge_color, len(weights)):
            return create_uniform_colors(len(weights), edge_color)
        if is_text:
            raise ValueError(
                f"edge_color is {edge_color!r}, which is neither an attribute nor a color; the "
                f"edges have {sorted(map(str, table.attributes)) or 'no attributes'}, and a color "
                f"is {describe_colors(edge_color)}"
            )
    is_weight = is_text and edge_color == table.arcs.attribute
    return resolve_colors(table.read_column(edge_color, "edge_color"), options, is_amount=is_weight)


def _read_edge_labels(table: EdgeTable, edge_labels: Any) -> dict[int, str]:
    """Return the text of each labeled edge. True selects the weights."""
    if edge_labels is None or edge_labels is False:
        return {}
    if edge_labels is True:
        values = table.arcs.values.tolist()
    else:
        values = table.read_column(edge_labels, "edge_labels").values
    return {
        index: text
        for index, value in enumerate(values)
        if not is_missing(value) and (text := format_value(value))
    }


def _sum_parallel_edges(
    table: EdgeTable, indices: Ints, properties: list[Any]
) -> tuple[Ints, Floats]:
    """Sum the parallel edges among `indices` that are numerous and have equal `properties`.

    Return one index for each resulting edge, and its weight.
    """
    arcs = table.arcs
    pair_keys = table.compute_pair_keys(arcs.tails[indices], arcs.heads[indices])
    _, pair_ids, multiplicities = np.unique(pair_keys, return_inverse=True, return_counts=True)
    is_small = np.minimum(multiplicities, _MAX_MULTIPLICITY).sum() <= _MAX_SEPARATE_EDGE_COUNT
    separate_mask = is_small & (multiplicities[pair_ids] <= _MAX_MULTIPLICITY)
    keys = np.stack(
        [
            *(values[indices] for values in properties),
            np.where(separate_mask, indices, -1),
            pair_ids,
        ]
    )
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))
    return indices[order[starts]], np.add.reduceat(arcs.values[indices[order]], starts)


def _compute_curvatures(tails: Ints, heads: Ints) -> Floats:
    """Spread the edges between each pair of nodes evenly, each direction on its right side."""
    reversed_mask = tails > heads
    pair_keys = np.minimum(tails, heads).astype(np.int64) << 31 | np.maximum(tails, heads)
    order = np.argsort(2 * pair_keys + reversed_mask, kind="stable")
    starts = np.flatnonzero(np.diff(pair_keys[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.repeat(starts, sizes)
    spans = np.empty(len(order))
    spans[order] = np.repeat(sizes - 1, sizes)
    steps = np.minimum(_CURVATURE_STEP, _MAX_CURVATURE_RANGE / np.maximum(spans, 1))
    curvatures = (spans / 2 - ranks) * np.where(reversed_mask, -steps, steps)
    return np.where(tails == heads, ranks, curvatures)


def _resolve_widths(weights: Floats, node_count: int, title: str) -> Widths | None:
    magnitudes = abs(weights)
    if not len(magnitudes) or magnitudes.min() >= (1 - 1e-9) * magnitudes.max():
        return None
    emphasis = _compute_emphasis(magnitudes, node_count)
    low = float(emphasis.min())
    high = float(emphasis.max())
    samples = [
        abs(emphasis - target).argmin() for target in (high, (low + high) / 2, max(low, 0.05))
    ]
    index_by_text = {format_number(magnitudes[index]): int(index) for index in samples}
    return Widths(emphasis, title, {index: text for text, index in index_by_text.items()})


def _compute_emphasis(magnitudes: Floats, node_count: int) -> Floats:
    """Return a power of the weights that makes the median edge thin, more so in a dense graph."""
    fractions = magnitudes / magnitudes.max()
    median = min(np.median(fractions[fractions > 0]), 0.99)
    target = np.clip(node_count / len(magnitudes), 0.03, 0.25)
    emphasis = fractions ** np.clip(np.log(target) / np.log(median), 0.1, 4)
    return emphasis * min(0.4 / emphasis.mean(), 1)  # cap the mean emphasis at 0.4
