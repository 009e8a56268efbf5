"""The one function that compares drawings."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.scores import compute_edge_scores, compute_node_scores
from nx_embed.layouts.spe.drawing.scores import score_drawing as score_drawing


class Candidate(NamedTuple):
    """A proposed drawing.

    Attributes
    ----------
    bonus : added to the score, for symmetry or for staying near the initial positions.
    clearance_mask : the coordinates that edge clearance may still move; None skips that step.
    is_oriented : the orientation is final, for example because a mirror axis is vertical.
    """

    points: Floats
    bonus: float = 0.0
    clearance_mask: Bools | None = None
    is_oriented: bool = False


def select_candidate(problem: DrawingProblem, candidates: list[Candidate]) -> Candidate:
    """Return the candidate with the best score, among those with nearly the highest recall.

    The score is the recall plus the candidate's bonus, minus penalties for stress, overlapping
    markers and, in a 2D cold start, crossings and edges that pass through nodes.
    """
    if len(candidates) == 1:
        return candidates[0]
    config = DEFAULT_CONFIG.selection
    points = np.array([candidate.points for candidate in candidates])
    bonuses = np.array([candidate.bonus for candidate in candidates])
    recall, stress, marker_overlap = compute_node_scores(problem, points)
    scores = recall + config.exact_bonus * (recall > 1 - 1e-9)
    scores -= stress + config.marker_overlap_weight * marker_overlap
    is_crossing_free = np.zeros(len(candidates), bool)
    if problem.has_edge_scores:
        crossings, edge_overlap, crowding = compute_edge_scores(problem, points)
        is_crossing_free = crossings == 0
        is_clearable = np.array([candidate.clearance_mask is not None for candidate in candidates])
        scores += config.crossing_free_bonus * is_crossing_free
        scores -= config.crossing_weight * np.sqrt(crossings) + config.crowding_weight * crowding
        scores -= np.where(is_clearable, config.clearable_overlap_weight, 1) * (
            edge_overlap + config.any_overlap_penalty * (edge_overlap > 0)
        )
    if is_crossing_free.any():
        bonuses[~is_crossing_free] *= config.crossing_bonus_factor
        if problem.is_tree:
            recall[~is_crossing_free] = -np.inf
    tolerances = _get_recall_tolerances(problem, float(recall.max()), is_crossing_free)
    scores = np.where(recall >= recall.max() - tolerances, scores + bonuses, -np.inf)
    return candidates[np.argmax(scores)]


def _get_recall_tolerances(
    problem: DrawingProblem, max_recall: float, is_crossing_free: Bools
) -> Floats | float:
    """Return the recall that each candidate may give up for its other qualities."""
    config = DEFAULT_CONFIG.selection
    if problem.changed_mask is not None:
        return config.sequence_tolerance * max_recall
    if problem.initial_positions is not None:
        return config.warm_start_tolerance * max_recall
    if not problem.positive_edges.is_uniform:
        return config.weighted_tolerance
    constant, node_count = config.recall_tolerance
    tolerance = constant + node_count / problem.edges.n
    return np.where(is_crossing_free, config.crossing_free_tolerance_factor, 1) * tolerance
