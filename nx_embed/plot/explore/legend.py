"""Converts the legends and color bars of a `Style` to the sections that static/legend.js shows."""

from typing import Any

import numpy as np

from nx_embed.plot.style.layer_axis import format_ticks
from nx_embed.plot.style.records import ColorBar, Colors, Style

_MAX_TICK_COUNT = 5


def build_legend(style: Style) -> list[dict[str, Any]]:
    """Return the sections. Each has a kind, a title, ``[index, text]`` entries, and maybe ticks."""
    nodes = style.node_style
    edges = style.edge_style
    scales = {
        "nodeColor": nodes.colors,
        "nodeShape": nodes.shapes,
        "nodeSize": nodes.sizes,
        "edgeColor": edges.colors,
        "edgeWidth": edges.widths,
    }
    sections: list[dict[str, Any]] = []
    for kind, scale in scales.items():
        color_bar = scale.color_bar if isinstance(scale, Colors) else None
        if scale is not None and (scale.legend or color_bar):
            ticks = None if color_bar is None else _compute_ticks(color_bar)
            entries = list(scale.legend.items())
            sections.append(
                {"kind": kind, "title": scale.title, "entries": entries, "ticks": ticks}
            )
    if edges.dashed_mask is not None:
        sections.append({"kind": "edgeDash", "title": "", "entries": [(0, "negative")]})
    return sections


def _compute_ticks(color_bar: ColorBar) -> list[tuple[float, str]]:
    """Return the position of each tick, as a fraction of the bar, and its text."""
    from matplotlib import dates, ticker

    vmin, vmax = color_bar[:2]
    transform = np.log if color_bar.scale == "log" else np.asarray
    low, high = transform([vmin, vmax])
    if color_bar.scale == "date":
        locator = dates.AutoDateLocator(minticks=2, maxticks=_MAX_TICK_COUNT + 2)
        values = locator.tick_values(dates.num2date(vmin), dates.num2date(vmax))
    elif color_bar.scale == "log":
        values = ticker.LogLocator(numticks=_MAX_TICK_COUNT).tick_values(vmin, vmax)
    else:
        locator = ticker.MaxNLocator(_MAX_TICK_COUNT, steps=[1, 2, 5, 10])
        values = locator.tick_values(vmin, vmax)
    fractions = ((transform(values) - low) / (high - low)).round(9)
    inside_mask = (fractions >= 0) & (fractions <= 1)
    values = np.asarray(values)[inside_mask]
    if color_bar.scale == "date":
        texts = format_ticks([dates.num2date(value) for value in values])
    else:
        texts = [f"{value:,.10g}" for value in values]
    return list(zip(fractions[inside_mask].tolist(), texts, strict=True))
