"""Draws any graph from scratch: pivot MDS, pivot stress, t-SNE and the soft recall."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.driver import Solution
from nx_embed.layouts.spe.drawing.candidates import lattice, planar
from nx_embed.layouts.spe.drawing.config import Preset
from nx_embed.layouts.spe.drawing.constraints.groups import add_group_constraint
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.scores import score_drawing
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.stages.pivot_mds import initialize_state
from nx_embed.layouts.spe.drawing.stages.pivot_stress import compute_stress, minimize_pivot_stress
from nx_embed.layouts.spe.drawing.stages.sequence import refine_layout, revise_preset


def generate_candidates(problem: DrawingProblem) -> Iterator[Candidate]:
    """Yield the candidates, cheapest first. Stop at one that the later ones could hardly beat."""
    edges = problem.edges
    rng = problem.rng

    def build_candidate(points: Floats, clearance_mask: Bools | None = None) -> Candidate:
        return Candidate(Solution(points).pad_coordinates(problem.dim), 0.0, clearance_mask)

    state = initialize_state(edges, min(problem.dim, edges.n - 1), rng)
    config = state.config.mesh
    is_mesh = state.config.preset is Preset.MESH and not state.constraints
    is_lattice_like = lattice.is_lattice_candidate(edges, config) and not state.constraints
    if is_lattice_like and is_mesh:
        points = lattice.find_exact_lattice(edges, lattice.anneal_stress(state, edges, rng), config)
        if points is not None:
            yield build_candidate(points)
            return
    step_counts = state.config.pivot_stress.step_counts
    minimize_pivot_stress(state, rng, state.get_step_count(step_counts, problem.iteration_scale))
    # With every node as a pivot, the pivot stress is the full stress.
    if is_lattice_like and not is_mesh and edges.n <= len(state.pivots.nodes):
        points = lattice.find_exact_lattice(edges, state.get_positions(), config)
        if points is not None:
            yield build_candidate(points)
            return
    is_curved_mesh = is_mesh and state.dim == 2 and compute_stress(state) > config.max_flat_stress
    if is_curved_mesh and (boundaries := planar.find_boundary_cycles(edges)):
        points = planar.draw_planar_mesh(state, edges, boundaries)
        yield build_candidate(points)
        extra_stress = compute_stress(state.with_points(points)) - compute_stress(state)
        if score_drawing(edges, points) - extra_stress > config.min_planar_score:
            return
    yield build_candidate(refine_layout(state, problem.iteration_scale), problem.free_mask)


def generate_grouped_candidates(problem: DrawingProblem) -> Iterator[Candidate]:
    """Yield a drawing with one region per group. The graph may be disconnected."""
    assert problem.groups is not None
    rng = problem.rng
    state = initialize_state(problem.edges, problem.dim, rng)
    minimize_pivot_stress(state, rng, state.get_step_count(state.config.pivot_stress.step_counts))
    state, regions = add_group_constraint(revise_preset(state), problem.groups)
    points = regions.arrange_groups(state.get_positions(), rng)
    state = state.with_points(points).with_radius(float(np.sqrt(points.var(axis=0).sum())))
    yield Candidate(refine_layout(state, 1.0), clearance_mask=problem.free_mask)
