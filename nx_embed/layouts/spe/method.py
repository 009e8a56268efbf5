"""The driver's interface to SPE: dispatches to drawing or embedding, and scores the result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.driver import Component, Method, Solution
from nx_embed.inputs.graph import Graph
from nx_embed.layouts.spe.attributes import NodeAttributes, reduce_attributes
from nx_embed.layouts.spe.drawing.extension import extend_drawing
from nx_embed.layouts.spe.drawing.packing_radii import compute_packing_radii
from nx_embed.layouts.spe.drawing.pipeline import draw_graph
from nx_embed.layouts.spe.drawing.postprocessing import has_group_overlap
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.warm_start import can_warm_start
from nx_embed.neighbors.ranking import compute_mean_recall, compute_mean_strong_recall

MAX_DRAWING_DIM = 3  # a higher dim gives an embedding instead of a drawing
# Multiplications. Beyond them an embedding's recall is sampled, and its strong recall is omitted.
_RECALL_WORK_BUDGET = 4e9
_STRONG_RECALL_WORK_BUDGET = 1e11


class Options(NamedTuple):
    lengths: bool = False  # whether the report's attribute holds lengths
    groups: str | None = None  # the node attribute, if groups were given by its name


@dataclass(frozen=True)
class SpeSolver:
    """Solves SPE for a graph with signed weights and optional group labels.

    `changed_mask` marks the nodes that changed since the initial positions were computed. If it is
    given, only those nodes and their neighbors move. `vectors` has a row of attributes per node.
    """

    graph: Graph
    groups: Ints | None = None
    changed_mask: Bools | None = None
    vectors: Any = None

    def build_method(
        self,
        initial_positions: Floats | None,
        options: Options | None = None,
        dim: int | None = None,
    ) -> Method:
        """Return the driver's `Method`. Embeddings, groups, layers and warm starts are joint."""
        movable_mask = np.ones(self.graph.edges.n, bool)
        if initial_positions is not None:
            dim = initial_positions.shape[1]
            movable_mask = np.all(np.isnan(initial_positions), axis=1)
        is_embedding = (dim or 0) > MAX_DRAWING_DIM
        solve_jointly = (
            is_embedding
            or self.groups is not None
            or (initial_positions is not None and self._needs_joint_drawing(initial_positions))
        )
        return Method(
            "spe",
            self.solve_component,
            splits_components=not solve_jointly,
            compute_scores=self.compute_scores,
            options=options,
            uses_rows=self.vectors is not None and is_embedding,
            refine=None if is_embedding else self.build_attribute_pass(movable_mask),
        )

    def build_attribute_pass(self, movable_mask: Bools) -> Callable[[Component], Solution] | None:
        """Return the final pass of a drawing with attributes. It permutes only `movable_mask`."""
        if self.vectors is None:
            return None
        from nx_embed.layouts.spe.drawing_attributes import assign_open_positions

        def assign_positions(drawing: Component) -> Solution:
            points = drawing.initial_positions
            assert points is not None
            if (attributes := self._reduce_attributes(drawing)) is not None:
                points = assign_open_positions(
                    drawing.edges, points, attributes, movable_mask, self.groups
                )
            return Solution(points, max_displacement=0.0)

        return assign_positions

    def compute_scores(self, points: Floats) -> dict[str, Any]:
        edges = self.graph.edges
        scores = {}
        if points.shape[1] > MAX_DRAWING_DIM:
            from nx_embed.layouts.spe.embedding import estimate_recall

            is_weighted = not edges.with_values(np.abs(edges.values)).is_uniform
            work_budget = _STRONG_RECALL_WORK_BUDGET if is_weighted else _RECALL_WORK_BUDGET
            scores["recall"], is_sampled = estimate_recall(self.graph.pattern, points, work_budget)
            if is_sampled:
                return {**scores, "approximate": True}
        else:
            scores["recall"] = compute_mean_recall(self.graph.pattern, points)
        if not edges.is_uniform:
            scores["strong_recall"] = compute_mean_strong_recall(edges, points)
        return scores

    def solve_component(self, component: Component) -> Solution:
        return self.build_solution(component, self.compute_positions(component))

    def build_solution(self, component: Component, points: Floats) -> Solution:
        """Wrap `points` in a `Solution`, with packing radii if there are other components."""
        if component.edges.n == self.graph.edges.n:
            return Solution(points)
        return Solution(points, neighbor_radii=compute_packing_radii(component.edges, points))

    def compute_positions(self, component: Component) -> Floats:
        """Return the positions of a component, or of the whole graph if it is not split."""
        if component.dim <= MAX_DRAWING_DIM:
            return draw_graph(self._build_drawing_problem(component))
        from nx_embed.layouts.spe.embedding import embed_graph

        return embed_graph(
            component.edges,
            component.dim,
            component.rng,
            component.initial_positions,
            component.pinned_mask,
            self._reduce_attributes(component),
        )

    def extend_component(self, component: Component) -> Floats:
        """Lay out a component whose known nodes are all pinned."""
        if component.dim <= MAX_DRAWING_DIM:
            return extend_drawing(self._build_drawing_problem(component), draw_graph)
        return self.compute_positions(component)

    def _needs_joint_drawing(self, initial_positions: Floats) -> bool:
        from nx_embed.layouts.spe.drawing.fixed_axis import find_layer_axis

        return find_layer_axis(initial_positions) is not None or can_warm_start(
            self.graph.edges, initial_positions, None, self.changed_mask
        )

    def _reduce_attributes(self, component: Component) -> NodeAttributes | None:
        return (
            None
            if self.vectors is None
            else reduce_attributes(self.vectors[component.rows], component.rng)
        )

    def has_group_overlap(self, component: Component, points: Floats) -> bool:
        """Return whether group purity is too low although no coordinate is fixed."""
        return has_group_overlap(self._build_drawing_problem(component), points)

    def _build_drawing_problem(self, component: Component) -> DrawingProblem:
        return DrawingProblem.from_component(
            component, self.groups, self.changed_mask, self.graph.edges.n
        )
