"""The terms of a stress function: rows of distances from a node to all, and single pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.stress import sweeps
from nx_embed.linalg.stress.sweeps import DistanceRows
from nx_embed.runtime.threads import run_parallel

_TERMS_PER_BATCH = 20_000_000  # Ctrl-C is handled between batches


@dataclass(frozen=True)
class Stress:
    """Σ mass_i mass_j (|y_i − y_j| − δ)² / δ ** power, over `rows` if given, and over `edges`.

    If `rows` holds all pairs, `edges` only identifies nearby pairs. Lengths are of order 1.
    """

    edges: Edges
    power: int
    masses: Floats
    rows: DistanceRows | None = None

    @cached_property
    def has_edge_terms(self) -> bool:
        return self.rows is None or not self.rows.complete

    @property
    def sampled(self) -> bool:
        return self.rows is not None and not self.rows.complete

    @cached_property
    def edge_weights(self) -> Floats:
        edges = self.edges
        return self.masses[edges.u] * self.masses[edges.v] / edges.values**self.power

    @cached_property
    def term_count(self) -> int:
        """The approximate number of terms."""
        return len(self.edges) + (self.rows.targets.size if self.rows else 0)

    @cached_property
    def collapsed_value(self) -> float:
        """The stress with all nodes at one point: the reference for relative tolerances."""
        return self.compute_value(np.zeros((1, self.edges.n)))

    def compute_value(self, axes: Floats) -> float:
        return self.compute_value_and_gradient(axes)[0]

    def compute_value_and_gradient(self, axes: Floats) -> tuple[float, Floats]:
        """Return the stress and half its gradient."""
        edges = self.edges
        rows = self.rows
        chunk_count = 4 if rows and rows.targets.size > 400_000 else 1
        values = np.zeros(chunk_count)
        gradients = np.zeros((chunk_count, *axes.shape))
        if rows:
            run_parallel(
                sweeps.accumulate_row_gradients,
                chunk_count,
                rows,
                self.masses,
                self.power,
                axes,
                values,
                gradients,
            )
        if self.has_edge_terms:
            pairs = edges.u, edges.v, edges.values, self.edge_weights
            values[0] += sweeps.accumulate_pair_gradients(*pairs, axes, gradients[0])
        return float(values.sum()), gradients.sum(axis=0)

    def compute_optimal_scale(self, axes: Floats) -> float:
        """Return the scale factor that minimizes the stress, which is quadratic in it."""
        value, gradient = self.compute_value_and_gradient(axes)
        radial_derivative = float((gradient * (axes - axes.mean(axis=1, keepdims=True))).sum())
        cross_term = radial_derivative + self.collapsed_value - value
        return (
            cross_term / (cross_term + radial_derivative)
            if cross_term > 0 and cross_term + radial_derivative > 0
            else 1.0
        )

    @property
    def epochs_per_batch(self) -> int:
        """More than 1 for small problems, where call overhead exceeds the cost of an epoch."""
        return 1 if self.has_edge_terms or self.term_count > _TERMS_PER_BATCH // 100 else 10

    def run_epochs(
        self,
        axes: Floats,
        learning_rates: Floats,
        weight_decays: Floats,
        free_mask: Floats,
        rng: np.random.Generator,
    ) -> None:
        """Run up to `epochs_per_batch` SGD epochs in place, one for each of `learning_rates`.

        Weights are divided by (1 + weight_decay · distance²)².
        """
        edges = self.edges
        rows = self.rows
        if rows:
            order = rng.random((len(learning_rates), len(rows.sources))).argsort().ravel()
            batch_size = 1 + _TERMS_PER_BATCH // edges.n
            for start in range(0, len(order), batch_size):
                batch = order[start : start + batch_size]
                sweeps.apply_row_updates(
                    batch, rows, self.power, learning_rates, weight_decays, free_mask, axes
                )
        if self.has_edge_terms:
            pairs = edges.u, edges.v, edges.values, self.edge_weights
            sweeps.apply_pair_updates(
                rng.permutation(len(edges)),
                *pairs,
                learning_rates[0],
                weight_decays[0],
                free_mask,
                axes,
            )

    def compute_row_weights(self) -> Floats:
        """Return each node's total weight in `rows`."""
        totals = np.zeros(self.edges.n)
        rows = self.rows
        if rows is None:
            return totals
        batch_size = 1 + 50_000 // self.edges.n
        for start in range(0, len(rows.sources), batch_size):
            batch = slice(start, start + batch_size)
            targets = rows.targets[batch]
            weights = (targets > 0) / np.maximum(targets, rows.min_distance + 1e-60) ** self.power
            totals += rows.masses[batch] @ weights * self.masses
        return totals
