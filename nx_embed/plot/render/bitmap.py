"""Draws large numbers of edges or markers as one bitmap, at the resolution of the output.

Matplotlib takes half a minute for a million long lines, and its 8-bit alpha cannot make them faint
enough. Here density is accumulated in floats, and mapped to opacity by a slowly saturating curve.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb

from nx_embed.arrays import Floats, Ints
from nx_embed.plot.render.curves import convert_to_real
from nx_embed.plot.render.lines import Strokes, sample_edge_loops
from nx_embed.plot.render.view import View, supports_transparency
from nx_embed.plot.style.records import EdgeStyle
from nx_embed.plot.style.theme import FADED_OPACITY

_LOOP_FRACTIONS = np.linspace(0, 1, 9)


class _Segments(NamedTuple):
    points: Floats
    tails: Ints
    heads: Ints
    densities: Floats
    color_indices: Ints
    palette: Floats
    taper: float


class BitmapArtist(Artist):  # type: ignore[misc]
    """A bitmap in which overlapping colors are blended, so that none occludes another."""

    zorder = 0.9

    def __init__(self) -> None:
        super().__init__()
        self.clear("white")

    def clear(self, background: str) -> None:
        self._background = background
        self._segments: _Segments | None = None
        self._markers: tuple[Floats, Floats, Floats] | None = None
        self._image: Any = None

    def set_edges(
        self, view: View, edges: EdgeStyle, strokes: Strokes, radii: Floats, max_coverage: float
    ) -> None:
        indices = strokes.indices
        palette = view.get_palette(edges.colors)
        color_indices = edges.colors.indices[indices]
        densities = strokes.widths * strokes.opacities * palette[color_indices, 3]
        densities *= 1.4 * max(strokes.coverage / max_coverage, 1) ** -0.85
        if edges.highlight_mask is not None:
            densities *= np.where(edges.highlight_mask[indices], 1, FADED_OPACITY)
        points = view.data_points
        tails = edges.tails[indices]
        heads = edges.heads[indices]
        if len(loops := np.flatnonzero(tails == heads)):
            outlines = sample_edge_loops(view, edges, indices[loops], radii, _LOOP_FRACTIONS)
            rows = len(points) + np.arange(outlines.size).reshape(outlines.shape)
            points = np.vstack([points, view.convert_to_data(convert_to_real(outlines.ravel()))])
            tails = np.append(tails, rows[:, :-1])
            heads = np.append(heads, rows[:, 1:])
            loops = loops.repeat(len(_LOOP_FRACTIONS) - 1)
            densities = np.append(densities, densities[loops])
            color_indices = np.append(color_indices, color_indices[loops])
        endpoints = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
        taper = 0.9 * edges.directed
        self._segments = _Segments(points, *endpoints, densities, color_indices, palette, taper)

    def set_markers(self, points: Floats, radii: Floats, colors: Floats) -> None:
        self._markers = points, radii, colors

    def draw(self, renderer: Any) -> None:
        if not self.get_visible() or (self._segments is None and self._markers is None):
            return
        box = self.axes.bbox
        magnification = renderer.get_image_magnification()
        width, height = np.maximum(np.round(box.size * magnification), 1).astype(int)
        if self._image is None or self._image.shape[:2] != (height, width):
            pixels_per_point = renderer.points_to_pixels(magnification)
            self._image = self._render_image((height, width), magnification, pixels_per_point)
        context = renderer.new_gc()
        renderer.draw_image(context, box.x0, box.y0, self._image)
        context.restore()

    def _render_image(
        self, shape: tuple[int, int], magnification: float, pixels_per_point: float
    ) -> Any:
        from nx_embed.plot.render import raster

        def convert_to_pixels(points: Floats) -> Floats:
            return (self.axes.transData.transform(points) - self.axes.bbox.p0) * magnification

        layers = []
        if (segments := self._segments) is not None:
            lines = raster.RasterLines(*segments[1:5], segments.taper)
            pixels = convert_to_pixels(segments.points)
            palette = segments.palette[:, :3]
            layers.append(raster.rasterize_lines(lines, palette, pixels, shape, pixels_per_point))
        if self._markers is not None:
            markers = raster.RasterMarkers(*self._markers[1:])
            pixels = convert_to_pixels(self._markers[0])
            layers.append(raster.rasterize_markers(markers, pixels, shape, pixels_per_point))
        image = np.zeros((4, *shape), np.float32)  # with premultiplied alpha
        if not supports_transparency(self.axes):
            image += np.reshape([*to_rgb(self._background), 1], (4, 1, 1))
        for color_sums, density in layers:
            opacity = 1 - 1 / np.sqrt(1 + 1.5 * density**0.75)
            image *= 1 - opacity
            image[:3] += color_sums * (opacity / np.maximum(density, 1e-30))
            image[3] += opacity
        image[:3] /= np.maximum(image[3], 1e-30)
        return np.ascontiguousarray(
            (255 * image.clip(0, 1) + 0.49).astype(np.uint8).transpose(1, 2, 0)
        )
