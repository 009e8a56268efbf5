"""Isomap: classical scaling of path lengths."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from nx_embed.arrays import Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.extension import make_guided_extension
from nx_embed.driver.method import serialize_options
from nx_embed.driver.out_of_sample import place_by_triangulation
from nx_embed.inputs.arguments import check_size_limit, validate_choice, validate_count
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.linalg.classical_mds import Landmarks, compute_classical_mds
from nx_embed.paths import compute_all_path_lengths
from nx_embed.result import Layout

MAX_AUTO_EXACT_NODES = 2000
MAX_DISTANCE_COUNT = 30_000**2  # 7.2 GB
_DEFAULT_LANDMARK_COUNT = 200


class IsomapOptions(NamedTuple):
    landmarks: int | Literal["auto"] | None = "auto"


def isomap_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    landmarks: int | Literal["auto"] | None = "auto",
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Embed a graph so that Euclidean distances approximate shortest-path lengths.

    On a neighborhood graph of points from a manifold, paths approximate geodesics, so the result
    is the unfolded manifold. Detours around holes enlarge them; `local_mds_layout` does not.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    landmarks : int, "auto" or None
        Measure paths from this many nodes only, and place the rest by triangulation. ``None`` is
        exact; it stores n² values and accepts components of up to 30,000 nodes. ``"auto"`` is exact
        up to 2,000 nodes, and above that uses 200 landmarks, or 10 for each axis if that is more.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the units of the lengths.
    center : array-like, optional
        The center of the layout.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        A dict from node to position. ``report.eigenvalues`` holds the sum of squares along each
        axis. Path lengths need not be Euclidean; an axis whose eigenvalue is negative is left at
        zero.

    References
    ----------
    Tenenbaum, de Silva and Langford, "A Global Geometric Framework for Nonlinear Dimensionality
    Reduction", Science 2000.

    Examples
    --------
    >>> pos = ne.isomap_layout(nx.path_graph(5), dim=1, scale=None)
    >>> print(abs(pos[0] - pos[4]).round(6))
    [4.]
    """
    if isinstance(landmarks, str):
        validate_choice(landmarks, "landmarks", ["auto"])
    elif landmarks is not None:
        validate_count(landmarks, "landmarks", minimum=validate_count(dim, "dim") + 1)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(
        read_lengths(G, length), _create_method(IsomapOptions(landmarks)), layout_options
    )


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that triangulates new nodes from path lengths to existing landmarks."""
    options = IsomapOptions(**extension.options)
    if options.landmarks is None and len(extension.pos) <= MAX_AUTO_EXACT_NODES:
        options = IsomapOptions("auto")  # also exact at this size, and has no size limit
    return read_lengths(extension.G, extension.length), make_guided_extension(
        _create_method(options),
        lambda component, initial_positions: place_by_triangulation(
            component.edges, initial_positions, component.rng
        ),
    )


def _create_method(options: IsomapOptions) -> Method:
    def solve_component(component: Component) -> Solution:
        n = component.edges.n
        landmarks = options.landmarks
        if isinstance(landmarks, str):
            landmark_count = (
                n
                if n <= MAX_AUTO_EXACT_NODES
                else min(max(_DEFAULT_LANDMARK_COUNT, 10 * component.dim), n)
            )
        else:
            landmark_count = min(int(landmarks or n), n)
        check_size_limit(
            MAX_DISTANCE_COUNT // landmark_count
            if landmark_count < n
            else int(MAX_DISTANCE_COUNT**0.5),
            n,
            operation=f"isomap_layout with landmarks={landmarks!r}",
            alternative='Use fewer landmarks, such as landmarks="auto" or landmarks=50.',
        )
        if landmark_count == n:
            eigenpairs = compute_classical_mds(
                compute_all_path_lengths(component.edges), component.dim, component.rng
            )
        else:
            eigenpairs = Landmarks.sample_from_graph(
                component.edges, landmark_count, component.rng
            ).compute_mds(component.dim, component.rng)
        resolved_options = serialize_options(
            IsomapOptions(landmark_count if landmark_count < n else None)
        )
        report = replace(
            eigenpairs.to_report(), approximate=landmark_count < n, options=resolved_options
        )
        return Solution(eigenpairs.vectors, report)

    return Method("isomap", solve_component, preserves_lengths=True, options=options)
