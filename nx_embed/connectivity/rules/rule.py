"""The base class of the connectivity rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.pairs import compute_squared_distances
from nx_embed.sdp.constraints import Constraints

_EXTRA_NON_NEIGHBOR_COUNT = 24


class Rule(ABC):
    """An algorithm that reconstructs a graph from points, and the target graph `edges`."""

    # Optional fast heuristic for a slow `find_constraints`. It may miss violated constraints.
    suggest_constraints: Callable[..., Constraints] | None = None

    def __init__(self, edges: Edges) -> None:
        self.edges = edges

    @abstractmethod
    def reconstruct_edges(self, points: Floats) -> Edges:
        """Reconstruct the graph from `points`, breaking ties against the target graph."""

    @abstractmethod
    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        """Return the constraints whose far side is below `stretch` × their near side + `margin`.

        This is a `Separator`: it may omit constraints, but never all of the violated ones.
        """

    def is_satisfied(self, points: Floats) -> bool:
        """Return whether `reconstruct_edges` gives the target graph."""
        reconstructed = self.reconstruct_edges(points)
        return np.array_equal(reconstructed.u, self.edges.u) and np.array_equal(
            reconstructed.v, self.edges.v
        )

    def compute_clearance(self, points: Floats) -> tuple[Floats, float | None]:
        """Return the `Solution` radii and length unit that preserve the rule after packing."""
        return np.sqrt(compute_squared_radii(*self.edges.adjacency[:2], points)), None


def compute_squared_radii(indptr: Ints, indices: Ints, points: Floats) -> Floats:
    """The squared distance from each node to its farthest neighbor."""
    tails = np.repeat(np.arange(len(points)), np.diff(indptr))
    radii = np.zeros(len(points))
    np.maximum.at(radii, tails, compute_squared_distances(points, tails, indices))
    return radii


def compute_non_neighbor_quota(degrees: Ints, margin: float) -> Ints:
    """Return the number of non-neighbors to search for per node: all, if `margin` is infinite."""
    return degrees + (len(degrees) if margin == np.inf else _EXTRA_NON_NEIGHBOR_COUNT)
