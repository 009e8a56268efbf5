"""Prepares the axes: their frame, limits, color bars and the axis of a layered layout."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedFormatter, FixedLocator

from nx_embed.arrays import Floats
from nx_embed.plot.canvas import LITERAL_TEXT_STYLE
from nx_embed.plot.render.view import (
    Themes,
    View,
    has_custom_facecolor,
    is_3d,
    project_points,
)
from nx_embed.plot.style.colors import GRADIENT_SIZE
from nx_embed.plot.style.records import ColorBar, Colors, LayerAxis

_PERSPECTIVE_MARGIN = 1.03  # near points project farther from the center
_STRETCH_RANGE = 1.5, 10  # of one axis relative to the other; more nodes allow more


def hide_frame(ax: Any, layer_axis: LayerAxis | None) -> None:
    """Hide the ticks and spines. Keep a facecolor that the user has set, and `layer_axis`."""
    if is_3d(ax):
        ax.set_axis_off()
        ax.computed_zorder = False
        ax.patch.set_visible(has_custom_facecolor(ax))
    elif has_custom_facecolor(ax) or layer_axis:
        ax.set_axis_on()
        ax.patch.set_visible(has_custom_facecolor(ax))
        ax.spines[:].set_visible(False)
        for index, axis in enumerate([ax.xaxis, ax.yaxis]):
            axis.set_visible(layer_axis is not None and layer_axis.axis == index)
    else:
        ax.set_axis_off()


def apply_position(ax: Any) -> None:
    """Set the box of `ax` as a draw would."""
    locator = ax.get_axes_locator()
    ax.apply_aspect(locator(ax, None) if locator else None)


def fit_limits(ax: Any, points: Floats, margin: float, *, can_stretch: bool = False) -> None:
    """Fit `points` into the axes, less `margin`. Limits and directions that were set are kept.

    Both axes get the same scale, unless `can_stretch`.
    """
    if is_3d(ax):
        _fit_3d_limits(ax, points, margin)
        return
    ax.set_aspect("auto")
    apply_position(ax)
    ax.update_datalim(points)
    corners = _get_shared_data_limits(ax) if len(points) else np.zeros((2, 2))
    center = corners.mean(axis=0)
    extent = np.ptp(corners, axis=0)
    extent = np.maximum(extent, 1e-3 * extent.max() or max(*abs(center), 1))
    size = ax.bbox.size * 72 / ax.figure.dpi
    auto_mask = np.array([ax.get_autoscalex_on(), ax.get_autoscaley_on()])
    available_size = np.maximum(size - 2 * margin, size / 2)
    scales = np.where(auto_mask, available_size / extent, size / abs(ax.viewLim.size))
    max_stretch = np.clip(len(points) ** 0.5 / 2, *_STRETCH_RANGE) if can_stretch else 1
    scales = np.minimum(scales, scales.min() * max_stretch)
    for index, (axis, set_limits) in enumerate([(ax.xaxis, ax.set_xlim), (ax.yaxis, ax.set_ylim)]):
        if auto_mask[index]:
            radius = size[index] / scales[index] / (-2 if axis.get_inverted() else 2)
            set_limits(center[index] - radius, center[index] + radius, auto=None)
    if not can_stretch:
        ax.set_aspect("equal", adjustable="box")
    apply_position(ax)


def _get_shared_data_limits(ax: Any) -> Floats:
    """Return the corners of the data in `ax`, and in the panels that share each of its axes."""
    corners = np.zeros((2, 2))
    for index, group in enumerate([ax.get_shared_x_axes(), ax.get_shared_y_axes()]):
        limits = np.array(
            [panel.dataLim.get_points()[:, index] for panel in group.get_siblings(ax)]
        )
        corners[:, index] = limits[:, 0].min(), limits[:, 1].max()
    return corners


def _fit_3d_limits(ax: Any, points: Floats, margin: float) -> None:
    """Fit the bounding sphere, so that no rotation moves a node out of the axes."""
    apply_position(ax)
    center = (points.min(axis=0) + points.max(axis=0)) / 2 if len(points) else np.zeros(3)
    radius = np.linalg.norm(points - center, axis=1).max(initial=0) or max(*abs(center), 1)
    axes = [
        (ax.get_autoscalex_on(), ax.xaxis, ax.set_xlim),
        (ax.get_autoscaley_on(), ax.yaxis, ax.set_ylim),
        (ax.get_autoscalez_on(), ax.zaxis, ax.set_zlim),
    ]

    def set_half_width(half_width: float) -> None:
        for coordinate, (is_auto, axis, set_limits) in zip(center, axes, strict=True):
            if is_auto:
                offset = -half_width if axis.get_inverted() else half_width
                set_limits(coordinate - offset, coordinate + offset, auto=None, view_margin=0)
        ax.set_aspect("equal")

    set_half_width(radius)
    if all(is_auto for is_auto, _, _ in axes):
        probes = center + 0.01 * radius * np.vstack([np.zeros(3), np.eye(3)])
        pixels = ax.transData.transform(project_points(ax, probes)[0])
        pixel_radius = np.linalg.norm(pixels[1:] - pixels[0], 2) / 0.01
        size = ax.bbox.size.min()
        available_radius = max(size / 2 - margin * ax.figure.dpi / 72, size / 4)
        set_half_width(_PERSPECTIVE_MARGIN * radius * pixel_radius / available_radius)


def add_color_bar(ax: Any, colors: Colors, color_bar: ColorBar, font_size: float) -> Any:
    norm = (LogNorm if color_bar.scale == "log" else Normalize)(color_bar.vmin, color_bar.vmax)
    colorbar = ax.figure.colorbar(
        ScalarMappable(norm),
        ax=ax,
        shrink=0.5,
        fraction=0.06,
        pad=0.01,
        panchor=False,
        extend=color_bar.extend,
    )
    colorbar.set_label(colors.title, fontsize=font_size, **LITERAL_TEXT_STYLE)
    if color_bar.scale == "date":
        colorbar.locator = AutoDateLocator()
        colorbar.formatter = ConciseDateFormatter(colorbar.locator)
    colorbar.ax.tick_params(labelsize=0.9 * font_size)
    colorbar.outline.set_visible(False)
    return colorbar


def apply_themes_to_color_bar(colorbar: Any, colors: Colors, themes: Themes) -> None:
    palette = colors.dark_palette if themes.inside.is_dark else colors.palette
    foreground = themes.outside.foreground
    colorbar.mappable.set_cmap(ListedColormap(palette[:GRADIENT_SIZE]))
    colorbar.ax.tick_params(which="both", colors=foreground)
    colorbar.ax.yaxis.label.set_color(foreground)


def update_layer_axis(view: View, layer_axis: LayerAxis, font_size: float, foreground: str) -> None:
    """Show the ticks whose texts do not overlap, each with a grid line."""
    index = layer_axis.axis
    axis = view.ax.yaxis if index else view.ax.xaxis
    pixels = view.ax.transData.transform(np.outer(layer_axis.coordinates, [1, 1]))[:, index]
    offsets = pixels * 72 / view.ax.figure.dpi
    spacing = font_size * (1.5 if index else 0.65 * max(map(len, layer_axis.texts)) + 1)
    ticks: list[int] = []
    for tick in np.flatnonzero((offsets >= view.low[index]) & (offsets <= view.high[index])):
        if not ticks or abs(offsets[tick] - offsets[ticks[-1]]) >= spacing:
            ticks.append(int(tick))
    axis.set_major_locator(FixedLocator(layer_axis.coordinates[ticks]))
    axis.set_major_formatter(FixedFormatter([layer_axis.texts[tick] for tick in ticks]))
    axis.minorticks_off()
    axis.set_tick_params(length=0, labelsize=font_size, labelcolor=foreground)
    grid_color = view.fade_colors(np.array([[0.5, 0.5, 0.5, 1]]), 0.2)[0]
    axis.grid(True, color=grid_color, linewidth=0.5, linestyle="solid")
    view.ax.set_axisbelow(True)
