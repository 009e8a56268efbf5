"""Decides whether integers are category codes, such as class labels, or amounts."""

import numpy as np

from nx_embed.arrays import Floats, Ints

_MAX_AMBIGUOUS_COUNT = 5  # this few distinct values are readable as categories in any case
_MAX_CODE_COUNT = 64
_MAX_SPARSE_CODE_COUNT = 20
_MIN_DEGREE_CORRELATION = 0.7
_MIN_HOMOPHILY = 0.5


def are_category_codes(
    numbers: Floats, counts: Ints, node_values: Floats, endpoints: tuple[Ints, Ints] | None
) -> bool:
    """Return whether the distinct `numbers`, which occur `counts` times, resemble codes.

    If they belong to nodes, `node_values` and the `endpoints` of the edges are evidence too.
    """
    if not (np.isfinite(numbers) & (numbers == numbers.round())).all():
        return False
    if len(numbers) <= 2:
        return True
    if 2 * len(numbers) > counts.sum():
        return False
    if len(numbers) <= _MAX_AMBIGUOUS_COUNT:
        return True
    if endpoints is not None and len(endpoints[0]):
        differences = abs(node_values[endpoints[0]] - node_values[endpoints[1]])
        differences = differences[~np.isnan(differences)]
        if _is_correlated_with_degree(node_values, endpoints) or _is_hop_count(differences):
            return False
        chance = ((counts / counts.sum()) ** 2).sum()
        if (differences == 0).sum() > (chance + _MIN_HOMOPHILY * (1 - chance)) * len(differences):
            return True
    if numbers.min() < -1 or numbers.max() > _MAX_CODE_COUNT:  # -1 often means unassigned
        return False
    counts = counts[np.argsort(numbers)]
    starts_at_origin = numbers.min() <= 1
    has_gaps = np.ptp(numbers) >= len(numbers)
    if _is_smooth(counts):  # a distribution of amounts, unless classes are numbered by size
        return bool(starts_at_origin and not has_gaps and counts[[0, -1]].max() > np.median(counts))
    if not has_gaps:
        return bool(starts_at_origin)
    # A subset of classes has gaps between frequent values. Amounts have gaps only in their tails.
    is_subset = starts_at_origin or len(numbers) <= _MAX_SPARSE_CODE_COUNT
    return bool(is_subset and (counts == 1).mean() < 0.2)


def _is_smooth(counts: Ints) -> bool:
    """Return whether the `counts` vary widely overall, but little between successive values."""
    logarithms = np.log(counts)
    is_uneven = counts.max() > 4 * counts.min()
    return bool(is_uneven and (np.diff(logarithms) ** 2).mean() < logarithms.var())


def _is_correlated_with_degree(node_values: Floats, endpoints: tuple[Ints, Ints]) -> bool:
    """Return whether the values rise with the degree, in-degree or out-degree."""
    valid_mask = ~np.isnan(node_values)
    out_degrees, in_degrees = (np.bincount(rows, minlength=len(node_values)) for rows in endpoints)
    values = node_values[valid_mask]
    return len(set(values)) > 1 and any(
        np.ptp(degrees) and np.corrcoef(values, degrees)[0, 1] > _MIN_DEGREE_CORRELATION
        for degrees in np.stack([out_degrees + in_degrees, out_degrees, in_degrees])[:, valid_mask]
    )


def _is_hop_count(differences: Floats) -> bool:
    """Return whether the differences along edges are those of a breadth-first depth."""
    return bool(differences.max(initial=0) == 1 and differences.mean() > 0.3)
