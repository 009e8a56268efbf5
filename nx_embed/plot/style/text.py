"""Formats the user's values as text that every output format can hold."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

# XML forbids most of these, and no font has a glyph for them.
_CONTROL_PATTERN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def format_text(value: Any) -> str:
    r"""Return ``str(value)``, with control characters written as escapes such as ``\x0b``."""
    text = str(value).replace("\r\n", "\n").replace("\t", " ")
    return _CONTROL_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def format_texts(values: Iterable[Any]) -> list[str]:
    """Apply `format_text` to each of `values`."""
    texts = list(map(str, values))
    return list(map(format_text, texts)) if _CONTROL_PATTERN.search("".join(texts)) else texts


def format_number(value: float) -> str:
    """Format `value` as an integer from 100 to 1e7, else to 3 significant digits."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def format_category(value: Any) -> str:
    """Format `value` in full, and an integer that pandas has turned into a float as an integer."""
    is_integer = isinstance(value, float | np.floating) and value.is_integer()
    return f"{value:.0f}" if is_integer else format_text(value)


def format_value(value: Any) -> str:
    """Format a float with a fraction by `format_number`, and others by `format_category`."""
    has_fraction = isinstance(value, float | np.floating) and not value.is_integer()
    return format_number(float(value)) if has_fraction else format_category(value)
