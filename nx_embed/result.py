"""The result types of a layout."""

import reprlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np

from nx_embed.arrays import Floats

_MAX_PRINTED_COORDINATES = 40
_SHORT_REPR = reprlib.Repr()
_SHORT_REPR.maxstring = _SHORT_REPR.maxother = 60


def _format_value(value: object) -> str:
    """Return ``repr(value)``, truncated for a long tuple such as a history or a spectrum."""
    return _SHORT_REPR.repr(value) if isinstance(value, tuple) and len(value) > 10 else repr(value)


class ConvergenceWarning(UserWarning):
    """The positions are usable, but the solver did not converge to its tolerance."""


@dataclass(frozen=True, repr=False)
class Report:
    """How a layout was made and how good it is. What does not apply is ``None``.

    A disconnected graph is solved one component at a time; each field says how those combine.

    Attributes
    ----------
    method : str
        The layout's name without ``_layout``, such as ``"spe"``.
    converged : bool
        Whether every component reached its solver's tolerance.
    approximate : bool
        Whether landmarks, sampling or a reduced program replaced the full problem.
    solver : str
        The solver that handled the largest component.
    iterations : int
        The maximum iteration count over components.
    eigenvalues : tuple of float
        Those of the largest component, in the order of the axes.
    objective, bound : float
        The value of the unscaled program and a bound on its optimum, summed over components.
    gap : float
        The maximum relative gap between a component's objective and its bound.
    history : tuple of float
        The largest component's objective after each iteration.
    slack : float
        The maximum relaxation of any component's structure constraints.
    fidelity : float
        The fraction of the full-rank variance in the returned axes; the minimum over components.
    length_error : float
        The maximum relative error in a length that the method should preserve.
    recall, stress : float
        Scores of the positions returned, as `neighbor_recall` and `stress` define them.
    strong_recall : float
        The `strong_recall` score of the positions returned, or ``None`` if all weights are equal.
    attribute : hashable
        The edge attribute that was read, or ``None`` if every edge counted as 1.
    options : tuple of (str, object)
        The method's settings that `extend_layout` needs to place new nodes consistently.
    crossings : int
        The number of pairs of straight edges that cross. Parallel edges count as one.
    backward_edges : tuple of (node, node)
        The directed edges that point to an earlier layer.
    """

    method: str = ""
    converged: bool = True
    approximate: bool = False
    solver: str | None = None
    iterations: int | None = None
    eigenvalues: tuple[float, ...] | None = None
    objective: float | None = None
    bound: float | None = None
    gap: float | None = None
    history: tuple[float, ...] | None = None
    slack: float | None = None
    fidelity: float | None = None
    length_error: float | None = None
    recall: float | None = None
    strong_recall: float | None = None
    stress: float | None = None
    attribute: Hashable | None = None
    options: tuple[tuple[str, object], ...] | None = None
    crossings: int | None = None
    backward_edges: tuple[tuple[Hashable, Hashable], ...] | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.generic):  # so that a report prints and serializes plainly
                object.__setattr__(self, name, value.item())

    def __repr__(self) -> str:
        values = ((entry.name, getattr(self, entry.name)) for entry in fields(self))
        formatted_fields = ", ".join(
            f"{name}={_format_value(value)}" for name, value in values if value is not None
        )
        return f"Report({formatted_fields})"


class Layout(dict[Hashable, Floats]):
    """A dict from node to position, as ``nx.draw`` takes it, with a `Report` as ``.report``.

    `to_numpy` and `to_frame` give it as an array or a table. A long one prints as a summary;
    ``dict(pos)`` prints it all.
    """

    def __init__(
        self, positions: Iterable[tuple[Hashable, Floats]] = (), report: Report | None = None
    ) -> None:
        super().__init__(positions)
        self.report = report or Report()

    def copy(self) -> Layout:
        """A shallow copy that keeps the report."""
        return Layout(self.items(), self.report)

    def to_numpy(self) -> Floats:
        """The positions as a new array, with a row for each node in the graph's order.

        Examples
        --------
        >>> ne.Layout([("a", np.array([0.0, 1.0])), ("b", np.array([2.0, 3.0]))]).to_numpy()
        array([[0., 1.],
               [2., 3.]])
        """
        return np.array(list(self.values()), dtype=np.float64) if self else np.zeros((0, 2))

    def to_frame(self) -> Any:
        """The positions as a pandas DataFrame, indexed by node.

        The columns are ``x``, ``y`` and ``z``, or ``x0``, ``x1``, … in more than three dimensions.
        Every function that accepts positions accepts this frame, also after a CSV round trip.

        Examples
        --------
        >>> ne.Layout([("a", np.array([0.0, 1.0]))]).to_frame().to_csv().split()
        ['node,x,y', 'a,0.0,1.0']
        """
        import pandas as pd  # type: ignore[import-untyped]

        points = self.to_numpy()
        dim = points.shape[1]
        axes = list("xyz"[:dim]) if dim <= 3 else [f"x{axis}" for axis in range(dim)]
        # By default, pandas would split tuples into levels and cast the labels [1, 1.5] to floats.
        index_dtype = None if len(set(map(type, self))) == 1 else object
        nodes = pd.Index(list(self), dtype=index_dtype, name="node", tupleize_cols=False)
        return pd.DataFrame(points, index=nodes, columns=axes)

    def __repr__(self) -> str:
        """A short layout prints as a dict, and a long one as its first nodes and its report."""
        dim = np.size(next(iter(self.values()), ()))
        if len(self) * dim <= _MAX_PRINTED_COORDINATES:
            return super().__repr__()
        with np.printoptions(precision=3, threshold=6, edgeitems=2, legacy=False):
            rows = [
                f"  {_SHORT_REPR.repr(node)}: {position},"
                for node, position in islice(self.items(), 4)
            ]
        rows += ["  ..."] * (len(self) > len(rows))
        return "\n".join([f"<Layout of {len(self):,} nodes in {dim}-D", *rows, f"  {self.report}>"])
