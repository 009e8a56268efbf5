"""A scikit-learn transformer: build a graph of the rows, lay it out, and place new rows in it."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.connectivity import builders
from nx_embed.connectivity.builders import near, neighbor_matrix, new_rows, points, record
from nx_embed.connectivity.builders.duplicates import label_duplicates
from nx_embed.driver.barycentric import compute_offset_grams, interpolate_positions
from nx_embed.extras import require_extra
from nx_embed.inputs.arcs import clip_negative_roundoff
from nx_embed.inputs.arguments import validate_choice, validate_count
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.positions import read_positions
from nx_embed.inputs.vectors import read_vectors
from nx_embed.layouts import (
    eigenmap,
    isomap,
    lda,
    lle,
    local_mds,
    mve,
    mvu,
    pca,
    spe,
    spe_sdp,
    spectral,
    stress,
    tetrahedral,
)
from nx_embed.layouts.pca.out_of_sample import PcaOptions, project_rows
from nx_embed.layouts.spe.drawing.mean_shift import find_neighbor_modes
from nx_embed.layouts.spe.drawing.vectors import compute_vector_layout
from nx_embed.neighbors.geodesic import GeodesicSpace
from nx_embed.runtime.progress import configure_progress, track_progress

with require_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data

_BUILDERS = [name.removesuffix("_graph") for name in builders.__all__ if name.endswith("_graph")]
_LAYOUTS: dict[str, Callable[..., Any]] = {
    "spe": spe.spe_layout,
    "spe_sdp": spe_sdp.spe_sdp_layout,
    "spectral": spectral.spectral_layout,
    "eigenmap": eigenmap.eigenmap_layout,
    "isomap": isomap.isomap_layout,
    "stress": stress.stress_layout,
    "mvu": mvu.mvu_layout,
    "mve": mve.mve_layout,
    "lle": lle.lle_layout,
    "local_mds": local_mds.local_mds_layout,
    "tetrahedral": tetrahedral.tetrahedral_layout,
    "pca": pca.pca_layout,
    "lda": lda.lda_layout,
}
_ROW_PARAMETERS = {"pos", "fixed", "groups", "vectors", "store_pos_as"}  # these refer to all rows
_LINEAR_LAYOUTS = ("pca", "lda")
_DEFAULT_NEIGHBOR_COUNT = 10
_MAX_EXACT_ROW_COUNT = 5000  # at twice this, exact search can take as long as the layout


class GraphEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embed rows by a builder and a layout. The default is an alternative to t-SNE or UMAP.

    That is the SPE drawing of the 10-nearest-neighbor graph. Above 5,000 rows its neighbors are
    found approximately, unless ``builder_params={"approximate": False}``.

    `transform` places each row independently among its nearest training rows, so a training row
    gets its own position back. PCA and LDA project instead. Positions are in the layout's own
    units.

    Parameters
    ----------
    builder : str or callable
        A builder such as `knn_graph`, its name without ``_graph``, or your own function from rows
        to a graph or a matrix, as in `from_vectors`. The k-NN graph is connected by default.
    layout : str or callable
        A layout such as `isomap_layout`, its name without ``_layout``, or your own function that
        takes a graph and ``dim``. It is given ``vectors`` and ``labels`` if it takes them.
    n_components : int
        The number of coordinates.
    n_neighbors : int, optional
        The builder's `k` or `b`. By default, the builder's own choice.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, ``"nan_euclidean"``, or a function of two rows.
        With ``"precomputed"``, `fit` takes a matrix of distances, and `transform` takes distances
        to the training rows. Either may be sparse, as from ``KNeighborsTransformer``.
    builder_params, layout_params : dict, optional
        Further keywords, such as ``{"epsilon": 0.5}`` or ``{"weighting": "sammon"}``.
    random_state : int, Generator, RandomState or None
        The layout's seed.

    Attributes
    ----------
    embedding_ : ndarray
        The positions of the training rows. In the default layout, repeated rows share a position.
    graph_ : NetworkX graph or None
        Their graph, on nodes 0..n-1. PCA and LDA need none. With SPE it is built when first read.
    report_ : Report or None
        The layout's report.

    References
    ----------
    Saul and Roweis, "Think Globally, Fit Locally", JMLR 2003, for out-of-sample extension.

    Examples
    --------
    >>> from nx_embed.sklearn import GraphEmbedding
    >>> X = np.arange(20.0)[:, None] * [0.6, 0.8]
    >>> ends = GraphEmbedding("knn", "isomap", n_components=1).fit(X).transform(X[[0, -1]])
    >>> print(np.ptp(ends).round(6))
    19.0
    """

    def __init__(
        self,
        builder: str | Callable[..., Any] = "knn",
        layout: str | Callable[..., Any] = "spe",
        *,
        n_components: int = 2,
        n_neighbors: int | None = None,
        metric: Any = "euclidean",
        builder_params: dict[str, Any] | None = None,
        layout_params: dict[str, Any] | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.builder = builder
        self.layout = layout
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.builder_params = builder_params
        self.layout_params = layout_params
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> GraphEmbedding:
        """Build the graph of `X` and lay it out. Only LDA uses `y`."""
        rows = self._validate_rows(X, copy=True, ensure_min_samples=2)
        layout = self._get_layout_function()
        dim = validate_count(self.n_components, "n_components")
        accepted_parameters = inspect.signature(layout, annotation_format=Format.STRING).parameters
        is_linear = _get_short_name(self.layout) in _LINEAR_LAYOUTS
        candidate_options: dict[str, Any] = {"seed": self.random_state}
        if _get_short_name(self.layout):
            candidate_options["scale"] = None
        if is_linear and self.metric != "euclidean":
            raise ValueError(
                f"{_get_short_name(self.layout)} projects the rows, so it takes no metric"
            )
        if "labels" in accepted_parameters:
            if y is None:
                raise ValueError("this layout requires y to be passed, but the target y is None")
            candidate_options["labels"] = np.ravel(np.asarray(y))
        options = {
            name: value for name, value in candidate_options.items() if name in accepted_parameters
        }
        params = self.layout_params or {}
        self.__dict__.pop("graph_", None)
        self._rows = rows
        self._building = None if is_linear else self._resolve_builder(rows.shape[0])
        is_default_spe = _get_short_name(self.layout) == "spe" and set(params) <= {
            "progress",
            "seed",
        }
        with configure_progress(params.get("progress")):
            distinct_rows, row_labels = self._merge_duplicates(is_default_spe)
            # vectors= would override any other metric, and SPE would read it as node attributes.
            is_spe = layout is spe.spe_layout
            if self.metric == "euclidean" and "vectors" in accepted_parameters and not is_spe:
                options["vectors"] = distinct_rows
            if is_default_spe:
                pos = self._compute_spe_layout(
                    distinct_rows, row_labels, dim, params.get("seed", self.random_state)
                )
            else:
                G = self.graph_ if distinct_rows is rows else self._build_graph(distinct_rows)
                pos = layout(G, dim=dim, **options | params)
        self.embedding_ = read_positions(range(distinct_rows.shape[0]), pos)[row_labels]
        self.report_: Any = getattr(pos, "report", None)
        self._n_features_out = dim
        neighbor_count = min(
            max(self.n_neighbors or _DEFAULT_NEIGHBOR_COUNT, dim + 1), rows.shape[0]
        )
        self._neighbors = 0 if is_linear else neighbor_count
        self._blends = _get_short_name(self.layout) != "spe"
        return self

    def __getattr__(self, name: str) -> Any:
        # A property would be evaluated by dir() and by scikit-learn's HTML representation.
        if name == "graph_" and "_building" in self.__dict__:
            self.graph_ = self._build_graph(self._rows)
        return object.__getattribute__(self, name)

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return the positions of the rows of `X`."""
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """Place each row of `X` in the fitted layout, which does not change."""
        check_is_fitted(self)
        rows = self._validate_rows(X, reset=False)
        if self.metric != "precomputed" and sparse.issparse(rows) != sparse.issparse(self._rows):
            rows = rows.toarray() if sparse.issparse(rows) else sparse.csr_array(rows)
        if _get_short_name(self.layout) == "lda":
            return lda.project_rows(self._rows, self.embedding_, rows)
        if not self._neighbors:
            options = PcaOptions(**dict(self.report_.options))
            kernel = (self.layout_params or {}).get("kernel")
            return project_rows(options, kernel, self._rows, self.embedding_, rows)
        neighbor_indices, distances = new_rows.find_nearest_old_rows(
            self._rows, rows, self.metric, self._neighbors
        )
        if not self._blends:
            return find_neighbor_modes(self.embedding_, neighbor_indices, distances)
        discontinuous = _get_short_name(self.layout) == "spe"
        batch_size = 1 + 4_000_000 // (self._neighbors * max(rows.shape[1], 100))
        batch_positions = []
        for start in track_progress(range(0, rows.shape[0], batch_size), "placing"):
            batch = slice(start, start + batch_size)
            offsets = distances[batch]
            if self.metric == "euclidean":
                offsets = compute_offset_grams(self._rows, neighbor_indices[batch], rows[batch])
            batch_positions.append(
                interpolate_positions(
                    self.embedding_, neighbor_indices[batch], offsets, discontinuous=discontinuous
                )
            )
        return np.vstack(batch_positions)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_search" in state:  # release 0.1.0 kept a scikit-learn search, and the graph itself
            search = state.pop("_search")
            del state["_origin"]
            state |= {"_neighbors": search.n_neighbors if search else 0, "_building": None}
            state["_blends"] = True  # under SPE too
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        tags.target_tags.required = _get_short_name(self.layout) == "lda"
        return tags

    def _validate_rows(self, X: Any, **check_options: Any) -> Any:
        allow_nan = self.metric == "nan_euclidean"
        rows = validate_data(
            self,
            X,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite="allow-nan" if allow_nan else True,
            **check_options,
        )
        if self.metric == "precomputed":
            distances = rows.data if sparse.issparse(rows) else rows
            if (min_distance := clip_negative_roundoff(distances).min(initial=0)) < 0:
                raise ValueError(
                    "Negative values in data: precomputed distances must not be negative, "
                    f"got {min_distance}"
                )
        return read_vectors(rows, allow_nan=allow_nan)[0] if sparse.issparse(rows) else rows

    def _get_layout_function(self) -> Callable[..., Any]:
        if callable(self.layout):
            return self.layout
        validate_choice(name := _get_short_name(self.layout), "layout", _LAYOUTS)
        return _LAYOUTS[name]

    def _resolve_builder(self, n: int) -> tuple[str, dict[str, Any]]:
        """Return the name and keyword arguments of the builder for `n` rows."""
        name = _get_short_name(self.builder)
        options = {"metric": self.metric, **(self.builder_params or {})}
        if callable(self.builder) and not name:
            return "from_vectors", {"builder": self.builder, **options}
        validate_choice(name, "builder", _BUILDERS)
        if self.n_neighbors is not None:
            if name == "epsilon":
                raise ValueError(
                    'epsilon_graph takes builder_params={"epsilon": ...}, not n_neighbors'
                )
            options["b" if name == "b_matching" else "k"] = self.n_neighbors
        if name == "knn":
            supports_approximate = (
                points.get_metric_name(options["metric"]) in near.APPROXIMATE_METRICS
            )
            options = {
                "connect": True,
                "approximate": supports_approximate and n > _MAX_EXACT_ROW_COUNT,
            } | options
        return f"{name}_graph", options

    def _is_neighbor_matrix(self) -> bool:
        """Return whether the training data is a sparse matrix that omits some distances."""
        if self.metric != "precomputed" or not sparse.issparse(self._rows):
            return False
        n = self._rows.shape[0]
        pair_count = n * (n - 1) // 2
        return (
            self._rows.nnz < pair_count
            or len(neighbor_matrix.read_neighbor_edges(self._rows)) < pair_count
        )

    def _merge_duplicates(self, is_default_spe: bool) -> tuple[Any, Ints]:
        """Return the rows to lay out, and each training row's index among them.

        Copies of a row take up each other's k nearest neighbors, which disconnects the graph.
        """
        rows = self._rows
        name, options = self._building or ("", {})
        identity = np.arange(rows.shape[0])
        has_row_arguments = not _ROW_PARAMETERS.isdisjoint(self.layout_params or ())
        if name != "knn_graph" or not _get_short_name(self.layout) or has_row_arguments:
            return rows, identity
        if self._is_neighbor_matrix():
            return rows, identity
        labels = label_duplicates(points.read_points(rows, options["metric"]))
        _, first_rows, counts = np.unique(labels, return_index=True, return_counts=True)
        k = validate_count(options.get("k", _DEFAULT_NEIGHBOR_COUNT), "k")
        # The other layouts tolerate a few copies, and then remain the layout of `graph_`.
        if len(counts) == 1 or counts.max() <= (1 if is_default_spe else max(k // 2, 1)):
            return rows, identity
        distinct = np.sort(first_rows)
        rows = rows[np.ix_(distinct, distinct)] if self.metric == "precomputed" else rows[distinct]
        return rows, np.searchsorted(distinct, first_rows[labels])

    def _get_builder_options(self, rows: Any) -> dict[str, Any]:
        """Return the builder's keywords, with `k` reduced if merging left too few `rows`."""
        options = dict((self._building or ("", {}))[1])
        if rows is not self._rows and "k" in options and options["k"] < self._rows.shape[0]:
            options["k"] = min(options["k"], rows.shape[0] - 1)
        return options

    def _build_graph(self, rows: Any) -> nx.Graph | None:
        if self._building is None:
            return None
        if self._is_neighbor_matrix():
            return neighbor_matrix.convert_to_graph(self._read_neighbor_matrix()[0])
        return getattr(builders, self._building[0])(rows, **self._get_builder_options(rows))

    def _read_neighbor_matrix(self) -> tuple[Edges, Edges]:
        """Return the k-NN edges among the stored pairs, and all stored pairs."""
        if _get_short_name(self.builder) != "knn" or self.builder_params:
            raise ValueError(
                'a sparse matrix of distances requires builder="knn" and no builder_params; '
                "pass a dense matrix of all distances otherwise"
            )
        k = _DEFAULT_NEIGHBOR_COUNT if self.n_neighbors is None else self.n_neighbors
        edges = neighbor_matrix.read_neighbor_edges(self._rows)
        return neighbor_matrix.select_nearest_edges(edges, validate_count(k, "n_neighbors")), edges

    def _compute_spe_layout(self, rows: Any, row_labels: Ints, dim: int, seed: Seed) -> Any:
        """Run SPE, which positions the components of a k-NN graph without connecting edges."""
        if self._is_neighbor_matrix():
            edges, stored_edges = self._read_neighbor_matrix()
            return compute_vector_layout(edges, GeodesicSpace(stored_edges), dim=dim, seed=seed)
        options = self._get_builder_options(rows)
        point_set = points.read_points(rows, options.pop("metric"))
        if _get_short_name(self.builder) == "knn":
            options["connect"] = (self.builder_params or {}).get("connect", False)
            edge_arrays = near.compute_knn_links(point_set, **options)[0]
        else:
            edge_arrays = record.read_links(self.graph_)
        return compute_vector_layout(
            Edges.from_pairs(point_set.space.n, *edge_arrays),
            point_set.space,
            dim=dim,
            seed=seed,
            repeated_fraction=float((np.bincount(row_labels)[row_labels] > 1).mean()),
        )


def _get_short_name(choice: Any) -> str:
    """Return the short name of a built-in builder or layout, or "" for a user-defined function."""
    if callable(choice):
        is_builtin = str(getattr(choice, "__module__", "")).startswith("nx_embed.")
        choice = choice.__name__ if is_builtin else ""
    return str(choice).removesuffix("_layout").removesuffix("_graph")
