"""One fixed-length vector for each graph."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.graph_space.jobs import run_jobs
from nx_embed.graph_space.modes import (
    compute_leading_eigenvalues,
    compute_memberships,
    compute_mode_distances,
)
from nx_embed.inputs.arguments import check_size_limit, validate_choice, validate_count
from nx_embed.inputs.collection import GraphCollection, read_collection
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import read_weights
from nx_embed.runtime.progress import configure_progress, track_progress

FEATURE_FAMILIES = ("eigenvalues", "volumes", "perimeters", "cheeger", "adjacency", "distances")
_MAX_NODES_FOR_DISTANCES = 50_000
_MAX_MODE_COUNT = 200
_MATRIX_ENTRIES_PER_JOB = 200_000
_ROUNDING_TOLERANCE = 1e-9  # relative to a family's largest value


def spectral_features(
    graphs: GraphCollection,
    *,
    features: str | Iterable[str] = "eigenvalues",
    modes: int = 10,
    weight: Hashable | None = "weight",
    standardize: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """Describe each graph by the leading modes of its adjacency matrix A.

    Mode k belongs to the k-th largest eigenvalue, and gives each node a membership s_k: the square
    of its entry in the eigenvector, averaged over the eigenspace if the eigenvalue repeats.
    Renaming or reordering the nodes therefore changes nothing. Modes that a small graph lacks are
    zero.

    Parameters
    ----------
    graphs : list or dict
        NetworkX graphs or adjacency matrices, of any sizes. Direction and loops are ignored.
    features : str or list of str
        ``"all"``, or some of these families, whose columns come in the order given. The last two
        have a column for each pair k ≤ l, row by row, and the others one for each mode.

        - ``"eigenvalues"``, in descending order.
        - ``"volumes"``: the mean degree in a mode, s_kᵀA1.
        - ``"perimeters"``: the part of that which leads to other modes, s_kᵀA(1 − s_k).
        - ``"cheeger"``: the perimeter over the smaller of the mode's and its complement's volume.
        - ``"adjacency"``: s_kᵀA s_l.
        - ``"distances"``: the mean hop count from one mode to another, for up to 50,000 nodes.
    modes : int
        How many modes to use, up to 200.
    weight : hashable or None
        The edge attribute that holds weights. ``None`` counts each edge as 1.
    standardize : bool
        Center each column and scale it by its standard deviation over the collection, so that all
        families, and all columns within a family, have equal weight.
    n_jobs : int, optional
        The number of joblib workers; −1 is all. ``joblib.parallel_config`` can point at a cluster.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    ndarray
        One row for each graph, in order.

    References
    ----------
    Luo, Wilson and Hancock, "Spectral Embedding of Graphs", Pattern Recognition 2003. This
    implementation uses memberships instead of signed eigenvectors.

    Examples
    --------
    >>> ne.spectral_features([nx.complete_graph(3), nx.path_graph(2)], modes=3).round(6)
    array([[ 2., -1., -1.],
           [ 1., -1.,  0.]])
    """
    families = _read_families(features)
    modes = validate_count(modes, "modes")
    check_size_limit(
        _MAX_MODE_COUNT,
        modes,
        operation="spectral_features",
        alternative="Use fewer.",
        unit="modes",
    )
    column_counts = [
        modes * (modes + 1) // 2 if name in FEATURE_FAMILIES[4:] else modes for name in families
    ]
    with configure_progress(progress):
        keyed_graphs = read_collection(graphs).items()
        edge_tables = [
            _read_edges(key, G, weight, families)
            for key, G in track_progress(keyed_graphs, "reading")
        ]
        batches = _create_batches(edge_tables)
        jobs = [([edge_tables[row] for row in batch], families, modes) for batch in batches]
        results = run_jobs(_compute_features, jobs, n_jobs, "spectra")
    rows = np.empty((len(edge_tables), sum(column_counts)))
    for batch, result in zip(batches, results, strict=True):
        rows[batch] = result
    if standardize and len(rows):
        return np.hstack(
            [
                _standardize_family(family)
                for family in np.hsplit(rows, np.cumsum(column_counts)[:-1])
            ]
        )
    return rows


def _read_families(features: str | Iterable[str]) -> Sequence[str]:
    names = [features] if isinstance(features, str) else list(features)
    for name in names or [""]:
        validate_choice(name, "features", (*FEATURE_FAMILIES, "all"))
    return FEATURE_FAMILIES if "all" in names else names


def _read_edges(key: Hashable, G: Any, weight: Hashable | None, families: Sequence[str]) -> Edges:
    try:
        edges = read_weights(G, weight, allow_distances=True).edges
        if "distances" in families:
            job = 'features="distances"'
            alternative = "Remove it from features."
            check_size_limit(
                _MAX_NODES_FOR_DISTANCES, edges.n, operation=job, alternative=alternative
            )
    except (TypeError, ValueError) as error:
        raise type(error)(f"in graph {key!r}, {error}") from None
    return edges


def _create_batches(edge_tables: Sequence[Edges]) -> list[list[int]]:
    """Batch graphs of equal size, largest first, so that each batch needs one LAPACK call."""
    by_size = defaultdict(list)
    for row, edges in enumerate(edge_tables):
        by_size[edges.n].append(row)
    batches = []
    for n, rows in sorted(by_size.items(), reverse=True):
        batch_size = 1 + _MATRIX_ENTRIES_PER_JOB // (n * n + 100)
        batches += [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]
    return batches


def _compute_features(graphs: Sequence[Edges], families: Sequence[str], mode_count: int) -> Floats:
    if list(families) == ["eigenvalues"]:
        return compute_leading_eigenvalues(graphs, mode_count)
    upper_indices = np.triu_indices(mode_count)
    rows = []
    for edges in graphs:
        values, memberships_by_mode = compute_memberships(edges, mode_count)
        mode_adjacency = memberships_by_mode.T @ (
            (edges.to_dense() if edges.n < 100 else edges.to_sparse()) @ memberships_by_mode
        )
        volumes = edges.weighted_degrees @ memberships_by_mode
        perimeters = volumes - mode_adjacency.diagonal()
        min_volumes = np.minimum(volumes, edges.weighted_degrees.sum() - volumes)
        # A mode supported on isolated nodes has zero volume, up to rounding error.
        has_volume = min_volumes > _ROUNDING_TOLERANCE * values[0]
        features_by_family = {
            "eigenvalues": values,
            "volumes": volumes,
            "perimeters": perimeters,
            "cheeger": np.divide(
                perimeters, min_volumes, out=np.zeros(mode_count), where=has_volume
            ),
            "adjacency": mode_adjacency[upper_indices],
        }
        if "distances" in families:
            features_by_family["distances"] = compute_mode_distances(edges, memberships_by_mode)[
                upper_indices
            ]
        rows.append(np.concatenate([features_by_family[name] for name in families]))
    return np.array(rows)


def _standardize_family(family: Floats) -> Floats:
    """Scale columns to equal variances that sum to 1. Those constant up to rounding become zero."""
    column_std = family.std(axis=0)
    nonconstant_mask = column_std > 100 * _ROUNDING_TOLERANCE * np.abs(family).max()
    factors = np.divide(
        1,
        column_std * np.sqrt(nonconstant_mask.sum()),
        out=np.zeros(len(column_std)),
        where=nonconstant_mask,
    )
    return (family - family.mean(axis=0)) * factors
