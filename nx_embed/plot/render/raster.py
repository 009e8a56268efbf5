"""Kernels that accumulate antialiased lines and disks into floating-point buffers."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

_MARKER_DENSITY = 12  # gives a single marker opacity 0.7, so that overlapping ones are darker
_MAX_BUFFER_COUNT = 8


class RasterLines(NamedTuple):
    """Lines between rows of a point array. `densities` is opacity times width in points.

    `color_indices` index a palette. A line's density is scaled from ``1 - taper`` at the tail to
    ``1 + taper`` at the head.
    """

    tails: Ints
    heads: Ints
    densities: Floats
    color_indices: Ints
    taper: float


class RasterMarkers(NamedTuple):
    """Round markers: their radii in points, and their colors as RGBA."""

    radii: Floats
    colors: Floats


def rasterize_lines(
    lines: RasterLines,
    palette: Floats,
    pixels: Floats,
    shape: tuple[int, int],
    pixels_per_point: float,
) -> tuple[Floats, Floats]:
    """Return the sum of density times color, as three channels, and the sum of density."""
    if len(palette) > _MAX_BUFFER_COUNT:  # one pass for each channel takes less memory
        zeros = np.zeros_like(lines.color_indices)
        channels = [
            rasterize_lines(
                lines._replace(densities=lines.densities * factors, color_indices=zeros),
                palette[:1],
                pixels,
                shape,
                pixels_per_point,
            )[1]
            for factors in (*palette[lines.color_indices].T, 1)
        ]
        return np.stack(channels[:3]), channels[3]
    # Shallow and steep lines use separate buffers, so that the two threads never race.
    shallow = np.zeros((len(palette), shape[0] + 2, shape[1] + 2), np.float32)
    steep = np.zeros((len(palette), shape[1] + 2, shape[0] + 2), np.float32)
    run_parallel(_accumulate_lines, 2, pixels + 0.5, lines, (shallow, steep))
    density = (shallow + steep.transpose(0, 2, 1))[:, 1:-1, 1:-1] * np.float32(pixels_per_point)
    return np.tensordot(palette.astype(np.float32), density, (0, 0)), density.sum(axis=0)


def rasterize_markers(
    markers: RasterMarkers, pixels: Floats, shape: tuple[int, int], pixels_per_point: float
) -> tuple[Floats, Floats]:
    buffer = np.zeros((*shape, 4), np.float32)
    _accumulate_markers(pixels - 0.5, markers.radii * pixels_per_point, markers.colors, buffer)
    return buffer.transpose(2, 0, 1)[:3], buffer[..., 3]


@fast_kernel
def _accumulate_markers(pixels: Floats, radii: Floats, colors: Floats, buffer: Floats) -> None:
    """Accumulate antialiased disks. A subpixel disk is spread over one pixel at lower density."""
    for marker in range(len(pixels)):
        x = pixels[marker, 0]
        y = pixels[marker, 1]
        radius = max(radii[marker], 0.5) + 0.5
        density = _MARKER_DENSITY * colors[marker, 3] * min(2 * radii[marker], 1) ** 2
        for row in range(int(max(y - radius + 1, 0)), int(min(y + radius + 1, buffer.shape[0]))):
            for column in range(
                int(max(x - radius + 1, 0)), int(min(x + radius + 1, buffer.shape[1]))
            ):
                amount = density * min(
                    max(radius - np.sqrt((column - x) ** 2 + (row - y) ** 2), 0), 1
                )
                for channel in range(3):
                    buffer[row, column, channel] += amount * colors[marker, channel]
                buffer[row, column, 3] += amount


@fast_kernel
def _accumulate_lines(
    begin: int, end: int, pixels: Floats, lines: RasterLines, buffers: tuple[Floats, Floats]
) -> None:
    """Accumulate Wu's antialiased lines, clipped to the buffer. Pixel i is centered at i."""
    for axis in range(begin, end):
        buffer = buffers[axis]
        last_row = buffer.shape[1] - 1
        last_column = buffer.shape[2] - 1
        for line in range(len(lines.tails)):
            tail = lines.tails[line]
            head = lines.heads[line]
            taper = lines.taper
            if pixels[tail, axis] > pixels[head, axis]:
                tail, head, taper = head, tail, -taper
            x, y = pixels[tail, axis], pixels[tail, 1 - axis]
            run = pixels[head, axis] - x
            rise = pixels[head, 1 - axis] - y
            if run < abs(rise) or run == axis * abs(rise) or x > last_column or x + run < 0:
                continue
            slope = rise / run
            color_index = np.uint64(
                lines.color_indices[line]
            )  # unsigned indices need no wraparound
            density = lines.densities[line] * np.sqrt(1 + slope * slope)
            tail_density = density * (1 - taper)
            gradient = 2 * density * taper / run
            first = int(max(x + 0.5, 0))
            last = int(min(x + run + 0.5, last_column))
            for column in range(first, last + 1):
                offset = column - x
                line_y = y + slope * offset
                if 0 <= line_y < last_row:
                    amount = tail_density + gradient * offset
                    if not first < column < last:
                        coverage = min(offset + 0.5, run) - max(offset - 0.5, 0)
                        amount = (tail_density + gradient * min(max(offset, 0), run)) * coverage
                    row = int(line_y)
                    upper_amount = amount * (line_y - row)
                    index = np.uint64(column)
                    buffer[color_index, np.uint64(row), index] += np.float32(amount - upper_amount)
                    buffer[color_index, np.uint64(row + 1), index] += np.float32(upper_amount)
