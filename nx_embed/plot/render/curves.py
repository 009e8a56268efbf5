"""The geometry of edges on the display: clipping, curves around nodes, loops and arrowheads.

Points are complex numbers here. An edge is a cubic curve whose `bends` are two offsets, near its
tail and its head, to the right of its direction. If they are equal, that is the midpoint's offset.
"""

import numpy as np

from nx_embed.arrays import Floats, Ints

type Complexes = np.ndarray[tuple[int, ...], np.dtype[np.complex128]]

SAMPLE_COUNT = 25
_NODE_CLEARANCE = 1.5
_MAX_BEND_FRACTION = 0.3  # of the edge's length
_BEND_SHAPES = np.array([[1, 1], [1.7, 0.3], [0.3, 1.7], [2, -2]])
_BEND_SIZES = np.array([1.5, 3, 5, 7.5, 10, 13, 17, 22, 28, 36, 48, 64])
_CANDIDATE_BENDS = np.vstack(
    [[0, 0], *(sign * size * _BEND_SHAPES for size in _BEND_SIZES for sign in (1, -1))]
)
_CANDIDATE_COSTS = abs(_CANDIDATE_BENDS).mean(axis=1) + abs(np.diff(_CANDIDATE_BENDS)[:, 0]) / 3
_INTERSECTION_COST = 100
_BOUNDS_FRACTIONS = np.linspace(0.2, 0.8, 5)
# Up, and then the other directions in order of preference.
_LOOP_DIRECTIONS = 1j * np.exp(1j * np.pi / 4 * np.array([0, 4, -2, 2, -1, 1, -3, 3]))
_MIN_LOOP_ANGLE = np.pi / 3  # between a loop's direction and an edge
_ARROW_OUTLINE = np.array([0, 1 + 0.4j, 0.82, 1 - 0.4j])
ARROW_NOTCH = 0.8  # where the line ends, as a fraction of the arrowhead's length


def convert_to_complex(points: Floats) -> Complexes:
    return points[..., 0] + 1j * points[..., 1]


