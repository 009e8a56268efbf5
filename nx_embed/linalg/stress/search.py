"""The search for a low stress minimum, with or without initial positions."""

from dataclasses import dataclass, replace

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.linalg.classical_mds import Landmarks
from nx_embed.linalg.lbfgs import Minimum
from nx_embed.linalg.procrustes import SimilarityTransform, align_rigidly, compute_nearest_rotations
from nx_embed.linalg.stress.descent import (
    EXACT_STRESS_RATIO,
    NEARLY_EXACT_STRESS_RATIO,
    anneal_positions,
    refine_positions,
)
from nx_embed.linalg.stress.terms import Stress
from nx_embed.runtime.threads import run_parallel

_EPOCHS = 30
_EPOCH_FRACTIONS = np.linspace(0, 1, _EPOCHS)
_INITIAL_RATES = (0.1, 0.5, 1.0)  # fraction of a typical pair's error that the first steps remove
_WARM_START_RATE = 0.05


@dataclass(frozen=True)
class StressSearch:
    """With `decays_weights`, weights decrease with layout distance, over a shrinking radius."""

    stress: Stress
    landmarks: Landmarks
    decays_weights: bool
    rng: np.random.Generator

    @property
    def _uses_refinement(self) -> bool:
        """False if decaying weights change the objective, or refinement would overfit a sample."""
        return not (self.decays_weights or self.stress.sampled)

    @property
    def _restart_count(self) -> int:
        stress = self.stress
        n = self.stress.edges.n
        if self.decays_weights or (stress.rows and stress.power == 0 and n > 500):
            return 1  # with equal weights a large problem has few local minima
        if stress.rows:  # restarts after the third gain only 0.1%, so they must be very cheap
            restart_budget = min(4_000_000 // stress.term_count, max(15_000 // n**2, 3))
        else:
            restart_budget = 400_000 // stress.term_count
        return max(min(restart_budget, 12, n // 2), 1)

    def solve_cold_start(self, classical_axes: Floats) -> Minimum:
        """Return the best of several annealing runs (one if they are expensive), refined."""
        stress = self.stress
        fixed_mask = np.zeros(classical_axes.shape, dtype=bool)
        # weights are irrelevant if an exact fit exists
        if self.decays_weights and stress.rows is None:
            classical_axes = refine_positions(
                stress, self._add_jitter(classical_axes, fixed_mask), fixed_mask, self.rng, 1e-4
            ).axes
        if (
            value := stress.compute_value(classical_axes)
        ) <= EXACT_STRESS_RATIO * stress.collapsed_value:
            return Minimum(classical_axes, value)
        best = self._finalize_minimum(
            self._anneal_with_restarts(classical_axes, fixed_mask), fixed_mask
        )
        # jitter distorts a thin strip
        if value < min(best.value, NEARLY_EXACT_STRESS_RATIO * stress.collapsed_value):
            best = self._finalize_minimum(classical_axes, fixed_mask)
        # Annealing can fold a sparse mesh, or distort a nearly correct initialization.
        if self._uses_refinement and (stress.rows is None or value < 2 * best.value):
            return min(
                best,
                self._finalize_minimum(self._add_jitter(classical_axes, fixed_mask), fixed_mask),
                key=lambda m: m.value,
            )
        return best

    def solve_warm_start(
        self, known_axes: Floats, fixed_mask: Bools, classical_axes: Floats
    ) -> Minimum:
        """Find the minimum near `known_axes` (NaN where unknown; pins are in length units)."""
        stress = self.stress
        known_mask = ~np.isnan(known_axes)
        if known_mask.all() and np.ptp(known_axes, axis=1).any():
            relative_scale = float(
                np.ptp(known_axes, axis=1).max() / self.landmarks.distances.max()
            )
            axes = known_axes * (
                stress.compute_optimal_scale(known_axes / relative_scale) / relative_scale
            )
            # scale about the pinned coordinates
            axes += _compute_masked_means(known_axes - axes, fixed_mask)
        else:
            axes = _align_to_known(
                self.solve_cold_start(classical_axes).axes, known_axes, fixed_mask
            )
        axes = np.where(fixed_mask, known_axes, axes)
        if (known_mask.any(axis=0) != known_mask.all(axis=0)).any():
            # Nodes with only some coordinates known may have to swap order, which local descent
            # cannot do.
            candidates = (
                self._add_jitter(axes, fixed_mask),
                self._anneal_with_restarts(axes, fixed_mask),
            )
            return min(
                (self._finalize_minimum(candidate, fixed_mask) for candidate in candidates),
                key=lambda minimum: minimum.value,
            )
        if not self._uses_refinement:
            annealed = self._run_annealing(axes, fixed_mask, _WARM_START_RATE)
            return self._finalize_minimum(
                annealed
                if fixed_mask.any()
                else align_rigidly(annealed.T, axes.T, ~fixed_mask[0]).T,
                fixed_mask,
            )
        if stress.compute_value(axes) > EXACT_STRESS_RATIO * stress.collapsed_value:
            axes = self._add_jitter(axes, fixed_mask)
        best = self._finalize_minimum(axes, fixed_mask)
        if not known_mask.all():
            reannealed = self._finalize_minimum(
                self._run_annealing(axes, known_mask, _INITIAL_RATES[1]), fixed_mask
            )
            best = reannealed if reannealed.value < 0.99 * best.value else best
        return best

    def _anneal_with_restarts(self, axes: Floats, fixed_mask: Bools) -> Floats:
        stress = self.stress
        restart_count = self._restart_count
        initial_rates = _INITIAL_RATES[1:] if stress.sampled or not stress.power else _INITIAL_RATES
        results = [axes] * restart_count
        rngs = self.rng.spawn(restart_count)

        def run_restarts(begin: int, end: int) -> None:
            for i in range(begin, end):
                results[i] = replace(self, rng=rngs[i])._run_annealing(
                    axes, fixed_mask, initial_rates[i % len(initial_rates)]
                )

        run_parallel(
            run_restarts,
            restart_count,
            min_chunk_size=1 if stress.rows and stress.edges.n > 60 else restart_count,
        )
        return min(results, key=stress.compute_value)

    def _run_annealing(self, axes: Floats, fixed_mask: Bools, initial_rate: float) -> Floats:
        stress = self.stress
        distances = self.landmarks.distances
        mean_distance = float(distances.mean())
        weight_decays = np.zeros(_EPOCHS)
        if self.decays_weights:
            final_radius = float(
                np.quantile(distances[distances > 0], min(20 / stress.edges.n, 0.5))
            )
            weight_decays = np.geomspace(2 * mean_distance, final_radius, 2 * _EPOCHS) ** -2.0
            return anneal_positions(
                stress,
                axes,
                fixed_mask,
                self.rng,
                np.geomspace(0.5, 0.01, len(weight_decays)),
                weight_decays,
            )
        if stress.rows is None:
            max_rate = initial_rate
            min_rate = 0.02
        else:
            # A source's weight is multiplied by its mass, and each row updates a node once.
            max_rate = initial_rate * mean_distance**stress.power / float(stress.rows.masses.mean())
            total_weight = float(stress.rows.masses.sum()) / mean_distance**stress.power
            min_rate = min(
                0.5 / total_weight if stress.sampled else min(0.02, 2 / total_weight), max_rate / 20
            )
        return anneal_positions(
            stress,
            axes,
            fixed_mask,
            self.rng,
            max_rate * (min_rate / max_rate) ** _EPOCH_FRACTIONS,
            weight_decays,
        )

    def _add_jitter(self, axes: Floats, fixed_mask: Bools) -> Floats:
        """Add noise, since gradient descent cannot separate coincident or collinear points."""
        return axes + self.rng.normal(0, 1e-3, axes.shape) * ~fixed_mask

    def _finalize_minimum(self, axes: Floats, fixed_mask: Bools) -> Minimum:
        if not self._uses_refinement:
            return Minimum(
                axes, self.stress.compute_value(axes), _EPOCHS * (1 + self.decays_weights)
            )
        # Non-uniform lengths and missing pairs make the problem ill-conditioned, so steps gain
        # little.
        stress = self.stress
        well_conditioned = stress.rows is not None and stress.edges.is_uniform
        tolerance = 1e-4 if stress.term_count >= 20_000 else 3e-5 if well_conditioned else 1e-8
        return refine_positions(stress, axes, fixed_mask, self.rng, tolerance)


def _align_to_known(axes: Floats, known_axes: Floats, fixed_mask: Bools) -> Floats:
    """Return `known_axes`, with unknown coordinates filled from `axes` after aligning the two.

    The result has the scale of `axes`, and is translated onto the coordinates in `fixed_mask`.
    """
    known_mask = ~np.isnan(known_axes)
    if (known_mask == known_mask[0]).all():
        transform = SimilarityTransform.from_point_sets(
            axes.T[known_mask[0]], known_axes.T[known_mask[0]]
        )
        axes = np.where(known_mask, known_axes, transform(axes.T).T) / transform.factor
    else:
        offsets = np.where(
            known_mask, known_axes - _compute_masked_means(known_axes, known_mask), 0.0
        )
        axes = compute_nearest_rotations(offsets @ axes.T) @ axes
    return axes + _compute_masked_means(known_axes - axes, fixed_mask)


def _compute_masked_means(axes: Floats, mask: Bools) -> Floats:
    """Return the mean of the entries in `mask` on each axis, or 0 if there are none."""
    return axes.sum(axis=1, where=mask, keepdims=True) / np.maximum(
        mask.sum(axis=1, keepdims=True), 1
    )
