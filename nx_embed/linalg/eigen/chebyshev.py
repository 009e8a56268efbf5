"""A Chebyshev correction step, for well-connected graphs on which elimination is no faster."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.linalg.panels import apply_to_panels
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

_GRAIN_SIZE = 120_000  # minimum half-edges per thread
_MAX_DEGREE = 40
_MAX_LOG_GROWTH = 9.0  # natural logarithm of the error amplification
_Panels = tuple[Floats, Floats, Floats]


class ChebyshevInverse:
    """Solves (S − θ) x = r approximately, for S = diag(diagonal) − scaling·A·scaling.

    The eigenvalues of S are at most `spectral_bound`. Single precision is sufficient, since only
    the direction of the correction matters.
    """

    def __init__(
        self, edges: Edges, scaling: Floats, diagonal: Floats, spectral_bound: float
    ) -> None:
        indptr, indices, weights = edges.adjacency
        entries = weights * np.repeat(scaling, edges.degrees) * scaling[indices] / spectral_bound
        self._diagonal = (diagonal / spectral_bound).astype(np.float32)
        self._matrix = Adjacency(indptr, indices, entries.astype(np.float32))
        self._spectral_bound = spectral_bound
        self._grain_size = _GRAIN_SIZE * edges.n // len(indices)

    def __call__(self, residuals: Floats, values: Floats, theta: float) -> Floats:
        """Return corrections for `residuals`; `theta` is the lowest of their Ritz values."""
        # In units of the spectral bound: damp [lower_bound, 1], the rest of the spectrum.
        shift = theta / self._spectral_bound
        lower_bound = min(values[-1] / self._spectral_bound, 0.9)
        lower_bound = (
            max(lower_bound, shift + 0.3 / _MAX_DEGREE**2)
            if shift < 0.8
            else max(lower_bound, shift)
        )
        if lower_bound >= 1 or lower_bound <= shift:
            return residuals
        center = (1 + lower_bound) / 2 - shift
        radius = (1 - lower_bound) / 2
        # Rounding error along converged eigenvectors grows with the degree, so limit the degree.
        log_growth = np.arccosh((center + shift - values[0] / self._spectral_bound) / radius)
        degree = (
            int(min(2.0 / np.arccosh(center / radius), _MAX_LOG_GROWTH / log_growth, _MAX_DEGREE))
            + 2
        )

        def solve_panel(panel: Floats) -> Floats:
            rhs = (panel / np.abs(panel).max()).astype(np.float32)
            previous = np.zeros_like(rhs)
            current = rhs / np.float32(center)
            omega = 2.0
            for _ in range(degree):
                omega = 1 / (1 - omega * (radius / center) ** 2 / 4)
                factors = np.array([shift + center, omega / center, 1 - omega], np.float32)
                arrays = self._matrix, self._diagonal, factors, (rhs, current, previous)
                run_parallel(_apply_recurrence, len(rhs), *arrays, min_chunk_size=self._grain_size)
                previous, current = current, previous
            return current

        return apply_to_panels(solve_panel, residuals, np.ones(1))


@fast_kernel
def _apply_recurrence(
    begin: int, end: int, matrix: Adjacency, diagonal: Floats, factors: Floats, panels: _Panels
) -> None:
    """Apply one step of the three-term recurrence, overwriting `previous`."""
    indptr, indices, entries = matrix
    rhs, x, previous = panels
    center = factors[0]
    gain = factors[1]
    previous_weight = factors[2]
    for node in range(begin, end):
        diagonal_term = center - diagonal[node]
        a, b = rhs[node, 0] + diagonal_term * x[node, 0], rhs[node, 1] + diagonal_term * x[node, 1]
        c, d = rhs[node, 2] + diagonal_term * x[node, 2], rhs[node, 3] + diagonal_term * x[node, 3]
        for slot in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            neighbor = np.uint32(indices[slot])
            entry = entries[slot]
            a += entry * x[neighbor, 0]
            b += entry * x[neighbor, 1]
            c += entry * x[neighbor, 2]
            d += entry * x[neighbor, 3]
        previous[node, 0] = gain * a + previous_weight * previous[node, 0]
        previous[node, 1] = gain * b + previous_weight * previous[node, 1]
        previous[node, 2] = gain * c + previous_weight * previous[node, 2]
        previous[node, 3] = gain * d + previous_weight * previous[node, 3]
