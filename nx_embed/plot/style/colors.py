"""Maps a column to literal colors, to categories with a legend, or to numbers with a color bar."""

from collections.abc import Hashable, Sequence
from datetime import date
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.node_keys import match_nodes
from nx_embed.plot.style import palettes
from nx_embed.plot.style.category_codes import are_category_codes
from nx_embed.plot.style.columns import Column
from nx_embed.plot.style.records import ColorBar, Colors
from nx_embed.plot.style.text import format_category
from nx_embed.plot.style.theme import GRAY

GRADIENT_SIZE = 256
_MISSING_COLORS = "#d0d5d9", "#485058"  # on a light and a dark background
_MAX_CATEGORICAL_DATE_COUNT = 6
# The default colormap, and its range on a light and a dark background. Lines need more contrast.
_DEFAULT_GRADIENTS = {
    "node_color": ("viridis", (0, 1), (0.3, 1)),
    "edge_color": ("plasma", (0, 0.85), (0.25, 1)),
}


class ColorOptions(NamedTuple):
    """The parsed `palette`, the limits of a color bar, and the colors of other panels."""

    palette: Any = None
    vmin: Any = None
    vmax: Any = None
    previous_colors: Sequence[Colors] = ()


def create_uniform_colors(count: int, color: Any, dark_color: Any = None) -> Colors:
    from matplotlib.colors import to_rgba_array

    dark_palette = to_rgba_array([color if dark_color is None else dark_color])
    return Colors(to_rgba_array([color]), dark_palette, np.zeros(count, np.int32), "", {})


def is_single_color(argument: Any, count: int) -> bool:
    """Return whether `argument` is one color, and not a value for each of `count` items."""
    from matplotlib.colors import is_color_like

    if isinstance(argument, list | np.ndarray):
        return len(argument) != count and is_color_like(argument)
    return isinstance(argument, str | tuple) and is_color_like(argument)


def resolve_colors(
    column: Column,
    options: ColorOptions,
    endpoints: tuple[Ints, Ints] | None = None,
    *,
    is_amount: bool = False,
) -> Colors:
    """Return the colors of `column`. `endpoints` are the edges, if the values belong to nodes."""
    categories = list(column.counts)
    if isinstance(options.palette, dict):
        colors = _map_through_dict(column, options.palette)
        if colors is not None:
            return colors
        options = options._replace(palette=None)
    is_data = column.is_attribute or column.is_categorical
    if _are_literal_colors(categories, is_data=is_data):
        return _map_literal_colors(column)
    is_date = all(isinstance(category, date | np.datetime64) for category in categories)
    numbers = None if column.is_categorical else _parse_numbers(categories, is_date=is_date)
    if numbers is not None:
        values = np.append(numbers, [np.nan, np.nan])[column.find_indices(categories)]
        has_gradient = options.palette is not None and not palettes.is_qualitative(options.palette)
        if (
            is_amount
            or has_gradient
            or (options.vmin, options.vmax) != (None, None)
            or not _are_categories(column, numbers, values, endpoints, is_date=is_date)
        ):
            return _map_numbers(column, values, options, is_date=is_date)
    return _map_categories(column, options)


def _are_literal_colors(values: list[Any], *, is_data: bool) -> bool:
    """Return whether `values` are colors. Unless `is_data`, half of them may be misspelled."""
    if is_data or not all(isinstance(value, str) for value in values):
        return bool(values) and all(_is_color(value, is_data) for value in values)
    others = [value for value in values if not _is_color(value, is_data)]
    has_colors = bool(values) and 2 * len(others) <= len(values)
    return has_colors and all(map(palettes.is_misspelled_color, others))


def _is_color(value: Any, is_data: bool) -> bool:
    """Like `is_color_like`, but rejects "0" and "1", and if `is_data`, codes such as "m"."""
    from matplotlib.colors import is_color_like

    if isinstance(value, str):
        is_code = value[:1].isdigit() or value == "none" or (is_data and len(value) < 3)
        return not is_code and is_color_like(value)
    return isinstance(value, tuple) and len(value) > 2 and is_color_like(value)


