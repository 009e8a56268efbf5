"""Assigns colors to categories, and parses the `palette` argument."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.plot.style.columns import Column

# In decreasing order of distinctness. The first six are Okabe and Ito's, which suit all common
# forms of color blindness.
_CATEGORY_COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6a3d9a", "#8c564b"),
    *("#d9cb00", "#7cc230", "#1b2a49", "#ff8a8a", "#b2182b", "#00c5c9", "#808000", "#a585f0"),
    *("#e7298a", "#b8864b", "#1f5c2e", "#3d4dff"),
)
_DARK_REPLACEMENTS = {"#1b2a49": "#dfe6f5", "#6a3d9a": "#8c55c9", "#1f5c2e": "#37803f"}
DEFAULT_COLOR_COUNT = len(_CATEGORY_COLORS)
_DISTINCT_COLOR_COUNT = 8  # with more categories, the largest get the first colors
_MAX_DECLARED_COUNT = 60
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def assign_default_slots(
    column: Column, previous_slots: Mapping[Hashable, int]
) -> dict[Hashable, int]:
    """Return the index in the default palette of each colored category, in legend order.

    Categories in `previous_slots`, which other panels show, keep their index.
    """
    categories = column.sort_categories()
    if column.declared_categories and len(categories) <= _MAX_DECLARED_COUNT:
        return dict(zip(categories, count()))
    categories = [category for category in categories if category in column.counts]
    ranked_categories = categories
    if len(categories) > _DISTINCT_COLOR_COUNT:
        ranked_categories = sorted(categories, key=column.counts.__getitem__, reverse=True)
    if len(categories) > DEFAULT_COLOR_COUNT:
        ranked_categories = ranked_categories[: DEFAULT_COLOR_COUNT - 1]
    slots = assign_slots(ranked_categories, previous_slots, _DISTINCT_COLOR_COUNT)
    return {category: slots[category] for category in categories if category in slots}


def assign_slots(
    categories: list[Any], previous_slots: Mapping[Hashable, int], max_code_count: int
) -> dict[Hashable, int]:
    """Return `previous_slots`, and the lowest free index for each other of `categories`.

    Integers below `max_code_count` are their own index, so that they keep it in any subgraph.
    """
    if not previous_slots and all(
        isinstance(category, Real) and category in range(max_code_count) for category in categories
    ):
        return {category: int(category) for category in categories}
    used_slots = set(previous_slots.values())
    free_slots = (slot for slot in count() if slot not in used_slots)
    new_categories = [category for category in categories if category not in previous_slots]
    return {**previous_slots, **dict(zip(new_categories, free_slots, strict=False))}


def get_default_colors(slots: Iterable[int], *, is_dark: bool) -> list[Any]:
    """Return the default color of each of `slots`. Those past the fixed list differ in hue."""
    from matplotlib.colors import hsv_to_rgb

    replacements = _DARK_REPLACEMENTS if is_dark else {}
    return [
        replacements.get(_CATEGORY_COLORS[slot], _CATEGORY_COLORS[slot])
        if slot < DEFAULT_COLOR_COUNT
        else hsv_to_rgb([slot * _GOLDEN_RATIO % 1, 0.5 + slot % 2 * 0.4, 0.6 + slot % 3 * 0.17])
        for slot in slots
    ]


def parse_colors(colors: Iterable[Any], keyword: str) -> Floats:
    """Return `colors` as RGBA rows. Raise ValueError for one that matplotlib does not know."""
    from matplotlib.colors import to_rgba

    rows = []
    for color in colors:
        try:
            rows.append(to_rgba(color))
        except TypeError, ValueError:
            raise ValueError(
                f"{keyword} contains {color!r}, which is not a color; use {describe_colors(color)}"
            ) from None
    return np.reshape(rows, (-1, 4))


def is_misspelled_color(text: str) -> bool:
    from matplotlib.colors import CSS4_COLORS

    is_similar = bool(get_close_matches(text, CSS4_COLORS, cutoff=0.85))
    return is_similar or text.startswith(("#", "tab:", "xkcd:"))


def describe_colors(unknown_color: Any) -> str:
    """Return the accepted forms of a color, with the names closest to `unknown_color`."""
    from matplotlib.colors import CSS4_COLORS

    names = get_close_matches(str(unknown_color), CSS4_COLORS) or ["red"]
    return f"a name such as {', '.join(map(repr, names))}, '#rrggbb' or an RGB tuple"


def parse_palette(palette: Any) -> Any:
    """Return None, a dict from category to RGBA color, or a matplotlib Colormap."""
    from matplotlib import colormaps
    from matplotlib.colors import Colormap, ListedColormap

    if palette is None or isinstance(palette, Colormap):
        return palette
    if isinstance(palette, str):
        if palette not in colormaps:
            names = get_close_matches(palette, list(colormaps)) or ["viridis", "coolwarm", "tab10"]
            raise ValueError(
                f"palette is {palette!r}, which is not a colormap; use a name in "
                f"matplotlib.colormaps, such as {names}, or a dict from category to color"
            )
        return colormaps[palette]
    if hasattr(palette, "items"):
        palette = dict(palette.items())
        return dict(zip(palette, parse_colors(palette.values(), "palette"), strict=True))
    if not isinstance(palette, Sequence | np.ndarray) or not len(palette):
        raise TypeError(
            "palette must be a dict from category to color, a list of colors or a colormap, "
            f"not {palette!r}"
        )
    return ListedColormap(parse_colors(palette, "palette"))


def is_qualitative(colormap: Any) -> bool:
    """Return whether `colormap` is a short list of colors rather than a gradient."""
    return bool(colormap.N <= _MAX_DECLARED_COUNT)
