"""The input of the drawing pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.driver import Component
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable


@dataclass(frozen=True)
class DrawingProblem(Component):
    """A component to draw. With groups or a warm start it is the whole graph, connected or not.

    Attributes
    ----------
    groups : each node's group label, or -1 for none.
    changed_mask : the nodes that changed since `initial_positions` were computed. If it is given,
        only those nodes and their neighbors move.
    total_node_count : the number of nodes in the whole graph.
    compares_cold_start : whether a warm start competes with a drawing from scratch.
    """

    groups: Ints | None = None
    changed_mask: Bools | None = None
    total_node_count: int = 0
    compares_cold_start: bool = True

    @classmethod
    def from_component(
        cls,
        component: Component,
        groups: Ints | None,
        changed_mask: Bools | None,
        total_node_count: int,
    ) -> DrawingProblem:
        values = {field.name: getattr(component, field.name) for field in fields(Component)}
        return cls(
            **values, groups=groups, changed_mask=changed_mask, total_node_count=total_node_count
        )

    @property
    def iteration_scale(self) -> float:
        """The step-count factor, which is lower for a small component of a large graph."""
        config = DEFAULT_CONFIG.search
        max_size, max_fraction = config.small_component_limits
        is_small = self.edges.n < min(max_size, max_fraction * self.total_node_count)
        return config.small_component_iteration_scale if is_small else 1.0

    @property
    def is_small(self) -> bool:
        return self.edges.n <= DEFAULT_CONFIG.max_small_nodes

    @property
    def is_tree(self) -> bool:
        """Whether a connected graph is a tree with positive weights."""
        return len(self.positive_edges) == len(self.edges) == self.edges.n - 1

    @property
    def has_edge_scores(self) -> bool:
        """Whether candidates are compared on crossings and on edges that pass through nodes."""
        is_cold_start_2d = self.dim == 2 and self.initial_positions is None
        return is_cold_start_2d and 0 < len(self.edges) <= DEFAULT_CONFIG.selection.max_scored_edges

    @cached_property
    def positive_edges(self) -> Edges:
        positive_mask = self.edges.values > 0
        return self.edges if positive_mask.all() else self.edges.select_subset(positive_mask)

    @cached_property
    def arc_table(self) -> ArcTable:
        return ArcTable(self.positive_edges)

    @cached_property
    def free_mask(self) -> Bools:
        return ~self.fixed_mask

    def select_subgraph(self, rows: Ints, edges: Edges) -> DrawingProblem:
        """Return the problem of drawing `edges`, on the nodes `rows`, from scratch."""
        return replace(
            self,
            edges=edges,
            rows=self.rows[rows],
            initial_positions=None,
            fixed_mask=np.zeros((edges.n, self.dim), bool),
            groups=None if self.groups is None else self.groups[rows],
            changed_mask=None,
        )

    def drop_initial_positions(self) -> DrawingProblem:
        return self.select_subgraph(np.arange(self.edges.n), self.edges)


# `pipeline.draw_graph`, passed to the strategies that need a drawing of a derived problem.
type DrawFunction = Callable[[DrawingProblem], Floats]
