"""The arguments that all layouts share, and the post-processing that they control."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Seed
from nx_embed.inputs.arguments import validate_count, validate_positive
from nx_embed.inputs.graph import Graph
from nx_embed.result import Layout, Report


@dataclass(frozen=True)
class LayoutOptions:
    """The shared keywords of a layout, in the order of its signature."""

    dim: int | None
    scale: float | None
    center: Any
    seed: Seed
    store_pos_as: Hashable | None
    progress: bool | None

    def validate_arguments(self, graph: Graph, *, allows_auto_dim: bool) -> None:
        """Raise for an invalid argument before any computation starts."""
        if self.dim is not None or not allows_auto_dim:
            self._read_center(validate_count(self.dim, "dim"))
        if self.scale is not None:
            validate_positive(self.scale, "scale")
        if self.store_pos_as is not None and graph.source is None:
            raise TypeError("store_pos_as needs a NetworkX graph to store the positions in")

    def rescale_points(self, points: Floats) -> Floats:
        """Center and scale a drawing as NetworkX does, with one factor for all axes."""
        if self.scale is not None and len(points):
            points = np.asfortranarray(points)  # NumPy is slow over many short rows
            points = points - points.mean(axis=0)
            points = points / (np.abs(points).max() or 1.0) * float(self.scale)
        return np.ascontiguousarray(points + self._read_center(points.shape[1]))

    def build_layout(self, graph: Graph, points: Floats, report: Report) -> Layout:
        layout = Layout(zip(graph.nodes, points, strict=True), report)
        if self.store_pos_as is not None:
            nx.set_node_attributes(graph.source, layout, self.store_pos_as)
        return layout

    def _read_center(self, dim: int) -> Floats:
        origin = np.zeros(dim) if self.center is None else np.asarray(self.center, dtype=np.float64)
        if origin.shape != (dim,) or not np.isfinite(origin).all():
            raise ValueError(f"center must be {dim} finite coordinates, not {self.center!r}")
        return origin
