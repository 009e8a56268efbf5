"""Procrustes alignment of one layout to another."""

from itertools import compress

import numpy as np

from nx_embed.inputs.position_tables import to_matching_dicts
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.linalg.procrustes import SimilarityTransform
from nx_embed.result import Layout, Report


def align_layout(pos: Positions, reference: Positions, *, rescale: bool = True) -> Layout:
    """Rotate, reflect, translate and scale `pos` to best match `reference` on their shared nodes.

    A layout's orientation is arbitrary, so two snapshots of one graph may look unrelated until they
    are aligned. The shape of `pos` is not changed, and neither are its scores.

    Parameters
    ----------
    pos, reference : dict, DataFrame or array
        Positions in the same number of dimensions, with at least one node in common.
    rescale : bool
        Give the shared nodes the variance that they have in `reference`. Unlike the least-squares
        factor, this does not shrink a long series of snapshots. ``False`` keeps all distances.

    Returns
    -------
    Layout
        Every node of `pos`, with its report.

    References
    ----------
    Schönemann, "A Generalized Solution of the Orthogonal Procrustes Problem", Psychometrika 1966.

    Examples
    --------
    >>> pos = ne.align_layout({"a": [0], "b": [1], "c": [2]}, {"a": [10], "b": [8]})
    >>> pos["c"].round(6)
    array([6.])
    """
    report = pos.report if isinstance(pos, Layout) else Report()
    pos, reference = to_matching_dicts(pos, reference)
    points = read_positions(list(pos), pos)
    if not len(points):
        return Layout(report=report)
    shared_mask = np.fromiter(map(reference.__contains__, pos), bool, len(pos))
    target_points = read_positions(list(compress(pos, shared_mask.tobytes())), reference)
    if not shared_mask.any():
        raise ValueError(f"pos and reference share no node; pos starts with {next(iter(pos))!r}")
    if target_points.shape[1] != points.shape[1]:
        raise ValueError(
            f"pos has {points.shape[1]} coordinates for each node but reference has "
            f"{target_points.shape[1]}; compute both with the same dim"
        )
    transform = SimilarityTransform.from_point_sets(
        points.compress(shared_mask, axis=0), target_points
    )
    transform = transform if rescale else transform._replace(factor=1.0)
    return Layout(zip(pos, transform(points), strict=True), report)
