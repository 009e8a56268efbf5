"""Laplacian eigenmaps."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.denoise import denoise_eigenvectors
from nx_embed.driver.extension import make_guided_extension
from nx_embed.driver.method import serialize_options
from nx_embed.driver.out_of_sample import place_by_nystrom
from nx_embed.inputs.arguments import validate_positive
from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.linalg.eigen import compute_laplacian_eigenpairs
from nx_embed.result import Layout

_DEFAULT_LENGTH_RATIO = 2.0  # bottleneck edge length / default bandwidth
_MAX_LENGTH_RATIO = 10.0  # length / bandwidth above which the weight (< 1e-21) is lost to rounding


class EigenmapOptions(NamedTuple):
    bandwidth: float | None = None


def eigenmap_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    bandwidth: float | None = None,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Convert lengths to weights with a heat kernel, and position nodes by Laplacian eigenvectors.

    An edge gets the weight exp(−length² / 2t²). Neighborhoods and clusters are preserved, but
    lengths and proportions are not.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` gives all edges the same weight.
    bandwidth : float, optional
        The length t. By default it is, for each component, the root mean square edge length, raised
        if necessary to half the longest edge of a minimum spanning tree, to keep it connected.
    dim : int
        The number of axes.
    scale : float or None
        The largest coordinate, measured from `center`. ``None`` gives the solutions of
        L f = λ D f themselves, with fᵀDf = 1, for L the Laplacian and D the weighted degrees.
    center : array-like, optional
        The center of the layout; by default the origin.
    seed : int, NumPy generator or None
        The same seed gives the same result.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions as well.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        ``dict(report.options)["bandwidth"]`` is the t of the largest component.

    References
    ----------
    Belkin and Niyogi, "Laplacian Eigenmaps for Dimensionality Reduction and Data Representation",
    Neural Computation 2003.

    Examples
    --------
    >>> radii = [np.linalg.norm(point) for point in ne.eigenmap_layout(nx.cycle_graph(9)).values()]
    >>> bool(np.allclose(radii, radii[0]))
    True
    """
    if bandwidth is not None:
        bandwidth = validate_positive(bandwidth, "bandwidth")
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    method = _create_method(
        EigenmapOptions(bandwidth), allow_increase=bandwidth is None, scaled=scale is not None
    )
    return run_layout(read_lengths(G, length), method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by the Nyström extension, with the same kernel."""
    options = EigenmapOptions(**extension.options)

    def interpolate_positions(component: Component, initial_positions: Floats) -> Floats:
        bandwidth = options.bandwidth or float(component.edges.values.max()) or 1.0
        return place_by_nystrom(
            _apply_heat_kernel(component.edges, bandwidth), initial_positions, "normalized"
        )

    return read_lengths(extension.G, extension.length), make_guided_extension(
        _create_method(options, allow_increase=True), interpolate_positions
    )


def _create_method(
    options: EigenmapOptions, *, allow_increase: bool, scaled: bool = True
) -> Method:
    """Create the method. A bandwidth that splits a component raises unless `allow_increase`."""

    def solve_component(component: Component) -> Solution:
        edges = component.edges
        contraction = contract_zero_edges(component.edges)
        if contraction.edges.n == 1:
            return Solution(np.zeros((edges.n, 1)))
        bandwidth = _select_bandwidth(contraction.edges, options.bandwidth, allow_increase)
        axis_count = min(component.dim, contraction.edges.n - 1)
        weighted_edges = _apply_heat_kernel(edges, bandwidth)
        eigenpairs = compute_laplacian_eigenpairs(
            weighted_edges, axis_count, component.rng, normalized=True
        )
        points = denoise_eigenvectors(weighted_edges, eigenpairs) if scaled else eigenpairs.vectors
        # Duplicate points may have different neighbors, but must get the same position.
        means = [np.bincount(contraction.labels, axis) / contraction.counts for axis in points.T]
        report = replace(
            eigenpairs.to_report(), options=serialize_options(EigenmapOptions(bandwidth))
        )
        return Solution(np.column_stack(means)[contraction.labels], report)

    return Method("eigenmap", solve_component, options=options)


def _apply_heat_kernel(edges: Edges, bandwidth: float) -> Edges:
    length_ratios = np.minimum(edges.values / bandwidth, 2 * _MAX_LENGTH_RATIO)
    return edges.with_values(np.exp(-(length_ratios**2) / 2))


def _select_bandwidth(
    edges: Edges, requested_bandwidth: float | None, allow_increase: bool
) -> float:
    max_length = float(edges.values.max())
    bandwidth = requested_bandwidth or max_length * float(
        np.sqrt(np.mean((edges.values / max_length) ** 2))
    )
    cutoff_length = bandwidth * (
        _DEFAULT_LENGTH_RATIO if requested_bandwidth is None else _MAX_LENGTH_RATIO
    )
    if max_length <= cutoff_length:
        return bandwidth
    # Short edges connect most nodes, so the spanning tree is needed only between their components.
    labels = edges.select_subset(edges.values <= cutoff_length).component_labels
    if not labels.any():
        return bandwidth
    quotient_edges = Edges.from_pairs(
        int(labels.max()) + 1, labels[edges.u], labels[edges.v], edges.values
    )
    bottleneck_length = float(minimum_spanning_tree(quotient_edges.to_sparse()).max())
    if not allow_increase:
        raise ValueError(
            f"bandwidth={requested_bandwidth:g} disconnects the graph at an edge of length "
            f"{bottleneck_length:g}. "
            f"Use at least {bottleneck_length / _MAX_LENGTH_RATIO:g}, or bandwidth=None."
        )
    return bottleneck_length / _DEFAULT_LENGTH_RATIO
