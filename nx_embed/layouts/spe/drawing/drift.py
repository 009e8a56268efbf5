"""Decides which snapshots of a sequence are compared with a drawing from scratch."""

from dataclasses import replace

from nx_embed.arrays import Bools
from nx_embed.driver import Component, Solution
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.pipeline import draw_graph
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.scores import score_drawing


class DriftMonitor:
    """Warm starts accumulate errors, but a cold start of every large snapshot would be slow."""

    def __init__(self) -> None:
        self._reference_score: float | None = None  # after the last comparison
        self._last_score = 0.0
        self._changed_fraction = 0.0  # summed since the last comparison

    def draw_snapshot(self, changed_mask: Bools, component: Component) -> Solution:
        config = DEFAULT_CONFIG.warm_start
        edges = component.edges
        self._changed_fraction += float(changed_mask.mean())
        is_due = (
            edges.n <= config.max_compared_nodes
            or self._changed_fraction >= config.max_changed_fraction
            or self._last_score < config.min_score_ratio * (self._reference_score or 0.0)
        )
        problem = DrawingProblem.from_component(component, None, changed_mask, edges.n)
        points = draw_graph(replace(problem, compares_cold_start=is_due))
        self._last_score = score_drawing(edges, points)
        if is_due or self._reference_score is None:
            self._reference_score = self._last_score
            self._changed_fraction = 0.0
        return Solution(points)
