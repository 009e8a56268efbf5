import os

import joblib
import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import nx_embed as ne
from nx_embed.graph_space.ica import compute_independent_components
from tests.support.manifolds import compute_disparity, stack_positions

GRAPHS_BY_FAMILY = {
    (kind, n): make(n)
    for kind, make in {
        "tree": lambda n: nx.random_labeled_tree(n, seed=n),
        "dense": lambda n: nx.gnp_random_graph(n, 0.6, seed=n),
        "ring": lambda n: nx.watts_strogatz_graph(n, 4, 0.05, seed=n),
    }.items()
    for n in range(20, 30)
}


@pytest.mark.parametrize("method", ["pca", "ica", "mds"])
def test_graphs_of_one_family_cluster(method):
    pos = ne.graph_space_layout(GRAPHS_BY_FAMILY, method=method, dim=3)
    assert list(pos) == list(GRAPHS_BY_FAMILY)
    nearest = np.argsort(cdist(stack_positions(pos), stack_positions(pos)), axis=1)[:, 1]
    assert (nearest // 10 == np.arange(30) // 10).mean() > 0.9


@pytest.mark.parametrize("method", ["pca", "mds"])
def test_axes_are_principal_components_of_standardized_spectra(method):
    spectra = [np.sort(nx.adjacency_spectrum(G).real)[::-1][:10] for G in GRAPHS_BY_FAMILY.values()]
    pos = ne.graph_space_layout(list(GRAPHS_BY_FAMILY.values()), method=method)
    assert list(pos) == list(range(30))
    assert compute_disparity(PCA(2).fit_transform(scale(spectra)), pos) < 1e-12


def test_ica_recovers_independent_sources():
    rng = np.random.default_rng(0)
    sources = np.column_stack([rng.random(3000), rng.laplace(size=3000)])
    actual = compute_independent_components(PCA().fit_transform(sources @ [[3, 2], [1, -1]]), rng)
    assert actual.converged
    assert (np.abs(np.corrcoef(sources.T, actual.vectors.T)[:2, 2:]).max(axis=1) > 0.995).all()


@pytest.mark.parametrize("method", ["pca", "ica", "mds"])
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_few_or_equal_graphs(method, count):
    pos = ne.graph_space_layout([nx.petersen_graph()] * count, method=method, dim=3)
    assert [position.tolist() for position in pos.values()] == [[0, 0, 0]] * count


def test_custom_distance_function():
    paths = [nx.path_graph(n) for n in range(1, 40)]
    calls = []

    def compute_size_difference(G, H):
        calls.append(1)
        return abs(len(G) - len(H))

    pos = ne.graph_space_layout(paths, distance=compute_size_difference, scale=None)
    assert np.allclose(pdist(stack_positions(pos)), pdist(np.arange(39)[:, None]))
    assert len(calls) == 39 * 38 // 2
    with pytest.raises(ValueError, match="between graphs 'a' and 'b' is nan"):
        ne.graph_distances({"a": paths[0], "b": paths[1]}, distance=lambda G, H: np.nan)
    with pytest.raises(ValueError, match='method="mds"'):
        ne.graph_space_layout(paths, method="pca", distance=compute_size_difference)
    with pytest.raises(ValueError, match="at most 30,000"):
        ne.graph_distances(paths * 1000)


def test_distance_between_spectra():
    pair = [nx.complete_graph(3), nx.path_graph(2)]  # 2, -1, -1 and 1, -1, 0
    assert np.allclose(ne.graph_distances(pair), [[0, 2**0.5], [2**0.5, 0]])
    assert ne.graph_distances(pair, distance="cityblock")[0, 1] == pytest.approx(2)


def test_jobs_run_on_a_dask_cluster():
    from dask.distributed import Client, LocalCluster

    expected = ne.spectral_features(GRAPHS_BY_FAMILY, features="volumes")
    address_options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **address_options) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        actual = ne.spectral_features(GRAPHS_BY_FAMILY, features="volumes", n_jobs=-1)
        executed_counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        process_ids = ne.graph_distances(
            [nx.Graph()] * 5, distance=lambda G, H: os.getpid(), n_jobs=-1
        )
        worker_process_ids = set(client.run(os.getpid).values())
    assert np.allclose(actual, expected)
    assert sum(executed_counts.values()) > 0
    assert set(process_ids[process_ids > 0]) <= worker_process_ids - {os.getpid()}
