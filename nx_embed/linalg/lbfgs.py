"""Limited-memory BFGS.

SciPy's L-BFGS accepts no preconditioner, and its overhead exceeds the cost of these objectives.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.progress import track_progress

_HISTORY_SIZE = 6
ObjectiveFunction = Callable[[Floats], tuple[float, Floats]]


class Minimum(NamedTuple):
    axes: Floats
    value: float
    iterations: int = 0
    converged: bool = True


def minimize_sum_of_squares(
    evaluate: ObjectiveFunction,
    preconditioner: Callable[[Floats], Floats],
    axes: Floats,
    *,
    target_value: float,
    tolerance: float,
    max_iterations: int,
) -> Minimum:
    """Minimize until the value reaches `target_value` or stops decreasing.

    It has stopped decreasing when five steps reduce it by less than the relative `tolerance`.
    `evaluate` returns the value and half the gradient; `preconditioner` approximately inverts half
    the Hessian.
    """

    def evaluate_half(flat_axes: Floats) -> tuple[float, Floats]:
        value, gradient = evaluate(flat_axes.reshape(axes.shape))
        return value / 2, gradient.ravel()

    def apply_preconditioner(direction: Floats, _: Floats | None, __: float) -> None:
        direction[:] = preconditioner(direction.reshape(axes.shape).astype(np.float64)).ravel()

    recent_values = deque([np.inf], maxlen=6)
    iterates = track_progress(
        _generate_iterates(evaluate_half, apply_preconditioner, axes.ravel()), "refining"
    )
    for iteration, (point, half_value, _) in enumerate(iterates):
        best = Minimum(point.reshape(axes.shape), 2 * half_value, iteration)
        recent_values.append(best.value)
        if best.value <= target_value or recent_values[0] - best.value <= tolerance * best.value:
            break
        if iteration == max_iterations:
            return best._replace(converged=False)
    return best


def minimize_objective(
    evaluate: ObjectiveFunction,
    initial_point: Floats,
    hessian_diagonal: Floats,
    max_iterations: int,
    tolerance: float = 0.0,
) -> tuple[Floats, int]:
    """Minimize `evaluate`, which returns a value and gradient. Return the point and iteration
    count.

    `hessian_diagonal` is an estimate, up to a constant factor. The iteration stops once
    ``sum(gradient**2 / hessian_diagonal) <= tolerance``.
    """
    inverse_diagonal = (1 / hessian_diagonal).astype(np.float32)
    scale = 1.0

    def apply_preconditioner(
        direction: Floats, gradient_change: Floats | None, product: float
    ) -> None:
        nonlocal scale
        if gradient_change is not None:
            scale = product / (
                _compute_weighted_square_norm(gradient_change, inverse_diagonal) or product
            )
        elif product < 0:  # the last step failed the curvature condition
            scale *= 2
        _scale_vector(direction, scale, inverse_diagonal)

    point = initial_point
    iteration_count = 0
    for iteration_count, (point, _, gradient) in enumerate(  # noqa: B007
        islice(
            _generate_iterates(evaluate, apply_preconditioner, initial_point), max_iterations + 1
        )
    ):
        if _compute_weighted_square_norm(gradient, inverse_diagonal) <= tolerance:
            break
    return point, iteration_count


def _generate_iterates(
    evaluate: ObjectiveFunction,
    precondition: Callable[[Floats, Floats | None, float], None],
    point: Floats,
) -> Iterator[tuple[Floats, float, Floats]]:
    """Yield each iterate with its value and gradient, until the line search fails.

    `precondition` modifies a direction in place. It also receives the last gradient change (None if
    the history is empty) and the dot product of that change with the last step.
    """
    # The history affects only the direction, so float32 suffices and halves the memory traffic.
    steps, gradient_changes = np.zeros((2, _HISTORY_SIZE, len(point)), dtype=np.float32)
    products, alphas = np.zeros((2, _HISTORY_SIZE))
    direction = np.empty(len(point), dtype=np.float32)
    pair_count = 0
    product = 0.0
    value, gradient = evaluate(point)
    yield point, value, gradient
    while True:
        _run_backward_loop(
            steps, gradient_changes, products, pair_count, gradient, alphas, direction
        )
        precondition(
            direction,
            gradient_changes[(pair_count - 1) % _HISTORY_SIZE] if pair_count else None,
            product,
        )
        slope = _run_forward_loop(
            steps, gradient_changes, products, pair_count, gradient, alphas, direction
        )
        for _ in range(20 if slope < 0 else 0):
            new_point = point + direction
            new_value, new_gradient = evaluate(new_point)
            if new_value < value + 1e-4 * slope:
                break
            # Backtrack to the minimum of the interpolating quadratic.
            shrink_factor = min(max(0.1, -0.5 * slope / (new_value - value - slope)), 0.5)
            direction *= shrink_factor
            slope *= shrink_factor
        else:
            if not pair_count:
                return
            pair_count = 0
            product = 0.0
            continue
        slot = pair_count % _HISTORY_SIZE
        product = _store_correction_pair(
            direction, gradient, new_gradient, steps[slot], gradient_changes[slot]
        )
        if product > -1e-10 * slope:
            products[slot], pair_count = product, pair_count + 1
        else:
            pair_count = 0
            product = -1.0
        point = new_point
        value = new_value
        gradient = new_gradient
        yield point, value, gradient


def compute_dot_product(left: Floats, right: Floats) -> float:
    """Return the inner product without BLAS, whose threads stall when the cores are busy."""
    return float(np.einsum("i,i", left.ravel(), right.ravel()))


@fast_kernel
def _store_correction_pair(
    direction: Floats,
    old_gradient: Floats,
    new_gradient: Floats,
    stored_step: Floats,
    gradient_change: Floats,
) -> float:
    product = 0.0
    for i in range(len(direction)):
        stored_step[i], gradient_change[i] = direction[i], new_gradient[i] - old_gradient[i]
        product += (new_gradient[i] - old_gradient[i]) * direction[i]
    return product


@fast_kernel
def _run_backward_loop(
    steps: Floats,
    gradient_changes: Floats,
    products: Floats,
    pair_count: int,
    gradient: Floats,
    alphas: Floats,
    out: Floats,
) -> None:
    """The first half of the two-loop recursion."""
    for i in range(len(out)):
        out[i] = -gradient[i]
    for step in range(pair_count - 1, max(pair_count - _HISTORY_SIZE, 0) - 1, -1):
        slot = step % _HISTORY_SIZE
        alphas[slot] = _compute_dot_float32(steps[slot], out) / products[slot]
        _add_scaled(out, -alphas[slot], gradient_changes[slot])


@fast_kernel
def _run_forward_loop(
    steps: Floats,
    gradient_changes: Floats,
    products: Floats,
    pair_count: int,
    gradient: Floats,
    alphas: Floats,
    out: Floats,
) -> float:
    """The second half of the two-loop recursion. Return the directional derivative along `out`."""
    for step in range(max(pair_count - _HISTORY_SIZE, 0), pair_count):
        slot = step % _HISTORY_SIZE
        _add_scaled(
            out,
            alphas[slot] - _compute_dot_float32(gradient_changes[slot], out) / products[slot],
            steps[slot],
        )
    slope = 0.0
    for i in range(len(out)):
        slope += gradient[i] * out[i]
    return slope


@fast_kernel
def _compute_weighted_square_norm(vector: Floats, weights: Floats) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += vector[i] * vector[i] * weights[i]
    return total


@fast_kernel
def _scale_vector(vector: Floats, scale: float, weights: Floats) -> None:
    for i in range(len(vector)):
        vector[i] *= np.float32(scale) * weights[i]


@fast_kernel
def _compute_dot_float32(left: Floats, right: Floats) -> float:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return float(total)


@fast_kernel
def _add_scaled(target: Floats, coefficient: float, source: Floats) -> None:
    factor = np.float32(coefficient)
    for i in range(len(target)):
        target[i] += factor * source[i]
