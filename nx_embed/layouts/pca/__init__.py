"""Principal component analysis."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from nx_embed.arrays import Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.extension import make_projection_extension
from nx_embed.driver.method import serialize_options
from nx_embed.inputs.arguments import check_size_limit, validate_choice, validate_positive
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.inputs.keyed_vectors import read_keyed_vectors
from nx_embed.layouts.pca import kernel_functions
from nx_embed.layouts.pca.out_of_sample import PcaOptions, project_rows
from nx_embed.linalg.classical_mds import compute_principal_coordinates
from nx_embed.linalg.projections import compute_principal_components, shift_near_origin
from nx_embed.result import Layout

_MAX_KERNEL_ROWS = 30_000


def pca_layout(
    G: GraphLike | None = None,
    *,
    vectors: Any,
    kernel: str | kernel_functions.Kernel | None = None,
    gamma: float | None = None,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Project vectors on the axes along which they vary most.

    Parameters
    ----------
    G : NetworkX graph, adjacency matrix or None
        Supplies only the keys. With ``None`` they are the vectors' labels, or row numbers.
    vectors : array, sparse matrix, DataFrame or dict
        A row for each node. Columns are centered but not rescaled, so give them comparable units.
        Rows with the same projection get the same position.
    kernel : {"linear", "cosine", "rbf", "poly"} or callable, optional
        The inner product to use. ``"rbf"`` is exp(−γ |x − y|²) and ``"poly"`` is (γ x·y + 1)³. A
        callable takes two matrices of rows and returns their inner product matrix. These three
        store n² values, and accept up to 30,000 rows.
    gamma : float, optional
        The γ above. By default it is 1 over the rows' total variance (``"rbf"``) or mean squared
        length (``"poly"``). On standardized columns that is scikit-learn's 1 / columns.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the projections themselves.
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
        axis.

    References
    ----------
    Schölkopf, Smola and Müller, "Nonlinear Component Analysis as a Kernel Eigenvalue Problem",
    Neural Computation 1998.

    Examples
    --------
    >>> pos = ne.pca_layout(vectors={"a": (0, 0), "b": (3, 4)}, dim=1, scale=None)
    >>> print(pos["a"].round(6), pos["b"].round(6))
    [2.5] [-2.5]
    """
    kernel_name = "callable" if callable(kernel) else "linear" if kernel is None else kernel
    if not callable(kernel):
        validate_choice(kernel_name, "kernel", ("linear", "cosine", "rbf", "poly"))
    if gamma is not None and kernel_name not in ("rbf", "poly"):
        raise ValueError('gamma applies only to kernel="rbf" and kernel="poly"')
    gamma = None if gamma is None else validate_positive(gamma, "gamma")
    graph, rows = read_keyed_vectors(G, vectors)

    def solve_component(component: Component) -> Solution:
        resolved_gamma = gamma
        if kernel_name in ("linear", "cosine"):
            scaled_rows = kernel_functions.normalize_rows(rows) if kernel_name == "cosine" else rows
            eigenpairs = compute_principal_components(scaled_rows, component.dim, component.rng)
        else:
            job = "pca_layout with a kernel"
            alternative = "Use kernel=None, or eigenmap_layout."
            check_size_limit(
                _MAX_KERNEL_ROWS,
                component.edges.n,
                operation=job,
                alternative=alternative,
                unit="rows",
            )
            shifted_rows = shift_near_origin(rows) if kernel_name == "rbf" else rows
            resolved_gamma = (
                None
                if callable(kernel)
                else gamma or kernel_functions.compute_default_gamma(kernel_name, shifted_rows)
            )
            kernel_function = (
                kernel
                if callable(kernel)
                else kernel_functions.create_kernel(kernel_name, resolved_gamma or 1.0)
            )
            matrix = kernel_functions.compute_kernel_matrix(kernel_function, shifted_rows)
            eigenpairs = compute_principal_coordinates(matrix, component.dim, component.rng)
        report = replace(
            eigenpairs.to_report(),
            options=serialize_options(PcaOptions(kernel_name, resolved_gamma)),
        )
        return Solution(eigenpairs.vectors, report, max_displacement=0.0)

    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    method = Method(
        "pca", solve_component, splits_components=False, options=PcaOptions(kernel_name, gamma)
    )
    return run_layout(graph, method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that projects new rows on the existing principal axes."""
    return make_projection_extension(
        "pca", extension, partial(project_rows, PcaOptions(**extension.options), extension.kernel)
    )
