"""The default colors, for light and dark backgrounds."""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats

# Distinguishable under all common forms of color blindness.
GRAY = "#8d979f"
ORANGE = "#d55e00"
BLUE = "#0072b2"
LIGHT_BLUE = "#56b4e9"

FADED_OPACITY = 0.18  # factor for the nodes and edges outside a highlight


class Theme(NamedTuple):
    """The colors of the background, of text, and of edges that have no color of their own."""

    background: str
    foreground: str
    edge: str
    is_dark: bool


LIGHT_THEME = Theme("#ffffff", "#26323c", "#55626d", is_dark=False)
DARK_THEME = Theme("#14181c", "#e8ecef", "#b4bec7", is_dark=True)


def compute_luminance(colors: Floats) -> Floats:
    """Return the perceived brightness, in [0, 1], of each RGB or RGBA color."""
    return np.asarray(colors)[..., :3] @ [0.3, 0.59, 0.11]


def select_theme(background: Any) -> Theme:
    """Return the theme that contrasts with the color `background`."""
    from matplotlib.colors import to_hex, to_rgb

    is_dark = compute_luminance(np.array(to_rgb(background))) < 0.5
    return (DARK_THEME if is_dark else LIGHT_THEME)._replace(background=to_hex(background))
