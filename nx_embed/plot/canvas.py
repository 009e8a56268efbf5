"""Shared plotting utilities: the matplotlib import, and the sizes of axes and texts."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.extras import require_extra

# so that "$5" and "$x_1$" print as typed
LITERAL_TEXT_STYLE = {"parse_math": False, "usetex": False}


def import_pyplot() -> Any:
    with require_extra("plot"):
        import matplotlib.pyplot as plt
    return plt


def resolve_axes(ax: Any) -> Any:
    return import_pyplot().gca() if ax is None else ax


def get_measurement_axes(ax: Any) -> Any:
    """Return `ax` or the current axes, or else off-screen axes of the size new ones would have."""
    plt = import_pyplot()
    if ax is not None:
        return ax
    if not plt.get_fignums():
        return plt.Figure().subplots()
    figure = plt.gcf()
    return figure.gca() if figure.axes else plt.Figure(figure.get_size_inches(), figure.dpi).gca()


def run_layout_engine(ax: Any) -> None:
    figure = ax.get_figure(root=True)
    if figure.get_layout_engine() is not None:
        figure.get_layout_engine().execute(figure)


def measure_axes_size(ax: Any) -> Floats:
    """Return the width and height of `ax` in points, after the layout engine has run."""
    run_layout_engine(ax)
    ax.apply_aspect()
    return ax.bbox.size * 72 / ax.figure.dpi


def measure_text_sizes(
    ax: Any, texts: Iterable[str], font_sizes: Iterable[float], **style: Any
) -> Floats:
    """The width and height of each text, in points."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.text import Text

    text_artist = Text(figure=ax.figure, **style)
    dpi = ax.figure.dpi
    renderer = RendererAgg(1, 1, dpi)
    sizes = []
    for text, font_size in zip(texts, font_sizes, strict=True):
        text_artist.set(text=text, fontsize=font_size, parse_math=style.get("parse_math", True))
        try:
            sizes.append(text_artist.get_window_extent(renderer).size)
        except ValueError:  # the text between dollar signs is not valid mathtext
            text_artist.set_parse_math(False)
            sizes.append(text_artist.get_window_extent(renderer).size)
    return np.reshape(sizes, (-1, 2)) * 72 / dpi


def project_to_plane(points: Floats) -> Floats:
    """Return the first two coordinates, padding 1-D points with y = 0."""
    return np.pad(points[:, :2], [(0, 0), (0, max(2 - points.shape[1], 0))])
