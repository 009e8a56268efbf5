"""The constraints of one connected graph and solver selection by size, shared by MVU and MVE."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.unfolding import full
from nx_embed.layouts.unfolding.refine import LENGTH_TOLERANCE, Refinement
from nx_embed.linalg.classical_mds import compute_classical_mds, rotate_to_principal_axes
from nx_embed.sdp.clarabel import MAX_NODES as CLARABEL_NODES
from nx_embed.sdp.clarabel import solve_with_clarabel
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import (
    GramProgram,
    GramSolution,
    InfeasibleError,
    Objective,
)

# Operations per interior-point step, keyed by `isometric`. Exact lengths are harder to refine, so
# their limit is higher.
_MAX_STEP_COST = {False: 1e9, True: 4e9}
_MAX_COORDINATES = 12_000_000  # edges times axes, in a refinement


@dataclass(frozen=True)
class UnfoldingProblem:
    """A program in units of its median length. Solutions have a row for each node.

    If `infeasible`, some exact lengths cannot be satisfied, and `contraction` omits them.
    """

    program: GramProgram
    contraction: Contraction
    uses_clarabel: bool
    infeasible: bool
    rng: np.random.Generator

    @property
    def within_full_limits(self) -> bool:
        edges = self.contraction.edges
        return edges.n <= full.MAX_NODES and len(edges) <= full.MAX_LENGTH_COUNT

    @property
    def prefers_full_program(self) -> bool:
        """Whether the full program is fast, or the only applicable one."""
        is_fast = (
            self._step_cost <= _MAX_STEP_COST[self.program.isometric]
            or self.program.n <= CLARABEL_NODES
        )
        return (
            self.uses_clarabel
            or self.program.separator is not None
            or (is_fast and self.within_full_limits)
        )

    @property
    def _step_cost(self) -> float:
        n = self.contraction.edges.n
        m = len(self.contraction.edges)
        return m**3 / 3 + m * m * n + 25 * n**3

    def should_solve_full_program(self, refined: GramSolution) -> bool:
        """Return whether the full program may improve `refined`; large length errors persist."""
        nearly_feasible = self.compute_length_error(refined.points) < 0.05
        return (
            self.within_full_limits
            and not self.infeasible
            and (nearly_feasible or self._step_cost <= 5 * _MAX_STEP_COST[True])
        )

    @property
    def full_solver(self) -> str:
        return "clarabel" if self.uses_clarabel else "native"

    def solve_full(
        self, objective: Objective, constraints: Constraints | None = None
    ) -> GramSolution:
        """Solve the full program. The length multipliers correspond to the contracted edges."""
        program = replace(self.program, objective=objective)
        contraction = self.contraction
        if not self.uses_clarabel:
            return self._make_feasible(
                full.solve_full_program(
                    program, contraction, constraints or Constraints.create_empty()
                )
            )
        try:
            solution = solve_with_clarabel(program)
        except InfeasibleError:
            raise InfeasibleError(
                "Clarabel found no Euclidean space that fits these lengths. Pass isometric=False "
                'to read them as upper bounds, or solver="auto" for the nearest lengths that fit.'
            ) from None
        endpoints = contraction.labels[self._lengths.u], contraction.labels[self._lengths.v]
        merged = Edges.from_pairs(
            contraction.edges.n, *endpoints, solution.length_multipliers, np.add
        )
        points = rotate_to_principal_axes(
            solution.points[contraction.representatives][contraction.labels]
        )
        return self._make_feasible(
            replace(solution, points=points, length_multipliers=merged.values)
        )

    def solve_complete_graph(self) -> GramSolution | None:
        """Return an exact embedding if all pairwise lengths are given and Euclidean, else None."""
        edges = self.contraction.edges
        counts = self.contraction.counts
        if (
            self.uses_clarabel
            or self.program.separator
            or len(edges) < edges.n * (edges.n - 1) // 2
        ):
            return None
        points = compute_classical_mds(edges.to_dense(), edges.n, self.rng).vectors
        points = np.asfortranarray(points[:, points.any(axis=0)])
        if np.abs(edges.compute_lengths(points) / edges.values - 1).max() > 1e-6:
            return None
        weights = counts[edges.u] * counts[edges.v]
        points = rotate_to_principal_axes(points[self.contraction.labels])
        return self._make_feasible(GramSolution(points, 0, True, length_multipliers=weights))

    def generate_refinements(
        self, initial_positions: Floats, target_dim: int | None = None
    ) -> Iterator[GramSolution]:
        """Yield solutions of increasing rank while the last axis is used, then one with more steps.

        With `target_dim`, variance beyond that many axes is penalized.
        """
        contraction = self.contraction
        isometric = self.program.isometric
        max_rank = min(contraction.edges.n - 1, max(_MAX_COORDINATES // len(contraction.edges), 8))
        rank = min(
            (12 if isometric else 4) + 4 * ((target_dim or 0) // 4), max(max_rank, target_dim or 0)
        )
        error = np.inf
        iteration_scale = 1
        while True:
            refinement = Refinement(
                contraction, isometric, target_dim or rank, error < np.inf, iteration_scale
            )
            solution = refinement.refine_positions(
                initial_positions[contraction.representatives], rank, self.rng
            )
            initial_positions = rotate_to_principal_axes(solution.points[contraction.labels])
            yield self._make_feasible(replace(solution, points=initial_positions))
            previous_error = error
            error = self.compute_length_error(initial_positions)
            stalled = isometric and error > max(0.9 * previous_error, LENGTH_TOLERANCE)
            min_fraction = 0.01 if isometric and error <= LENGTH_TOLERANCE else 1e-4
            effective_rank = int(
                (_compute_tail_fractions(contraction, initial_positions) > min_fraction).sum()
            )
            if stalled or iteration_scale > 1 or self.infeasible:
                return
            if effective_rank < rank or rank >= max_rank:
                rank = min(rank, effective_rank + 4)
                iteration_scale = 2
            else:
                rank = min(3 * rank, max_rank)

    def compute_length_error(self, points: Floats) -> float:
        """Return the maximum relative error. Unless isometric, only excess length counts."""
        lengths = self._lengths
        labels = self.contraction.labels
        edges = lengths.select_subset(labels[lengths.u] != labels[lengths.v])
        errors = edges.compute_lengths(np.asfortranarray(points)) / edges.values - 1
        return float((np.abs(errors) if self.program.isometric else errors).max(initial=0.0))

    @cached_property
    def _lengths(self) -> Edges:
        assert self.program.lengths is not None
        return self.program.lengths

    def _make_feasible(self, solution: GramSolution) -> GramSolution:
        """Drop the axes that hold only rounding error, and scale to satisfy any upper bounds."""
        edges = self.contraction.edges
        points = solution.points
        min_fraction = 1e-7 if self.program.separator else 1e-4
        if points.shape[1] * len(edges) <= _MAX_COORDINATES:
            points = points[
                :,
                : max(
                    1, int((_compute_tail_fractions(self.contraction, points) > min_fraction).sum())
                ),
            ]
        if not self.program.isometric:
            distances = edges.compute_lengths(
                np.asfortranarray(points[self.contraction.representatives])
            )
            points = points / max((distances / edges.values).max(), 1.0)
        return replace(solution, points=points)


def _compute_tail_fractions(contraction: Contraction, points: Floats) -> Floats:
    """For each axis, return the largest fraction of a squared length on it and on later axes."""
    edges = contraction.edges
    tail_sums = np.zeros(len(contraction.edges))
    fractions = []
    for axis in points[contraction.representatives].T[::-1]:
        tail_sums += ((axis[edges.u] - axis[edges.v]) / edges.values) ** 2
        fractions.append(tail_sums.max())
    return np.array(fractions[::-1])
