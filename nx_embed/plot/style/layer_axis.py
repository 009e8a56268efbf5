"""Reads the axis of a layered layout from its report."""

from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.plot.style.records import LayerAxis

# With more layers, the ticks are at round values. Short texts, such as years, allow more.
_MAX_TICK_COUNT = 8
_MAX_SHORT_TICK_COUNT = 30
_MAX_SHORT_TEXT_LENGTH = 4
_MAX_LAYER_DISPLACEMENT = 0.01  # as a fraction of the axis


def is_layered_layout(pos: Any) -> bool:
    return getattr(getattr(pos, "report", None), "method", None) == "layered"


def resolve_layer_axis(pos: Any) -> LayerAxis | None:
    """Return the axis, or None unless `pos` is a layered layout with layer values to scale."""
    if not is_layered_layout(pos):
        return None
    options = dict(pos.report.options)
    ticks = [(node, value) for node, value in options["layer_ticks"] or () if node in pos]
    if not ticks:
        return None
    axis = int(options["align"] == "horizontal")
    coordinates = np.array([pos[node][axis] for node, _ in ticks], dtype=np.float64)
    values = [value for _, value in ticks]
    if not _is_linear(coordinates, values):  # rotated or moved since the layout was computed
        return None
    texts = format_ticks(values)
    has_short_texts = max(map(len, texts)) <= _MAX_SHORT_TEXT_LENGTH
    has_many_values = len(values) > (_MAX_SHORT_TICK_COUNT if has_short_texts else _MAX_TICK_COUNT)
    layer_coordinates = np.unique([point[axis] for point in pos.values()])
    # The report lacks the values of the layers that extend_layout added.
    has_new_layers = pos.report.approximate and len(layer_coordinates) > len(values)
    if np.ptp(coordinates) and (has_many_values or has_new_layers):
        return _create_round_ticks(axis, coordinates, values, layer_coordinates[[0, -1]])
    return LayerAxis(axis, coordinates, texts)


def _convert_to_numbers(values: list[Any]) -> Floats:
    from matplotlib.dates import date2num

    is_date = isinstance(values[0], date)
    return np.array([date2num(value) for value in values] if is_date else values, dtype=np.float64)


def _is_linear(coordinates: Floats, values: list[Any]) -> bool:
    """Return whether `coordinates` are a linear function of the ascending `values`."""
    numbers = _convert_to_numbers(values)
    expected = np.interp(numbers, numbers[[0, -1]], coordinates[[0, -1]])
    return bool(abs(coordinates - expected).max() <= _MAX_LAYER_DISPLACEMENT * np.ptp(coordinates))


def _create_round_ticks(
    axis: int, coordinates: Floats, values: list[Any], limits: Floats
) -> LayerAxis:
    """Return ticks at round values within `limits`. `coordinates` are linear in `values`."""
    from matplotlib.dates import AutoDateLocator, num2date
    from matplotlib.ticker import MaxNLocator

    is_date = isinstance(values[0], date)
    numbers = _convert_to_numbers(values)
    slope = (coordinates[-1] - coordinates[0]) / (numbers[-1] - numbers[0])
    low, high = np.sort(numbers[0] + (limits - coordinates[0]) / slope)
    if is_date:
        timezone = getattr(values[0], "tzinfo", None) or UTC
        locator = AutoDateLocator(timezone, minticks=3, maxticks=12)
        ticks = np.array(locator.tick_values(*num2date([low, high], timezone)))
    else:
        is_integer = all(isinstance(value, int) for value in values)
        ticks = MaxNLocator(12, steps=[1, 2, 5, 10], integer=is_integer).tick_values(low, high)
    tolerance = 1e-9 * (high - low)
    ticks = ticks[(ticks >= low - tolerance) & (ticks <= high + tolerance)]
    texts = format_ticks(num2date(ticks, timezone) if is_date else ticks.tolist())
    return LayerAxis(axis, coordinates[0] + slope * (ticks - numbers[0]), texts)


def _format_numbers(values: list[Any]) -> list[str]:
    """Return at least 6 significant digits, all integer digits, and enough to differ."""
    min_precision = int(np.clip(len(f"{max(map(abs, values)):.0f}"), 6, 17))
    for precision in range(min_precision, 18):
        texts = [str(v) if isinstance(v, int) else f"{v:.{precision}g}" for v in values]
        if len(set(texts)) == len(texts):
            break
    return texts


def format_ticks(values: list[Any]) -> list[str]:
    """Format numbers, or dates without the trailing fields that are the same in all."""
    if not isinstance(values[0], date):
        return _format_numbers(values)
    times = {value.time() for value in values if isinstance(value, datetime)} - {time()}
    if times:
        suffix = ":%S" * any(value.second for value in times)
        if len({value.strftime("%F %T") for value in values}) < len(values):
            suffix = ":%S.%f"
        pattern = "%Y-%m-%d %H:%M" + suffix
    elif any(value.day > 1 for value in values):
        pattern = "%Y-%m-%d"
    else:
        pattern = "%Y-%m" if any(value.month > 1 for value in values) else "%Y"
    return [value.strftime(pattern) for value in values]
