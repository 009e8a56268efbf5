"""The resolved style of a drawing, as plain data that is independent of any renderer."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from nx_embed.arrays import Bools, Floats, Ints


class ColorBar(NamedTuple):
    """The range of a numeric color scale. For dates, the limits are days since 1970-01-01."""

    vmin: float
    vmax: float
    scale: Literal["linear", "log", "date"]
    extend: Literal["neither", "min", "max", "both"] = "neither"  # where values are clipped


class Colors(NamedTuple):
    """Item i has the RGBA color ``palette[indices[i]]``, with channels in [0, 1].

    `dark_palette` replaces `palette` on a dark background. `legend` maps a palette row to its
    text, in display order, so `indices` is also each item's category. With a `color_bar`, the
    first 256 rows are the gradient from vmin to vmax, and row 256 is for missing values.
    `category_slots` maps each category to its index in the default palette, if that was used.
    """

    palette: Floats
    dark_palette: Floats
    indices: Ints
    title: str
    legend: dict[int, str]
    color_bar: ColorBar | None = None
    category_slots: dict[Hashable, int] | None = None


class Shapes(NamedTuple):
    """Node i has the matplotlib marker code ``markers[indices[i]]``. `legend` is as in `Colors`."""

    markers: list[str]
    indices: Ints
    title: str
    legend: dict[int, str]


class Sizes(NamedTuple):
    """Marker areas: in square points, or if `is_relative`, up to a factor that the renderer picks.

    `legend` maps the row of a sample node to its text.
    """

    values: Floats
    is_relative: bool
    title: str
    legend: dict[int, str]


class Widths(NamedTuple):
    """Each edge's `emphasis` in [0, 1]. `legend` maps the index of a sample edge to its text."""

    emphasis: Floats
    title: str
    legend: dict[int, str]


class Labels(NamedTuple):
    """`texts` has a string for each node. `rows` lists the labeled nodes, most important first.

    If `forced`, labels are drawn even where they overlap.
    """

    texts: list[str]
    rows: Ints
    forced: bool


class NodeStyle(NamedTuple):
    """`sizes` is None for uniform automatic sizes, and `highlight_mask` if nothing is faded."""

    colors: Colors
    sizes: Sizes | None
    shapes: Shapes
    labels: Labels
    highlight_mask: Bools | None


class EdgeStyle(NamedTuple):
    """The drawn edges, between rows of the nodes. A self-loop has ``tails[i] == heads[i]``.

    `curvatures` is the offset of an edge's midpoint to the right of the direction from tail to
    head (with y up), as a fraction of its length. For a self-loop it is 0, 1, ... among the loops
    of its node. `widths` is None if all weights have the same magnitude. `labels` maps an edge's
    index to its text, most important first. `dashed_mask` marks the negative edges if color does
    not show the sign.
    """

    tails: Ints
    heads: Ints
    weights: Floats
    directed: bool
    curvatures: Floats
    colors: Colors
    widths: Widths | None
    labels: dict[int, str]
    highlight_mask: Bools | None
    dashed_mask: Bools | None = None


class LayerAxis(NamedTuple):
    """The axis of a layered layout: its index (0 is x), and the coordinate and text of ticks."""

    axis: int
    coordinates: Floats
    texts: list[str]


class Style(NamedTuple):
    """Everything that a renderer needs. Row i of `points` belongs to ``nodes[i]``.

    If `is_layered`, the two axes may differ in scale, and no markers overlap.
    """

    nodes: Sequence[Hashable]
    points: Floats
    node_style: NodeStyle
    edge_style: EdgeStyle
    font_size: float | None
    show_legend: bool
    layer_axis: LayerAxis | None
    is_layered: bool = False
