"""Validation of the scalar arguments that many functions share."""

from collections.abc import Collection
from numbers import Integral, Real
from types import ModuleType

import numpy as np

from nx_embed.arrays import Seed


def validate_count(value: object, name: str, *, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")
    return int(value)


def validate_positive(value: object, name: str) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return float(value)


def validate_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def validate_magnitude(max_magnitude: float, description: str) -> None:
    """Raise if fourth powers of `max_magnitude`, which solvers compute, over- or underflow."""
    if max_magnitude and not 1e-60 <= max_magnitude <= 1e60:
        raise ValueError(
            f"{description} reach {max_magnitude:.3g}, which risks overflow or underflow;"
            "rescale them so that the largest lies between 1e-60 and 1e60"
        )


def create_rng(seed: Seed | ModuleType) -> np.random.Generator:
    if isinstance(seed, np.random.RandomState | ModuleType):  # NetworkX allows np.random itself
        return np.random.default_rng(seed.randint(2**31, size=4))
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng(validate_count(seed, "seed", minimum=0))


def check_size_limit(
    limit: int, size: int, *, operation: str, alternative: str, unit: str = "nodes"
) -> None:
    """Raise ValueError, suggesting `alternative`, if `size` exceeds the time or memory `limit`."""
    if size > limit:
        raise ValueError(
            f"{operation} takes at most {limit:,} {unit}, but this has {size:,}. {alternative}"
        )
