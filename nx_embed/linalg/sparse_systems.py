"""Sparse linear systems: direct factorization where affordable, and iterative otherwise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg, splu

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky
from nx_embed.linalg.panels import apply_to_panels, multiply_laplacian
from nx_embed.runtime.interruptible import run_interruptibly

MAX_DIRECT_CUT_SIZE = 3000  # nodes in a cut up to which factorization takes only seconds


@contextmanager
def factorize_matrix(matrix: Any, *, dominant: bool = False) -> Iterator[Callable[..., Floats]]:
    """Yield ``solve(columns, trans="N")`` for a `matrix` with large diagonal entries.

    A `dominant` diagonal needs no pivoting, which would only increase fill-in.
    """
    factorize = partial(
        splu,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0 if dominant else 0.001,
        options={"SymmetricMode": True},
    )
    with run_interruptibly(factorize, matrix.tocsc()) as get_factors:
        yield lambda *arguments: get_factors().solve(*arguments)


def solve_laplacian_cg(edges: Edges, preconditioner: ApproximateCholesky, rows: Floats) -> Floats:
    """Solve L x = row to about one digit, by conjugate gradients on all the rows at once."""

    def make_flat_operator(operation: Callable[[Floats, Floats], Floats]) -> LinearOperator:
        def apply_operation(vector: Floats) -> Floats:
            return operation(vector.reshape(rows.shape), np.ones(1)).ravel()

        return LinearOperator((rows.size, rows.size), apply_operation, dtype=np.float64)

    laplacian = make_flat_operator(
        partial(apply_to_panels, partial(multiply_laplacian, edges, np.zeros(edges.n)))
    )
    norms = np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
    solution = cg(
        laplacian,
        (rows / norms).ravel(),
        M=make_flat_operator(preconditioner),
        rtol=0.1,
        maxiter=30,
    )[0]
    return solution.reshape(rows.shape) * norms
