"""Eigenpairs of a graph's Laplacian and adjacency matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky, GroundedInverse, SignedInverse
from nx_embed.linalg.eigen.chebyshev import ChebyshevInverse
from nx_embed.linalg.eigen.davidson import (
    Correction,
    Corrector,
    make_inverse_corrector,
    run_davidson,
)
from nx_embed.linalg.eigen.pairs import (
    Eigenpairs,
    compute_dense_bottom_eigenpairs,
    normalize_signs,
    should_use_dense_solver,
)
from nx_embed.linalg.panels import apply_to_panels, multiply_laplacian
from nx_embed.paths import compute_hop_counts

TOLERANCE = 2e-5  # bounds an eigenvalue's relative error, which is usually nearer its square
_RESOLUTION = 1e-15  # rounding error of a product, relative to the spectral bound
_SHIFT = 1e-12  # relative to the spectral bound
_SIGNED_SHIFT = 5e-10  # also relative; a balanced signed graph has a zero eigenvalue
_LOW_MASS_THRESHOLD = 1e-6  # relative to the mean mass
_POWER_ITERATIONS = 30
_STIFFNESS_THRESHOLD = 1e-3  # relative eigenvalue below which the Chebyshev degree is too high


def compute_laplacian_eigenpairs(
    edges: Edges,
    count: int,
    rng: np.random.Generator,
    *,
    normalized: bool = False,
    tolerance: float = TOLERANCE,
) -> Eigenpairs:
    """Return the lowest nonconstant eigenpairs of L f = λ f, or if `normalized` of L f = λ D f.

    The graph must be connected. The vectors have fᵀf = 1, or fᵀDf = 1. At most n − 1 pairs are
    returned. With negative weights L is the signed Laplacian (Kunegis et al. 2010), in which D sums
    their magnitudes. No eigenvector is then constant, so none is excluded.
    """
    edges, weight_scale = _normalize_weights(edges)
    signed = edges.values.min() < 0
    weighted_degrees = (
        edges.with_values(np.abs(edges.values)).weighted_degrees
        if signed
        else edges.weighted_degrees
    )
    mass = weighted_degrees if normalized else np.ones(edges.n)
    spectral_bound = (
        2.0 if normalized else float((weighted_degrees[edges.u] + weighted_degrees[edges.v]).max())
    )
    if signed:
        shift = _SIGNED_SHIFT * spectral_bound
        problem = _Eigenproblem(
            edges,
            weighted_degrees - edges.weighted_degrees + shift * mass,
            mass,
            None,
            spectral_bound,
        )
        pairs = problem.compute_eigenpairs(count, rng, tolerance)
        pairs = pairs._replace(values=np.maximum(pairs.values - shift, 0.0))
    else:
        problem = _Eigenproblem(
            edges, np.zeros(edges.n), mass, np.sqrt(mass / mass.sum()), spectral_bound
        )
        pairs = problem.compute_eigenpairs(count, rng, tolerance)
    pairs = pairs._replace(vectors=normalize_signs(_interpolate_low_mass_nodes(edges, mass, pairs)))
    if normalized:
        return pairs._replace(vectors=pairs.vectors / np.sqrt(weight_scale))
    return pairs._replace(values=pairs.values * weight_scale)


def compute_adjacency_eigenpairs(
    edges: Edges,
    count: int,
    rng: np.random.Generator,
    *,
    centered: bool = True,
    tolerance: float = TOLERANCE,
) -> Eigenpairs:
    """Return the top eigenpairs of A or, if `centered`, of PAP orthogonal to the constant.

    The graph need not be connected.
    """
    edges, weight_scale = _normalize_weights(edges)
    # These are the lowest pairs of ρI − A, where ρ bounds the spectrum of A. Any positive g gives
    # such a bound (Collatz-Wielandt), and diag(g) (ρI − A) diag(g) is a Laplacian plus a diagonal.
    g, image = _estimate_perron_vector(
        edges, 0 if should_use_dense_solver(edges.n, count) else _POWER_ITERATIONS
    )
    radius = float((image / g).max()) * (1 + 1e-11)
    scaled = edges.with_values(edges.values * g[edges.u] * g[edges.v])
    excluded = np.full(edges.n, edges.n**-0.5) if centered else None
    problem = _Eigenproblem(scaled, g * (radius * g - image), g**2, excluded, 2 * radius, radius)
    pairs = problem.compute_eigenpairs(count, rng, tolerance)
    vectors = normalize_signs(pairs.vectors * g[:, None])
    return pairs._replace(values=(radius - pairs.values) * weight_scale, vectors=vectors)


def _interpolate_low_mass_nodes(edges: Edges, mass: Floats, pairs: Eigenpairs) -> Floats:
    """Return the eigenvectors of L f = λ D f, with low-mass nodes recomputed from their neighbors.

    The solver computes √mass·f, so on such a node f is mostly amplified rounding error.
    """
    low_mass_nodes = np.flatnonzero(mass < _LOW_MASS_THRESHOLD * mass.mean())
    if not len(low_mass_nodes):
        return pairs.vectors
    vectors = pairs.vectors.copy()
    node_mass = mass[low_mass_nodes, None]
    adjacency = edges.to_sparse()[low_mass_nodes]
    original = vectors[low_mass_nodes]
    unreliable = (node_mass * original**2 < _LOW_MASS_THRESHOLD) & (pairs.values < 0.9)
    vectors[low_mass_nodes] = np.where(unreliable, 0.0, original)
    for _ in range(5):  # low-mass nodes may be adjacent to each other
        interpolated = adjacency @ vectors / node_mass / (1 - np.minimum(pairs.values, 0.9))
        vectors[low_mass_nodes] = np.where(unreliable, interpolated, original)
    return vectors


def _estimate_perron_vector(edges: Edges, iteration_count: int) -> tuple[Floats, Floats]:
    """Return a positive approximation of the top eigenvector of A, and its product with A."""
    vector = np.ones(edges.n)
    image = edges.weighted_degrees
    matrix = edges.to_sparse()
    for _ in range(iteration_count):
        ratios = image / vector
        if ratios.max() - ratios.min() < 1e-12:
            break
        vector = vector + image / ratios.max()
        image = matrix @ vector
    return vector, image


def _normalize_weights(edges: Edges) -> tuple[Edges, float]:
    """Divide the weights by their largest magnitude, and also return that divisor."""
    weight_scale = float(np.abs(edges.values).max())
    return (
        edges if weight_scale == 1 else edges.with_values(edges.values / weight_scale)
    ), weight_scale


@dataclass
class _Eigenproblem:
    """(L + diag(extra_diagonal)) f = λ diag(mass) f, with eigenvalues in [0, spectral_bound].

    √mass·f is orthogonal to the unit vector `excluded`. The caller reports λ = `origin` as zero.
    """

    edges: Edges
    extra_diagonal: Floats
    mass: Floats
    excluded: Floats | None
    spectral_bound: float
    origin: float = 0.0
    solver: str = "chebyshev"

    def compute_eigenpairs(
        self, count: int, rng: np.random.Generator, tolerance: float
    ) -> Eigenpairs:
        n = self.edges.n
        scaling = self.mass**-0.5
        count = min(count, n - (self.excluded is not None))
        excluded = self.excluded
        pairs = None
        if should_use_dense_solver(n, count):
            matrix = (
                np.diag(self.edges.weighted_degrees + self.extra_diagonal) - self.edges.to_dense()
            )
            pairs = compute_dense_bottom_eigenpairs(
                matrix * scaling * scaling[:, None], count, excluded, rng
            )
            # A dense solver's error scales with the largest eigenvalue and can exceed a tiny one.
            if pairs.values[0] < 1e-10 * self.spectral_bound and n > 6 * (count + 4):
                pairs = None
        if pairs is None:
            product = partial(multiply_laplacian, self.edges, self.extra_diagonal)
            multiply = partial(apply_to_panels, product, scaling=scaling)
            pairs = run_davidson(
                multiply, self._make_corrector(rng, tolerance), n, count, excluded, rng
            )
            pairs = pairs._replace(solver=self.solver)
        vectors = pairs.vectors * scaling[:, None]
        if pairs.values[0] < 1e-8 * self.spectral_bound:  # sums of squares keep relative accuracy
            values = np.array([self._compute_quadratic_form(axis) for axis in vectors.T])
            pairs = pairs._replace(values=np.sort(values))
            vectors = vectors[:, np.argsort(values)]
        return pairs._replace(vectors=vectors)

    def _compute_quadratic_form(self, vector: Floats) -> float:
        squared_differences = (vector[self.edges.u] - vector[self.edges.v]) ** 2
        return float(
            (self.edges.values * squared_differences).sum()
            + (self.extra_diagonal * vector**2).sum()
        )

    def _make_corrector(self, rng: np.random.Generator, tolerance: float) -> Corrector:
        """Use a Chebyshev polynomial, or elimination once the requested eigenvalues are tiny."""
        if (
            not self.origin
            and self._estimate_lowest_eigenvalue() < 30 * _STIFFNESS_THRESHOLD * self.spectral_bound
        ):
            return self._make_elimination_corrector(rng, tolerance)
        diagonal = (self.edges.weighted_degrees + self.extra_diagonal) / self.mass
        polynomial = ChebyshevInverse(self.edges, self.mass**-0.5, diagonal, self.spectral_bound)
        elimination: Corrector | None = None

        def compute_correction(residuals: Floats, values: Floats) -> Correction:
            nonlocal elimination
            if (
                values[-1 if self.origin and self.excluded is None else 0]
                < _STIFFNESS_THRESHOLD * self.spectral_bound
            ):
                elimination = elimination or self._make_elimination_corrector(rng, tolerance)
                return elimination(residuals, values)
            magnitudes = np.maximum(
                np.minimum(values, np.abs(self.origin - values)), _STIFFNESS_THRESHOLD * self.origin
            )
            errors = np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
            tolerances = tolerance * magnitudes
            directions = np.zeros_like(residuals)
            if (unconverged := errors > tolerances).any():
                directions[unconverged] = polynomial(
                    residuals[unconverged], values, values[unconverged][0]
                )
            return Correction(directions, errors, tolerances)

        return compute_correction

    def _estimate_lowest_eigenvalue(self) -> float:
        """Return the Rayleigh quotient of BFS depths: an upper bound, small for meshes."""
        depth = compute_hop_counts(self.edges, int(self.edges.weighted_degrees.argmin())).astype(
            np.float64
        )
        depth -= np.average(depth, weights=self.mass)
        return self._compute_quadratic_form(depth) / float((self.mass * depth**2).sum())

    def _make_elimination_corrector(self, rng: np.random.Generator, tolerance: float) -> Corrector:
        """Return a corrector that uses an approximate inverse, shifted if an eigenvalue is tiny.

        Without the shift, amplified rounding error along that eigenvector would dominate the
        result.
        """
        self.solver = "elimination"

        @cache
        def get_corrector(shift: float) -> Corrector:
            inverse: Callable[..., Floats]
            if self.edges.values.min() < 0:
                inverse = SignedInverse(
                    self.edges, _SIGNED_SHIFT * self.spectral_bound * self.mass, rng
                )
            elif self.origin or shift:
                inverse = GroundedInverse(self.edges, self.extra_diagonal + shift * self.mass, rng)
            else:
                inverse = ApproximateCholesky(self.edges, rng)
            noise_floor = max(1e-14 * self.origin, _RESOLUTION * self.spectral_bound)
            return make_inverse_corrector(
                partial(inverse, scaling=np.sqrt(self.mass)), tolerance, noise_floor
            )

        def compute_correction(residuals: Floats, values: Floats) -> Correction:
            shift = _SHIFT * self.spectral_bound
            return get_corrector(shift if values[0] < shift / 10 else 0.0)(residuals, values)

        return compute_correction
