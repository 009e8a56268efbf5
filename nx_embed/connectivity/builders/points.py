"""Input validation for all builders: vectors or distances, a metric, and node labels."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.inputs.arguments import check_size_limit, validate_count
from nx_embed.inputs.distances import read_distances
from nx_embed.inputs.tables import to_labels
from nx_embed.inputs.vectors import read_vectors
from nx_embed.neighbors.metrics import COMPILED_METRICS
from nx_embed.neighbors.nan_euclidean import NanEuclideanSpace
from nx_embed.neighbors.order import INDEX_LIMIT
from nx_embed.neighbors.space import FunctionSpace, PrecomputedSpace, ScipySpace, Space
from nx_embed.neighbors.vector_space import VectorSpace

type Metric = str | Callable[[Any, Any], float]
type NodeLabels = Iterable[Hashable] | None

MAX_EDGES = 25_000_000  # about 10 GB as a NetworkX graph
_COVARIANCE_METRICS = ("seuclidean", "mahalanobis")
FITTED_METRICS = (*_COVARIANCE_METRICS, "nan_euclidean")  # their distances depend on all the points
_METRIC_ALIASES = {
    "l1": "cityblock",
    "manhattan": "cityblock",
    "l2": "euclidean",
    "minkowski": "euclidean",
}
_BOOLEAN_METRICS = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
_SCIPY_METRICS = {
    "braycurtis",
    "canberra",
    "hamming",
    "jensenshannon",
    *_BOOLEAN_METRICS,
    *_COVARIANCE_METRICS,
}
_MAX_DENSIFY_COLUMNS = 64  # sparse input up to this width is densified so a k-d tree applies


class Points(NamedTuple):
    """Validated input. `rows` are the vectors or distances; `metric` is the canonical name."""

    nodes: Sequence[Hashable]
    rows: Any
    metric: str
    space: Space


def read_points(X: Any, metric: Metric, nodes: NodeLabels = None) -> Points:
    if isinstance(X, nx.Graph):
        raise TypeError(
            "a builder takes vectors, not a graph; pass a graph directly to a layout function"
        )
    name = get_metric_name(metric)
    if name == "precomputed":
        rows, labels, asymmetry = read_distances(X)
        names = read_node_labels(nodes, labels, len(rows))
        return Points(names, rows, name, PrecomputedSpace(rows, asymmetry))
    rows, labels = read_vectors(X, allow_nan=name == "nan_euclidean")
    return make_points(rows, metric, read_node_labels(nodes, labels, rows.shape[0]))


def make_points(
    rows: Any, metric: Metric, names: Sequence[Hashable], fit_row_count: int | None = None
) -> Points:
    """Like `read_points`, for validated vectors. Variances use ``rows[:fit_row_count]``."""
    check_size_limit(
        INDEX_LIMIT, len(names), operation="a builder", unit="points", alternative="Use a sample."
    )
    if not rows.shape[1]:
        raise ValueError("the vectors have no columns")
    name = get_metric_name(metric)
    space = (
        FunctionSpace(rows, metric, names)
        if callable(metric)
        else _make_space(rows, name, names, fit_row_count)
    )
    return Points(names, rows, name, space)


def get_metric_name(metric: Metric) -> str:
    if callable(metric):
        return "callable"
    known_metrics = {
        *COMPILED_METRICS,
        *_SCIPY_METRICS,
        "correlation",
        "nan_euclidean",
        "precomputed",
    }
    name = _METRIC_ALIASES.get(metric.lower(), metric.lower()) if isinstance(metric, str) else None
    if name not in known_metrics:
        raise ValueError(
            f"metric must be a function of two rows or one of {', '.join(sorted(known_metrics))}, "
            f"not {metric!r}"
        )
    return name


def read_node_labels(
    nodes: NodeLabels, labels: Sequence[Hashable] | None, n: int
) -> Sequence[Hashable]:
    if nodes is None and labels is None:
        return range(n)
    names = to_labels(labels or () if nodes is None else nodes)
    if len(names) != n:
        raise ValueError(f"nodes has {len(names)} names, but there are {n} rows")
    if len(set(names)) < n:
        raise ValueError(
            f"more than one row is named {Counter(names).most_common(1)[0][0]!r}; "
            "give each its own name, in the index or with nodes="
        )
    return names


def read_degree(value: int | None, name: str, n: int, *, default: int, max_degree: int) -> int:
    """Validate k or b. None selects ``min(default, max_degree)``."""
    max_degree = max(max_degree, 0)
    degree = min(default, max_degree) if value is None else validate_count(value, name)
    if degree > max_degree:
        allowed_range = f"between 1 and {max_degree}" if max_degree else "omitted"
        raise ValueError(f"{name} must be {allowed_range} for {n} points, not {degree}")
    check_edge_limit(n * degree, f"Lower {name}.")
    return degree


def check_edge_limit(edge_count: int, suggestion: str) -> None:
    check_size_limit(
        MAX_EDGES, edge_count, operation="a built graph", unit="edges", alternative=suggestion
    )


def _make_space(
    rows: Any, metric: str, names: Sequence[Hashable], fit_row_count: int | None
) -> Space:
    if sparse.issparse(rows) and (
        rows.shape[1] <= _MAX_DENSIFY_COLUMNS or metric in (*FITTED_METRICS, "correlation")
    ):
        operation = f"{metric} on sparse rows"
        suggestion = "Use cosine, or reduce the columns first."
        check_size_limit(
            1 << 29,
            rows.shape[0] * rows.shape[1],
            operation=operation,
            unit="cells",
            alternative=suggestion,
        )
        rows = rows.toarray()
    if metric == "nan_euclidean":
        return NanEuclideanSpace(rows, fit_row_count)
    if metric in _BOOLEAN_METRICS:
        rows = rows != 0
    elif metric == "jensenshannon":
        invalid_rows = np.flatnonzero(((rows < 0).sum(axis=1) > 0) | (rows.sum(axis=1) == 0))
        if len(invalid_rows):
            raise ValueError(
                f"row {names[int(invalid_rows[0])]!r} is all zeros or has a negative entry, but "
                "jensenshannon compares distributions; drop the row or use another metric"
            )
    if metric in _SCIPY_METRICS:
        return ScipySpace(
            rows, metric, names, **_fit_metric_parameters(rows[:fit_row_count], metric)
        )
    if metric == "correlation":
        non_constant_mask = (rows != rows[:, :1]).any(axis=1, keepdims=True)
        rows = (rows - rows.mean(axis=1, keepdims=True)) * non_constant_mask
    space = VectorSpace(rows, "cosine" if metric == "correlation" else metric)
    if space.max_abs_coordinate > 1e150 or 0 < space.max_abs_coordinate < 1e-140:
        raise ValueError(
            f"the square of the largest magnitude, {space.max_abs_coordinate:.3g}, is outside the "
            "safe float64 range; rescale the vectors"
        )
    if metric == "correlation" and space.empty_mask.any():
        raise ValueError(
            f"row {names[int(space.empty_mask.argmax())]!r} is constant, so its correlation "
            "distance to other rows is undefined; drop the row or use another metric"
        )
    return space


def _fit_metric_parameters(rows: Any, metric: str) -> dict[str, Any]:
    """Return SciPy's `V` or `VI` computed from all `rows`, so that it is not refitted per tile."""
    if metric not in _COVARIANCE_METRICS or len(rows) < 2:
        return {}
    if not (column_ranges := np.ptp(rows, axis=0)).all():
        raise ValueError(
            f"column {column_ranges.argmin()} is constant, so {metric} is undefined; drop it"
        )
    if metric == "seuclidean":
        return {"V": np.var(rows, axis=0, ddof=1)}
    if np.linalg.matrix_rank(np.atleast_2d(np.corrcoef(rows.T))) < rows.shape[1]:
        raise ValueError("the columns are linearly dependent, so mahalanobis is undefined")
    return {"VI": np.linalg.inv(np.atleast_2d(np.cov(rows.T))).T.copy()}
