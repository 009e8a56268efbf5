"""Spectral embedding."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.denoise import denoise_eigenvectors
from nx_embed.driver.extension import make_guided_extension
from nx_embed.driver.method import serialize_options
from nx_embed.driver.out_of_sample import place_by_nystrom
from nx_embed.inputs.arguments import validate_choice
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_pattern, read_weights
from nx_embed.layouts.spectral import spread
from nx_embed.linalg.eigen import (
    Eigenpairs,
    compute_adjacency_eigenpairs,
    compute_laplacian_eigenpairs,
    compute_top_eigenpairs,
)
from nx_embed.result import Layout


class SpectralOptions(NamedTuple):
    matrix: str = "normalized"  # a report resolves "auto" to "normalized" or "spread"


def spectral_layout(
    G: GraphLike,
    *,
    matrix: Literal["auto", "normalized", "laplacian", "adjacency"] = "auto",
    weight: Hashable | None = "weight",
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Place nodes by eigenvectors, so that strongly connected nodes are close together.

    The axes are the graph's smoothest modes, which unfold meshes and separate weakly connected
    clusters. It is fast, and shows the coarse structure; `spe_layout` shows more detail.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    matrix : {"auto", "normalized", "laplacian", "adjacency"}
        With A the weights, D their row sums and L = D − A, ``"normalized"`` takes the lowest
        solutions of L f = λ D f after the constant one. On a social network those often collapse
        most nodes to one point. ``"auto"`` is the same, but spreads out such a layout by using
        further eigenvectors, if `dim` is at most 3 and `scale` is a number. ``"laplacian"``
        solves L f = λ f, as ``nx.spectral_layout`` does. ``"adjacency"`` takes the highest
        eigenvectors of A with its row and column means removed.
    weight : hashable or None
        The edge attribute that holds weights: larger is closer. ``None`` counts each edge as 1.
        A negative weight keeps two nodes apart; D then sums the weights' absolute values.
    dim : int
        The number of axes.
    scale : float or None
        The largest coordinate, measured from `center`. ``None`` gives the eigenvectors themselves,
        with fᵀf = 1, or fᵀDf = 1 for ``"auto"`` and ``"normalized"``.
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
        A dict from node to position. For the largest component, ``report.eigenvalues`` has one
        value for each axis (the lowest ones, if it was spread), and
        ``dict(report.options)["matrix"]`` says what was used: a named matrix, or ``"spread"``.

    References
    ----------
    Koren, "Drawing graphs by eigenvectors: theory and practice", Computers & Mathematics with
    Applications 2005.

    Examples
    --------
    >>> pos = ne.spectral_layout(nx.cycle_graph(6), matrix="laplacian")
    >>> np.round(pos.report.eigenvalues, 6)
    array([1., 1.])
    """
    validate_choice(matrix, "matrix", ("auto", "normalized", "laplacian", "adjacency"))
    options = SpectralOptions("normalized" if matrix == "auto" and scale is None else matrix)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    method = _create_method(options, scaled=scale is not None)
    return run_layout(read_weights(G, weight, signed=True), method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by the Nyström extension.

    On a signed graph, their positions are taken from a new layout instead.
    """
    options = SpectralOptions(**extension.options)

    def interpolate_positions(component: Component, initial_positions: Floats) -> Floats:
        if _is_signed(component.edges):
            return initial_positions
        return place_by_nystrom(component.edges, initial_positions, options.matrix)

    attribute = extension.report.attribute
    weight = attribute if attribute is None or isinstance(extension.G, nx.Graph) else "weight"
    graph = (
        read_pattern(extension.G)
        if attribute is None
        else read_weights(extension.G, weight, signed=True)
    )
    return graph, make_guided_extension(_create_method(options), interpolate_positions)


def _create_method(options: SpectralOptions, *, scaled: bool = True) -> Method:
    def solve_component(component: Component) -> Solution:
        if options.matrix in ("auto", "spread"):
            return _compute_auto_layout(component)
        eigenpairs = _compute_eigenpairs(component, options.matrix)
        return (
            _create_denoised_solution(component, eigenpairs)
            if scaled
            else Solution(eigenpairs.vectors, eigenpairs.to_report())
        )

    reported_options = SpectralOptions("normalized") if options.matrix == "auto" else options
    return Method("spectral", solve_component, options=reported_options)


def _create_denoised_solution(component: Component, eigenpairs: Eigenpairs) -> Solution:
    return Solution(denoise_eigenvectors(component.edges, eigenpairs), eigenpairs.to_report())


def _is_signed(edges: Edges) -> bool:
    return bool(edges.values.min() < 0)


def _compute_eigenpairs(component: Component, matrix: str) -> Eigenpairs:
    edges = component.edges
    axis_count = min(component.dim, component.edges.n - 1)
    if matrix != "adjacency":
        return compute_laplacian_eigenpairs(
            edges, axis_count, component.rng, normalized=matrix == "normalized"
        )
    if not _is_signed(edges):
        return compute_adjacency_eigenpairs(edges, axis_count, component.rng)
    max_weight = np.abs(edges.values).max()
    eigenpairs = compute_top_eigenpairs(
        edges.to_sparse() / max_weight, axis_count, component.rng, centered=True
    )
    return eigenpairs._replace(values=eigenpairs.values * max_weight)


def _compute_auto_layout(component: Component) -> Solution:
    """Return the normalized embedding, or the spread one if that reduces a collapse."""
    edges = component.edges
    signed = _is_signed(component.edges)
    eigenpairs = (
        _select_signed_eigenpairs(component)
        if signed
        else _compute_eigenpairs(component, "normalized")
    )
    if component.dim > 3 or not spread.is_collapsed(eigenpairs.vectors):
        return _create_denoised_solution(component, eigenpairs)
    points = eigenpairs.vectors
    converged = eigenpairs.converged
    if component.dim > 1:  # a single axis keeps the order of the Fiedler vector
        modes = compute_laplacian_eigenpairs(
            edges, spread.MODE_COUNT, component.rng, normalized=True, tolerance=spread.TOLERANCE
        )
        points = spread.project_normalized_rows(edges, modes, component.dim)
        converged = converged and modes.converged
    points = spread.blend_with_ranks(points)
    # The overlap is due to twins, which the driver separates.
    if spread.compute_max_overlap(points) > 0.75 * spread.compute_max_overlap(eigenpairs.vectors):
        return _create_denoised_solution(component, eigenpairs)
    options = serialize_options(SpectralOptions("spread"))
    return Solution(points, replace(eigenpairs.to_report(), options=options, converged=converged))


def _select_signed_eigenpairs(component: Component) -> Eigenpairs:
    """Return the signed Laplacian's eigenpairs with the lowest ratio of eigenvalue to variance.

    With few negative edges the lowest eigenvector is nearly constant, and would collapse one axis.
    """
    axis_count = min(component.dim, component.edges.n - 1)
    eigenpairs = compute_laplacian_eigenpairs(
        component.edges, axis_count + 1, component.rng, normalized=True
    )
    weighted_degrees = component.edges.with_values(np.abs(component.edges.values)).weighted_degrees
    centered = eigenpairs.vectors - np.average(eigenpairs.vectors, axis=0, weights=weighted_degrees)
    variances = np.maximum(weighted_degrees @ centered**2, 1e-24)
    selected = np.sort(
        np.argsort((eigenpairs.values + 1e-12) / variances, kind="stable")[:axis_count]
    )
    vectors = centered[:, selected] / np.sqrt(variances[selected])
    return eigenpairs._replace(values=eigenpairs.values[selected], vectors=vectors)
