"""The description of a program over the Gram matrix K of centered points, and of its solution."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.classical_mds import rotate_to_principal_axes
from nx_embed.sdp.constraints import Constraints

# A separation oracle: maps points and a margin to rows whose surplus is below that margin, plus the
# rows that bound their thresholds from below. It may omit rows, but if any row is violated, it
# returns a violated one.
type Separator = Callable[[Floats, float], Constraints]


class InfeasibleError(ValueError):
    """No points satisfy the constraints of a program."""


@dataclass(frozen=True)
class Objective:
    """tr(KC), for ``C = identity * I + matrix + factor @ factor.T``."""

    identity: float = 0.0
    matrix: sparse.csr_array | None = None
    factor: Floats | None = None

    def multiply_points(self, points: Floats) -> Floats:
        """Return ``C @ points``."""
        product = self.identity * points
        if self.matrix is not None:
            product += self.matrix @ points
        if self.factor is not None:
            product += self.factor @ (self.factor.T @ points)
        return product

    def compute_value(self, points: Floats) -> float:
        return float(np.vdot(points, self.multiply_points(points)))


@dataclass(frozen=True)
class GramProgram:
    """Maximize `objective` over positive semidefinite K whose rows sum to zero.

    Attributes
    ----------
    lengths : if given, each edge's distance equals (`isometric`) or is at most its value.
        If not, the scale is set by tr K = 1.
    separator : finds the violated structure constraints; there are too many to list all.
    margin : the margin of those constraints, as a squared distance.
    slack_weight : if given, one slack ξ ≥ 0 is subtracted from the margin, at this unit cost.
    heuristic_separator : a fast substitute for a slow `separator`; may miss violated rows.
    """

    n: int
    objective: Objective
    lengths: Edges | None = None
    isometric: bool = False
    separator: Separator | None = None
    margin: float = 0.0
    slack_weight: float | None = None
    heuristic_separator: Separator | None = None

    def compute_value(self, points: Floats, slack: float) -> float:
        return self.objective.compute_value(points) - (self.slack_weight or 0.0) * slack


@dataclass(frozen=True)
class GramSolution:
    """Centered points on their principal axes, with K = points @ points.T, and the multipliers.

    The Lagrangian adds ``multipliers`` times the surplus of each of `constraints`, and
    ``length_multipliers`` times each edge's squared length minus its squared distance.
    """

    points: Floats
    iterations: int
    converged: bool
    slack: float = 0.0
    constraints: Constraints = field(default_factory=Constraints.create_empty)
    multipliers: Floats = field(default_factory=lambda: np.zeros(0))
    length_multipliers: Floats = field(default_factory=lambda: np.zeros(0))


def project_onto_principal_axes(points: Floats, min_variance_fraction: float = 1e-12) -> Floats:
    """Center and rotate `points` to principal axes; drop those below `min_variance_fraction`."""
    rotated = rotate_to_principal_axes(points)
    variances = (rotated**2).sum(axis=0)
    return np.ascontiguousarray(rotated[:, variances >= min_variance_fraction * variances.sum()])
