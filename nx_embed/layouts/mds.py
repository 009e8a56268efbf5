"""Classical multidimensional scaling."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from nx_embed.arrays import Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.out_of_sample import predict_affine
from nx_embed.inputs.distances import read_complete_distances
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.linalg.classical_mds import compute_classical_mds, triangulate_points
from nx_embed.result import Layout


def mds_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Recover points from a complete distance matrix, by classical scaling.

    If the distances are those of points in `dim` dimensions, those points are recovered up to a
    rigid motion. If they need more dimensions, the first `dim` principal axes are returned.

    Parameters
    ----------
    G : distance matrix or complete graph
        A zero in a dense matrix is a distance, so the two points coincide. A matrix with only one
        triangle filled in is mirrored. Where two directions differ otherwise, the shorter is used.
    length : hashable or None
        The edge attribute that holds distances. ``None`` makes them all 1.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the units of the distances.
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
        axis. A negative one shows that the distances are not Euclidean, and its axis is left at
        zero.

    Raises
    ------
    networkx.NetworkXError
        If some pair has no distance.

    References
    ----------
    Torgerson, "Multidimensional scaling: I. Theory and method", Psychometrika 1952.

    Examples
    --------
    >>> pos = ne.mds_layout([[0, 3, 4], [3, 0, 5], [4, 5, 0]], scale=None)
    >>> print(np.linalg.norm(pos[1] - pos[2]).round(6))
    5.0
    """
    graph, distances = read_complete_distances(G, length)

    def solve_component(component: Component) -> Solution:
        min_sampled_distance = float(distances[:32].min(where=distances[:32] > 0, initial=np.inf))
        eigenpairs = compute_classical_mds(distances, component.dim, component.rng)
        return Solution(
            eigenpairs.vectors, eigenpairs.to_report(), resolution=1e-3 * min_sampled_distance
        )

    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(
        graph,
        Method("mds", solve_component, preserves_lengths=True, splits_components=False),
        layout_options,
    )


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by Gower's interpolation formula."""
    graph, distances = read_complete_distances(extension.G, extension.length)

    def solve_component(component: Component) -> Solution:
        assert component.initial_positions is not None
        pinned_mask = component.pinned_mask
        anchors = component.initial_positions[component.pinned_mask]
        anchor_distances = distances[pinned_mask]
        anchor_distances /= anchor_distances.max() or 1.0
        estimated_points = triangulate_points(
            anchors,
            anchor_distances[:, pinned_mask],
            anchor_distances,
            np.full(len(anchor_distances), 1 / len(anchor_distances)),
        )
        return Solution(
            predict_affine(estimated_points[pinned_mask], anchors, estimated_points),
            max_displacement=0.0,
        )

    return graph, Method("mds", solve_component, splits_components=False)
