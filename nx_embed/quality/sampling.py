"""Sampling of source nodes for all-pairs scores."""

import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.inputs.arguments import create_rng, validate_count


def resolve_source_count(
    n: int, sources: int | None, *, max_exact_count: int = 5000, sample_size: int = 500
) -> int:
    """Return `sources` if given, else `n` if n <= `max_exact_count`, else `sample_size`."""
    default = n if n <= max_exact_count else sample_size
    return default if sources is None else validate_count(sources, "sources")


def sample_source_rows(rows: Ints, sources: int | None, seed: Seed) -> Ints:
    count = resolve_source_count(len(rows), sources)
    return rows if count >= len(rows) else np.sort(create_rng(seed).permutation(rows)[:count])


def sample_rows_by_importance(
    rows: Ints, sample_size: int, importance: Floats, seed: Seed
) -> tuple[Ints, Floats]:
    """Sample `sample_size` of `rows`, and return them with their Horvitz-Thompson weights.

    Half of the sample is allocated by `importance`, so rows that dominate a sum are always
    included.
    """
    if sample_size >= len(rows):
        return rows, np.ones(len(rows))
    rng = create_rng(seed)
    order = rng.permutation(len(rows))
    order = order[np.argsort(-importance[order], kind="stable")]
    sampling_weights = 1 + importance[order] / (importance.mean() or 1.0)
    # The first few rows have probability 1, and the others divide the remaining draws.
    factors = (sample_size - np.arange(sample_size)) / np.cumsum(sampling_weights[::-1])[::-1][
        :sample_size
    ]
    probabilities = np.minimum(
        sampling_weights * factors[np.argmax(sampling_weights[:sample_size] * factors <= 1)], 1.0
    )
    sampled_indices = np.searchsorted(
        np.cumsum(probabilities), rng.random() + np.arange(sample_size)
    ).clip(max=len(rows) - 1)
    return rows[order[sampled_indices]], 1 / probabilities[sampled_indices]
