"""Resolves the keywords of `draw` and `explore` into a `Style` record."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

from nx_embed.extras import require_extra
from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.plot.style import nodes
from nx_embed.plot.style.colors import ColorOptions
from nx_embed.plot.style.edge_table import read_edge_table
from nx_embed.plot.style.edges import resolve_edge_style
from nx_embed.plot.style.highlight import read_highlight
from nx_embed.plot.style.layer_axis import is_layered_layout, resolve_layer_axis
from nx_embed.plot.style.palettes import parse_palette
from nx_embed.plot.style.records import Colors, NodeStyle, Style

__all__ = ["Style", "resolve_style"]

_WEIGHTED_METHODS = "spe", "spectral", "layered"


def resolve_style(
    G: GraphLike,
    pos: Positions | None = None,
    node_color: Any = None,
    node_size: Any = None,
    labels: Any = None,
    *,
    weight: Any = ...,
    edge_color: Any = None,
    edge_labels: Any = None,
    node_shape: Any = None,
    palette: Any = None,
    vmin: Any = None,
    vmax: Any = None,
    font_size: float | None = None,
    highlight: Any = None,
    legend: bool = True,
    previous_colors: Sequence[Colors] = (),
) -> Style:
    """Validate the arguments of `draw`, then compute the layout if `pos` is None.

    A category in `previous_colors`, the color scales of other panels, keeps its color.
    """
    with require_extra("plot"):
        options = ColorOptions(parse_palette(palette), vmin, vmax, previous_colors)
    if font_size is not None and not (isinstance(font_size, Real) and 0 < font_size < 1000):
        raise ValueError(f"font_size must be a positive number of points, not {font_size!r}")
    table = read_edge_table(G, weight, _get_layout_weight(pos))
    graph = table.graph
    arcs = table.arcs
    node_mask, edge_mask = (None, None) if highlight is None else read_highlight(table, highlight)

    has_colored_edges = edge_color is not None or bool((arcs.values < 0).any())
    node_colors = nodes.resolve_node_colors(
        graph, (arcs.tails, arcs.heads), node_color, options, has_colored_edges=has_colored_edges
    )
    edge_options = _remove_used_options(options, node_colors)
    edge_style = resolve_edge_style(table, edge_color, edge_labels, edge_mask, edge_options)
    if len(graph.nodes) and (edge_color is None or len(arcs.values)):
        _reject_unused_options(options, [node_colors] + [edge_style.colors] * has_colored_edges)
    sizes = nodes.resolve_sizes(graph, node_size)
    node_style = NodeStyle(
        node_colors,
        sizes,
        nodes.resolve_shapes(graph, node_shape),
        nodes.resolve_labels(graph, arcs, labels, sizes, node_mask),
        node_mask,
    )
    if pos is None:
        from nx_embed.layouts.spe import spe_layout

        pos = spe_layout(G) if weight is ... else spe_layout(G, weight=weight)
    points = read_positions(graph.nodes, pos)
    return Style(
        graph.nodes,
        points,
        node_style,
        edge_style,
        font_size,
        bool(legend),
        resolve_layer_axis(pos),
        is_layered_layout(pos),
    )


def _get_layout_weight(pos: Any) -> Hashable | None:
    """Return the attribute that `pos` read as weights. Lengths would mislead as widths."""
    report = getattr(pos, "report", None)
    if report is None or report.method not in _WEIGHTED_METHODS:
        return None
    return None if dict(report.options or ()).get("lengths") else report.attribute


def _remove_used_options(options: ColorOptions, node_colors: Colors) -> ColorOptions:
    """Return the options for edges: a colormap and the limits apply to the nodes first."""
    if node_colors.color_bar:
        options = options._replace(vmin=None, vmax=None)
    if (node_colors.color_bar or node_colors.legend) and not isinstance(options.palette, dict):
        options = options._replace(palette=None)
    return options


def _reject_unused_options(options: ColorOptions, scales: list[Colors]) -> None:
    has_color_bar = any(colors.color_bar for colors in scales)
    if (options.vmin, options.vmax) != (None, None) and not has_color_bar:
        raise ValueError("vmin and vmax require numbers or dates in node_color or edge_color")
    if options.palette is None or (has_color_bar and not isinstance(options.palette, dict)):
        return
    if not any(colors.legend and not colors.color_bar for colors in scales):
        raise ValueError("palette requires categories in node_color or edge_color")
    uses_defaults = all(colors.category_slots is not None or not colors.legend for colors in scales)
    if isinstance(options.palette, dict) and uses_defaults:
        categories = [text for colors in scales for text in colors.legend.values()]
        raise ValueError(
            f"no key of palette, which has {list(options.palette)}, is one of the categories "
            f"{categories}"
        )
