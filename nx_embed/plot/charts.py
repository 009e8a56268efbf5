"""Charts of a layout's spectrum and of its distances."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Seed
from nx_embed.inputs.arguments import create_rng, validate_count
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import GraphLike, read_lengths
from nx_embed.inputs.position_tables import to_position_dict
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.paths import iter_distance_batches
from nx_embed.plot import canvas
from nx_embed.plot.style.theme import BLUE, ORANGE, select_theme

_TARGET_PAIR_COUNT = 500_000
_MIN_SOURCE_COUNT = 32
_MAX_SCATTER_POINTS = 5000
_EIGENVALUE_METHODS = ("spectral", "eigenmap", "lle", "lda")  # their axes all have equal variance


def spectrum(pos: Positions, *, count: int = 30, ax: Any = None) -> Any:
    """Show how a layout's variance is distributed among its principal axes.

    A few tall bars mean that few dimensions are enough. Make the layout with ``dim=None``, or with
    more axes than you plan to keep. The spectral, eigenmap, LLE and LDA layouts give their axes a
    fixed variance, so for those the bars are the eigenvalues in the report.

    Parameters
    ----------
    pos : dict, DataFrame or array
        Positions in any dimension, or a list of eigenvalues to draw as they are.
    count : int
        The maximum number of bars.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> pos = {0: (3, 0), 1: (-3, 0), 2: (0, 1), 3: (0, -1)}
    >>> ax = ne.plot.spectrum(pos, ax=Figure().subplots())
    >>> [round(float(bar.get_height()), 6) for bar in ax.patches]
    [0.9, 0.1]
    """
    values, is_normalized = _compute_spectrum(pos)
    bar_heights = values[: validate_count(count, "count")]
    ax = canvas.resolve_axes(ax)
    axis_numbers = np.arange(1, len(bar_heights) + 1)
    ax.bar(axis_numbers, bar_heights, color=BLUE, label="this axis")
    if is_normalized:
        ax.plot(
            axis_numbers,
            np.cumsum(bar_heights),
            ".-",
            color=select_theme(ax.get_facecolor()).foreground,
            label="all so far",
        )
        ax.set_ylim(0, 1.04)
        ax.legend(frameon=False, loc="center right")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set_xlim(0.3, len(bar_heights) + 0.7)
    ax.set_xlabel(
        "axis" if len(bar_heights) == len(values) else f"axis ({len(bar_heights)} of {len(values)})"
    )
    ax.set_ylabel("share of variance" if is_normalized else "eigenvalue")
    return ax


def _compute_spectrum(pos: Any) -> tuple[Floats, bool]:
    """Return the bar heights, and whether they are fractions of the total variance."""
    if not isinstance(pos, Mapping) and (hasattr(pos, "adj") or np.ndim(pos) != 2):
        values = np.zeros((0, 0)) if hasattr(pos, "adj") else np.asarray(pos, dtype=np.float64)
        if values.ndim != 1 or not np.isfinite(values).all():
            raise TypeError(
                "pos must be a layout or a list of finite eigenvalues; for a graph's spectrum, "
                "pass spectral_layout(G, dim=10)"
            )
        return values, False
    report = getattr(pos, "report", None)
    if report and report.method in _EIGENVALUE_METHODS and report.eigenvalues:
        return np.array(report.eigenvalues), False
    pos = to_position_dict(pos)
    points = read_positions(list(pos), pos)
    points = points - points[:1]
    if not points.any():
        return np.zeros(points.shape[1]), True
    variances = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) ** 2
    return variances / variances.sum(), True


def shepard(
    G: GraphLike,
    pos: Positions,
    *,
    length: Hashable | None = "length",
    seed: Seed = 0,
    ax: Any = None,
) -> Any:
    """Plot distances in the layout against path lengths in the graph.

    The two are scaled to the same mean, so an exact fit is on the diagonal. Pairs with no path are
    excluded. Above 700 nodes the pairs start from a random sample, and the legend says so.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A position for each node, in any dimension and at any scale.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    seed : int, Generator, RandomState or None
        Picks the sample.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    References
    ----------
    Shepard, "The Analysis of Proximities", Psychometrika 1962.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = ne.plot.shepard(nx.path_graph(3), {0: [0], 1: [5], 2: [10]}, ax=Figure().subplots())
    >>> ax.collections[0].get_offsets().round(6).tolist()
    [[1.0, 1.0], [2.0, 2.0], [1.0, 1.0]]
    """
    graph = read_lengths(G, length)
    path_lengths, layout_distances, is_sampled = _sample_pair_distances(
        graph.edges, read_positions(graph.nodes, pos), create_rng(seed)
    )
    layout_distances = (
        layout_distances
        / (layout_distances.sum() or 1.0)
        * (path_lengths.sum() or layout_distances.sum())
    )
    ax = canvas.resolve_axes(ax)
    is_hop_count = graph.edges.is_uniform and (graph.edges.values == 1).all()
    max_length = path_lengths.max(initial=0.0)
    if len(path_lengths) <= _MAX_SCATTER_POINTS or not (max_length and layout_distances.any()):
        alpha = float(np.clip(12 / np.sqrt(len(path_lengths) + 1), 0.1, 0.8))
        ax.scatter(path_lengths, layout_distances, s=12, color=BLUE, alpha=alpha, linewidths=0)
    else:
        # Hop counts are integers, so a non-integer bin width would cause aliasing.
        bin_width = np.ceil(max_length / 100) if is_hop_count else max_length / 100
        x_bins = np.arange(0.5 * is_hop_count, max_length + bin_width, bin_width)
        counts, _, y_bins = np.histogram2d(path_lengths, layout_distances, [x_bins, 100])
        mesh_style = {"cmap": "Blues", "norm": "log", "vmin": 0.2, "rasterized": True}
        ax.pcolormesh(x_bins, y_bins, np.ma.masked_equal(counts.T, 0), **mesh_style)
    ax.plot([0, max_length], [0, max_length], color=ORANGE, linewidth=1, label="true to scale")
    legend_title = f"{len(path_lengths):,} {'sampled ' if is_sampled else ''}pairs"
    ax.legend(title=legend_title, frameon=False, loc="upper left", alignment="left")
    ax.locator_params(axis="x", integer=bool(is_hop_count))
    ax.set(
        xlabel="hops" if is_hop_count else "path length", ylabel="distance in the layout, rescaled"
    )
    return ax


def _sample_pair_distances(
    edges: Edges, points: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, bool]:
    """Path lengths and drawn distances, each pair once, and whether they are only a sample."""
    from scipy.spatial.distance import cdist

    non_isolated_rows = np.flatnonzero(edges.degrees)
    sources = np.sort(
        rng.permutation(non_isolated_rows)[
            : max(_TARGET_PAIR_COUNT // (edges.n or 1), _MIN_SOURCE_COUNT)
        ]
    )
    source_order = np.full(edges.n, edges.n)
    source_order[sources] = sources
    path_lengths: list[Floats] = [np.zeros(0)]
    layout_distances = path_lengths.copy()
    for rows, lengths in iter_distance_batches(edges, sources, "shortest paths"):
        pair_mask = np.isfinite(lengths) & (source_order > rows[:, None])
        path_lengths.append(lengths[pair_mask])
        layout_distances.append(cdist(points[rows], points)[pair_mask])
    return (
        np.concatenate(path_lengths),
        np.concatenate(layout_distances),
        len(sources) < len(non_isolated_rows),
    )