def _parse_numbers(values: list[Any], *, is_date: bool) -> Floats | None:
    """Return `values` as floats, or None unless all are numeric and one is finite."""
    try:
        if is_date:
            from matplotlib.dates import date2num

            numbers = np.array([date2num(value) for value in values])
        else:
            numbers = np.array([float(value) for value in values])
    except TypeError, ValueError, OverflowError:
        return None
    return numbers if np.isfinite(numbers).any() else None


def _are_categories(
    column: Column,
    numbers: Floats,
    values: Floats,
    endpoints: tuple[Ints, Ints] | None,
    *,
    is_date: bool,
) -> bool:
    if is_date or len(numbers) == 1:
        return len(numbers) <= _MAX_CATEGORICAL_DATE_COUNT
    counts = np.array(list(column.counts.values()))
    is_text = isinstance(next(iter(column.counts)), str)
    if is_text and (numbers == numbers.round()).all() and 2 * len(counts) <= counts.sum():
        return True
    return are_category_codes(numbers, counts, values, endpoints)


def _map_literal_colors(column: Column) -> Colors:
    categories = list(column.counts)
    colors = _create_categorical_colors(column, categories, categories)
    # Attribute values such as "gold" and "silver" may be categories as well as colors.
    are_names = (
        column.is_attribute
        and len(categories) <= palettes.DEFAULT_COLOR_COUNT
        and all(str(category).isalpha() for category in categories)
    )
    return colors if are_names else colors._replace(legend={})


def _map_through_dict(column: Column, palette: dict[Hashable, Floats]) -> Colors | None:
    """Return the colors that `palette` gives, or None if it has no category of `column`."""
    categories = match_nodes(palette, column.counts)
    if column.counts.keys().isdisjoint(categories):
        return None
    return _create_categorical_colors(column, categories, list(palette.values()))


def _map_categories(column: Column, options: ColorOptions) -> Colors:
    previous_slots: dict[Hashable, int] = {}
    for previous in options.previous_colors:
        slots = previous.category_slots or {}
        is_related = column.title or not slots.keys().isdisjoint(column.counts)
        if previous.title == column.title and is_related:
            previous_slots |= slots
    if options.palette is not None:
        return _map_through_colormap(column, options.palette, previous_slots)
    slots = palettes.assign_default_slots(column, previous_slots)
    return _create_categorical_colors(
        column,
        list(slots),
        palettes.get_default_colors(slots.values(), is_dark=False),
        palettes.get_default_colors(slots.values(), is_dark=True),
    )._replace(category_slots=slots)


def _map_through_colormap(
    column: Column, colormap: Any, previous_slots: dict[Hashable, int]
) -> Colors:
    categories = column.sort_categories()
    if not palettes.is_qualitative(colormap):
        colors = colormap(np.linspace(0.1, 0.9, len(categories)))
        return _create_categorical_colors(column, categories, list(colors))
    if len(categories) > colormap.N:
        raise ValueError(
            f"palette has {colormap.N} colors, but {column.keyword} has "
            f"{len(categories):,} categories"
        )
    slots = palettes.assign_slots(categories, previous_slots, colormap.N)
    if column.declared_categories or max(slots.values(), default=0) >= colormap.N:
        slots = {category: slot for slot, category in enumerate(categories)}
    colors = colormap([slots[category] for category in categories])
    colors = _create_categorical_colors(column, categories, list(colors))
    return colors._replace(category_slots={category: slots[category] for category in categories})


