"""The current mapping from nodes to the display, for 2-D and 3-D axes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.colors import to_rgb, to_rgba

from nx_embed.arrays import Bools, Floats
from nx_embed.plot.style.records import Colors
from nx_embed.plot.style.theme import DARK_THEME, LIGHT_THEME, Theme, select_theme


class Themes(NamedTuple):
    """The themes `inside` the axes, and `outside` them, where tick labels and color bars are."""

    inside: Theme
    outside: Theme


@dataclass(frozen=True)
class View:
    """The nodes as `ax` shows them now.

    `data_points` are in the coordinates of ``ax.transData``. `centers` and the corners `low` and
    `high` of the axes are in points. In 3-D, `depths` runs from 0 (nearest) to 1.
    """

    ax: Any
    theme: Theme
    data_points: Floats
    centers: Floats
    low: Floats
    high: Floats
    depths: Floats | None

    @cached_property
    def visible_mask(self) -> Bools:
        return ((self.centers >= self.low - 1e-6) & (self.centers <= self.high + 1e-6)).all(axis=1)

    @cached_property
    def visible_count(self) -> int:
        return int(self.visible_mask.sum())

    @property
    def side_length(self) -> float:
        """The side of a square with the area of the axes."""
        return float(np.sqrt((self.high - self.low).prod()))

    def convert_to_data(self, display_points: Floats) -> Floats:
        """Return the data coordinates of `display_points`, an array with a last axis of 2."""
        pixels = display_points.reshape(-1, 2) * self.ax.figure.dpi / 72
        return self.ax.transData.inverted().transform(pixels).reshape(display_points.shape)

    def get_palette(self, colors: Colors) -> Floats:
        return colors.dark_palette if self.theme.is_dark else colors.palette

    def fade_colors(self, colors: Floats, strengths: Any) -> Floats:
        """Blend RGBA `colors` into the background: unchanged at strength 1, invisible at 0."""
        faded_colors = np.array(colors)
        background = np.array(to_rgb(self.theme.background))
        faded_colors[:, :3] += np.reshape(1 - strengths, (-1, 1)) * (background - colors[:, :3])
        return faded_colors

    def adapt_to_format(self, colors: Floats) -> Floats:
        """Return RGBA `colors`, blended into the background if the format has no transparency."""
        if supports_transparency(self.ax):
            return colors
        opaque_colors = self.fade_colors(colors, colors[:, 3])
        opaque_colors[:, 3] = colors[:, 3] > 0
        return opaque_colors


def create_view(ax: Any, points: Floats, theme: Theme) -> View:
    data_points, depths = project_points(ax, points)
    points_per_pixel = 72 / ax.figure.dpi
    low, high = ax.bbox.get_points() * points_per_pixel
    centers = ax.transData.transform(data_points) * points_per_pixel
    if depths is not None and len(depths):
        near, far = np.quantile(depths, [0.02, 0.98])
        depths = np.clip((depths - near) / (far - near or 1), 0, 1)
    return View(ax, theme, data_points, centers, low, high, depths)


def select_coordinates(ax: Any, points: Floats) -> Floats:
    """Return as many coordinates as `ax` has axes, padded with zeros."""
    return np.pad(points[:, :3], [(0, 0), (0, 2)])[:, : 3 if is_3d(ax) else 2]


def project_points(ax: Any, points: Floats) -> tuple[Floats, Floats | None]:
    """Return the coordinates that ``ax.transData`` takes and, in 3-D, the depths."""
    if not is_3d(ax):
        return points, None
    matrix = ax.get_proj()
    projected = points @ matrix[:, :3].T + matrix[:, 3]
    # The clamp moves a point behind the camera out of view, instead of mirroring it.
    projected = projected[:, :3] / np.maximum(projected[:, 3:], 1e-3)
    return projected[:, :2], projected[:, 2]


def is_3d(ax: Any) -> bool:
    return bool(ax.name == "3d")


def supports_transparency(ax: Any) -> bool:
    return bool(ax.figure.canvas.get_default_filetype() != "ps")


def has_custom_facecolor(ax: Any) -> bool:
    facecolor = to_rgba(ax.get_facecolor())
    return facecolor[3] > 0 and facecolor != to_rgba(rcParams["axes.facecolor"])


def shows_facecolor(ax: Any) -> bool:
    return bool(ax.patch.get_visible() and (ax.axison or is_3d(ax)) and _is_opaque(ax))


def _is_opaque(artist: Any) -> bool:
    return bool(to_rgba(artist.get_facecolor())[3] > 0.5)


def select_themes(ax: Any, previous: Themes | None = None) -> Themes:
    """Return the themes for the backgrounds. A figure saved as transparent keeps `previous`."""
    surrounding_artists = [ax.figure, ax.get_figure(root=True), ax]
    opaque_artist = next(filter(_is_opaque, surrounding_artists), None)
    if opaque_artist is None:
        is_dark = select_theme(rcParams["text.color"]).is_dark
        return previous or Themes(*[LIGHT_THEME if is_dark else DARK_THEME] * 2)
    outside = select_theme(opaque_artist.get_facecolor())
    return Themes(select_theme(ax.get_facecolor()) if shows_facecolor(ax) else outside, outside)