def convert_to_real(points: Complexes | Floats) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def clip_segments(tails: Floats, heads: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return the fractions at which each segment enters and leaves the box from `low` to `high`.

    The first exceeds the second if the segment misses the box.
    """
    steps = heads - tails
    steps[steps == 0] = 1e-12
    first = (low - tails) / steps
    second = (high - tails) / steps
    entries = np.minimum(first, second)
    exits = np.maximum(first, second)
    return np.maximum(*entries.T).clip(min=0), np.minimum(*exits.T).clip(max=1)


def _compute_offsets(bends: Floats, t: Floats) -> Floats:
    return 4 * t * (1 - t) * ((1 - t) * bends[..., :1] + t * bends[..., 1:])


def sample_curves(tails: Complexes, heads: Complexes, bends: Floats, t: Floats) -> Complexes:
    """Return a row for each edge, with its points at the fractions `t`."""
    chords = (heads - tails)[:, None]
    normals = -1j * np.exp(1j * np.angle(chords))
    return tails[:, None] + t * chords + normals * _compute_offsets(bends, t)


def bend_around_nodes(
    centers: Complexes,
    radii: Floats,
    obstacle_rows: Ints,
    endpoints: tuple[Ints, Ints],
    bends: Floats,
    widths: Floats,
    bounds: tuple[Floats, Floats],
) -> Floats:
    """Return `bends`, changed by the least amount that avoids the markers of `obstacle_rows`.

    The edges between one pair of nodes move together, so that they stay apart. No curve is moved
    out of the box between the corners `bounds`.
    """
    bends = bends.copy()
    reversed_mask = endpoints[0] > endpoints[1]
    bends[reversed_mask] = -bends[reversed_mask, ::-1]
    pairs, pair_ids = np.unique(np.sort(endpoints, axis=0).T, axis=0, return_inverse=True)
    obstacles = centers[obstacle_rows]
    obstacle_radii = radii[obstacle_rows]
    for pair_id, (tail, head) in enumerate(pairs):
        chord = centers[head] - centers[tail]
        length = abs(chord)
        local = (obstacles - centers[tail]) * np.exp(-1j * np.angle(chord))
        # No curve can avoid a marker that overlaps an endpoint.
        mask = (local.real > 0) & (local.real < length) & (abs(local.imag) < length)
        mask &= (abs(local) > obstacle_radii) & (abs(local - length) > obstacle_radii)
        if not mask.any():
            continue
        edges = np.flatnonzero(pair_ids == pair_id)
        t = local.real[mask] / length
        lateral_offsets = -local.imag[mask]
        contact_distances = obstacle_radii[mask] + widths[edges].max() / 2
        clearances = _measure_distances(bends[edges], t, lateral_offsets, length)
        if (clearances > contact_distances + _NODE_CLEARANCE / 2).all():
            continue
        count = 1 + 2 * len(_BEND_SHAPES) * (_MAX_BEND_FRACTION * length >= _BEND_SIZES).sum()
        candidates = bends[edges] + _CANDIDATE_BENDS[:count, None]
        gaps = _measure_distances(candidates, t, lateral_offsets, length) - contact_distances
        penalties = _INTERSECTION_COST * (gaps < 0) + 3 * (2 * _NODE_CLEARANCE - gaps).clip(0, 4)
        samples = sample_curves(centers[[tail]], centers[[head]], candidates, _BOUNDS_FRACTIONS)
        points = convert_to_real(samples)
        outside_mask = ((points < bounds[0]) | (points > bounds[1])).any(axis=3)
        costs = penalties.sum(axis=(1, 2)) + _CANDIDATE_COSTS[:count]
        costs[(outside_mask & ~outside_mask[0]).any(axis=(1, 2))] = np.inf
        bends[edges] = candidates[costs.argmin()]
    bends[reversed_mask] = -bends[reversed_mask, ::-1]
    return bends


def _measure_distances(bends: Floats, t: Floats, lateral_offsets: Floats, length: float) -> Floats:
    """Return the distance from each point, beside fraction `t` of the chord, to the tangent."""
    offsets = _compute_offsets(bends, t)
    slopes = (_compute_offsets(bends, t + 1e-4) - offsets) / (1e-4 * length)
    return abs(offsets - lateral_offsets) / np.hypot(1, slopes)


def choose_loop_directions(centers: Complexes, tails: Ints, heads: Ints, rows: Ints) -> Complexes:
    """Return a direction for the loops of each of `rows` that its other edges leave free."""
    sources = np.append(tails, heads)
    mask = np.isin(sources, rows)
    sources = sources[mask]
    chords = centers[np.append(heads, tails)[mask]] - centers[sources]
    angles = np.full((len(centers), len(_LOOP_DIRECTIONS)), _MIN_LOOP_ANGLE)
    np.minimum.at(angles, sources, abs(np.angle(chords[:, None] / _LOOP_DIRECTIONS)))
    return _LOOP_DIRECTIONS[angles[rows].argmax(axis=1)]


def compute_loop_radii(node_radii: Floats, ranks: Floats) -> Floats:
    radii = np.clip(0.3 * node_radii + 5.5, 0.7 * node_radii + 1.5, 1.3 * node_radii + 1.5)
    return radii * (1 + 0.55 * ranks.clip(max=8))


def sample_loops(
    centers: Complexes, node_radii: Floats, directions: Complexes, ranks: Floats, t: Floats
) -> Complexes:
    """Return points at the fractions `t` of circular arcs that start and end on the markers."""
    loop_radii = compute_loop_radii(node_radii, ranks)
    distances = loop_radii + 0.65 * node_radii
    cosines = (distances**2 + loop_radii**2 - node_radii**2) / (2 * distances * loop_radii)
    half_angles = np.pi - np.arccos(cosines.clip(-1, 1))
    arcs = loop_radii[:, None] * np.exp(1j * half_angles[:, None] * (1 - 2 * t))
    return centers[:, None] + directions[:, None] * (distances[:, None] + arcs)


def create_arrowheads(tips: Complexes, bases: Complexes, lengths: Floats) -> Complexes:
    """Return the outlines of arrowheads that point from `bases` to `tips`."""
    return tips[:, None] + (lengths * np.exp(1j * np.angle(bases - tips)))[:, None] * _ARROW_OUTLINE