def _create_categorical_colors(
    column: Column, categories: list[Any], colors: list[Any], dark_colors: list[Any] | None = None
) -> Colors:
    """Return a palette row for each of `categories`, one for the others and one for missing."""
    indices = column.find_indices(categories)
    others = set(column.values).intersection(column.counts).difference(categories)
    others_text = format_category(*others) if len(others) == 1 else f"{len(others):,} others"
    texts = [*map(format_category, categories), others_text, "missing"]
    return Colors(
        palettes.parse_colors([*colors, GRAY, _MISSING_COLORS[0]], column.keyword),
        palettes.parse_colors([*(dark_colors or colors), GRAY, _MISSING_COLORS[1]], column.keyword),
        indices,
        column.title,
        {row: texts[row] for row in np.unique(indices).tolist()},
    )


def _map_numbers(column: Column, values: Floats, options: ColorOptions, *, is_date: bool) -> Colors:
    from matplotlib import colormaps

    color_bar, is_diverging = _choose_color_bar(column.keyword, values, options, is_date=is_date)
    name, *ranges = _DEFAULT_GRADIENTS[column.keyword]
    colormap = options.palette or colormaps["coolwarm" if is_diverging else name]
    if options.palette is not None or is_diverging:
        ranges = [(0, 1), (0, 1)]
    palette, dark_palette = (
        np.vstack(
            [
                colormap(np.linspace(low, high, GRADIENT_SIZE)),
                palettes.parse_colors([missing_color], column.keyword),
            ]
        )
        for (low, high), missing_color in zip(ranges, _MISSING_COLORS, strict=True)
    )
    transform = np.log if color_bar.scale == "log" else np.asarray
    low, high = transform(color_bar[:2])
    fractions = (transform(values.clip(*color_bar[:2])) - low) / (high - low)
    rows = np.minimum(fractions * GRADIENT_SIZE, GRADIENT_SIZE - 1)
    indices = np.nan_to_num(rows, nan=GRADIENT_SIZE).astype(np.int32)
    legend = {GRADIENT_SIZE: "missing"} if np.isnan(values).any() else {}
    return Colors(palette, dark_palette, indices, column.title, legend, color_bar)


def _choose_color_bar(
    keyword: str, values: Floats, options: ColorOptions, *, is_date: bool
) -> tuple[ColorBar, bool]:
    """Return the color bar, and whether it is centered on zero.

    Given limits alone decide its scale, so that panels with equal limits have equal colors.
    """
    finite_values = values[np.isfinite(values)]
    finite_values = finite_values if len(finite_values) else np.zeros(1)
    min_value = float(finite_values.min())
    max_value = float(finite_values.max())
    vmin = _parse_limit(options.vmin, "vmin", min_value, is_date=is_date)
    vmax = _parse_limit(options.vmax, "vmax", max_value, is_date=is_date)
    scale: Literal["linear", "log", "date"] = "date" if is_date else "linear"
    if options.vmin is None and options.vmax is None:
        if not is_date and vmin < 0 < vmax:
            vmax = max(vmax, -vmin)
            vmin = -vmax
        elif not is_date and vmin > 0 and vmax > 20 * np.median(finite_values):
            scale = "log"  # heavy-tailed values
    if vmin == vmax and options.vmax is None:
        vmax += abs(vmax) or 1
    elif vmin == vmax and options.vmin is None:
        vmin -= abs(vmin) or 1
    if vmin >= vmax:
        raise ValueError(
            f"vmin must be less than vmax, got vmin={vmin:g} and vmax={vmax:g}; "
            f"{keyword} ranges from {min_value:g} to {max_value:g}"
        )
    extends: tuple[Literal["neither", "min", "max", "both"], ...] = "neither", "min", "max", "both"
    extend = extends[(min_value < vmin) + 2 * (max_value > vmax)]
    return ColorBar(vmin, vmax, scale, extend), not is_date and vmin == -vmax


def _parse_limit(limit: Any, keyword: str, default: float, *, is_date: bool) -> float:
    if limit is None:
        return default
    is_valid = isinstance(limit, date | np.datetime64 if is_date else Real)
    numbers = _parse_numbers([limit], is_date=is_date) if is_valid else None
    if numbers is None:
        expected = "a date" if is_date else "a finite number"
        raise ValueError(f"{keyword} must be {expected}, not {limit!r}")
    return float(numbers[0])
