import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_embed as ne
from tests.support.strategies import draw_graph, draw_relabeled_graph

SYMMETRIC_GRAPHS = [
    nx.petersen_graph(),
    nx.star_graph(12),
    nx.balanced_tree(3, 2),
    nx.grid_2d_graph(4, 4),
    nx.disjoint_union_all([nx.cycle_graph(4), nx.star_graph(4), nx.empty_graph(3)]),
]


def compute_reference_features(G, modes):
    """Compute all six feature families of a connected graph with no repeated eigenvalue."""
    A = nx.to_numpy_array(G)
    hops = nx.floyd_warshall_numpy(G, weight=None)
    values, vectors = np.linalg.eigh(A)
    memberships = (vectors**2).T[::-1]
    volumes = memberships @ A.sum(axis=1)
    mode_adjacency = memberships @ A @ memberships.T
    perimeters = [np.delete(mode_adjacency[k], k).sum() for k in range(modes)]
    cheeger = [perimeters[k] / min(volumes[k], np.delete(volumes, k).sum()) for k in range(modes)]
    pairs = [(k, other) for k in range(modes) for other in range(k, modes)]
    pair_features = [
        memberships[k] @ matrix @ memberships[other] for matrix in (A, hops) for k, other in pairs
    ]
    return np.r_[values[::-1][:modes], volumes[:modes], perimeters, cheeger, pair_features]


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.barabasi_albert_graph(620, 2, seed=1)])
def test_families_follow_their_definitions(G):
    expected = compute_reference_features(G, 4)
    assert np.allclose(ne.spectral_features([G], features="all", modes=4)[0], expected)
    assert np.allclose(ne.spectral_features([G], modes=4)[0], expected[:4])
    selected = ne.spectral_features([G], features=["cheeger", "volumes"], modes=4)[0]
    assert np.allclose(selected, np.r_[expected[12:16], expected[4:8]])


@given(draw_graph() | st.sampled_from(SYMMETRIC_GRAPHS), st.integers(1, 12), st.data())
def test_features_are_invariant_to_relabeling(G, modes, data):
    pair = [G, data.draw(draw_relabeled_graph(G))]
    first, second = ne.spectral_features(pair, features="all", modes=modes)
    assert np.allclose(first, second, atol=1e-7)
    assert not ne.spectral_features(pair, features="all", modes=modes, standardize=True).any()


def test_a_large_graph_whose_last_mode_repeats():
    G = nx.disjoint_union_all([nx.star_graph(16)] * 4 + [nx.wheel_graph(4)] * 500)
    A = nx.to_scipy_sparse_array(G)
    order = np.random.default_rng(0).permutation(len(G))
    rows = ne.spectral_features([A, A[order][:, order]], features="volumes", modes=1)
    assert np.allclose(rows, (16 + 1) / 2)  # half of the mode is on hubs, and half on leaves
    with pytest.raises(ValueError, match="repeats"):
        ne.spectral_features([A], features="volumes", modes=5)


def test_empty_edgeless_and_star_graphs():
    collection = [nx.Graph(), nx.empty_graph(1), nx.empty_graph(700), nx.star_graph(10_000)]
    assert np.allclose(
        ne.spectral_features(collection, modes=2), [[0, 0]] * 3 + [[100, 0]], atol=1e-6
    )
    assert np.isfinite(ne.spectral_features(collection[:3], features="all")).all()
    assert ne.spectral_features([], features="adjacency", modes=3).shape == (0, 6)


def test_any_container_and_storage():
    G = nx.karate_club_graph()
    forms = [G, nx.to_numpy_array(G), nx.to_pandas_adjacency(G), nx.MultiDiGraph(G)]
    expected = np.linalg.eigvalsh(forms[1])[::-1][:10]
    series = pd.Series(np.fromiter(forms, object), index=list("abcd"))
    for collection in forms, iter(forms), dict(zip("abcd", forms, strict=True)), series:
        assert np.allclose(ne.spectral_features(collection), [expected] * 4)


def test_errors_name_the_cause():
    G = nx.path_graph(3)
    with pytest.raises(TypeError, match="list or a dict"):
        ne.spectral_features(G)
    with pytest.raises(ValueError, match=r"graph 'b'.*\(0, 1\)"):
        ne.spectral_features({"a": G, "b": nx.Graph([(0, 1, {"weight": -1})])})
    with pytest.raises(ValueError, match="'volumes'"):
        ne.spectral_features([G], features="volume")
    with pytest.raises(ValueError, match="at most 50,000"):
        ne.spectral_features([nx.empty_graph(50_001)], features="all")


def test_clustered_eigenvalues_are_resolved():
    n = 20_000
    modes = np.arange(1, 11)
    path, cycle = ne.spectral_features([nx.path_graph(n), nx.cycle_graph(n)])
    assert np.allclose(path, 2 * np.cos(np.pi * modes / (n + 1)), rtol=0, atol=1e-12)
    assert np.allclose(cycle, 2 * np.cos(2 * np.pi * (modes // 2) / n), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "G",
    [
        nx.connected_caveman_graph(70, 10),
        nx.random_regular_graph(3, 700, seed=0),
        nx.barabasi_albert_graph(700, 1, seed=0),
        nx.gnm_random_graph(700, 400, seed=0),
        nx.disjoint_union_all([nx.cycle_graph(150)] * 3 + [nx.path_graph(300), nx.empty_graph(3)]),
        nx.lollipop_graph(60, 600),
    ],
)
def test_iterated_eigenvalues_match_lapack(G):
    expected = np.linalg.eigvalsh(nx.to_numpy_array(G))[::-1][:10]
    assert np.allclose(ne.spectral_features([G])[0], expected, rtol=0, atol=1e-9)


def test_unreachable_modes_have_max_distance_plus_one():
    G = nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(2))
    assert ne.spectral_features([G], features="distances", modes=2)[0, 1] == pytest.approx(2)
