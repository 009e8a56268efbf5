import subprocess
import sys
import warnings
from collections import Counter
from importlib.metadata import entry_points

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from tests.support.strategies import draw_connected_graph

BACKEND_FUNCTIONS = [
    "algebraic_connectivity",
    "fiedler_vector",
    "spectral_ordering",
    "spectral_bisection",
]
# A pytest plugin that logs each call to the backend and to NetworkX's own implementation.
SPY_PLUGIN_SOURCE = f"""
import functools
from networkx.linalg import algebraicconnectivity as reference
from nx_embed import backend

def log_calls(name, function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        with open("calls.txt", "a") as log:
            print(name, file=log)
        return function(*args, **kwargs)
    return wrapper

for name in {BACKEND_FUNCTIONS!r} + ["compute_laplacian_eigenpairs"]:
    setattr(backend, name, log_calls(name, getattr(backend, name)))
reference._preprocess_graph = log_calls("networkx", reference._preprocess_graph)
"""


def test_networkx_own_tests_pass_through_the_backend(tmp_path):
    (tmp_path / "spy_plugin.py").write_text(SPY_PLUGIN_SOURCE)
    suite = ["--pyargs", "networkx.linalg.tests.test_algebraic_connectivity"]
    plugins = [
        "-p",
        "spy_plugin",
        "-p",
        "networkx.conftest",
        "-p",
        "no:cacheprovider",
        "--noconftest",
    ]
    command = [
        sys.executable,
        "-m",
        "pytest",
        *plugins,
        "--backend=embed",
        "--fallback-to-nx",
        *suite,
    ]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    assert not any(word in process.stdout.splitlines()[-1] for word in ("xfail", "skip"))
    calls = Counter((tmp_path / "calls.txt").read_text().split())
    assert set(calls) == {*BACKEND_FUNCTIONS, "compute_laplacian_eigenpairs"}
    assert calls["compute_laplacian_eigenpairs"] > 50


def test_importing_networkx_loads_none_of_this_package():
    check = "import networkx, sys; print('nx_embed' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"
    assert "embed" in nx.config.backends
    assert not entry_points(group="networkx.backend_info", name="embed")


def assert_fiedler_eigenpair(G, normalized):
    L = (nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix)(G).toarray()
    value = nx.algebraic_connectivity(G, normalized=normalized, backend="embed")
    vector = nx.fiedler_vector(G, normalized=normalized, backend="embed")
    assert value == pytest.approx(np.linalg.eigvalsh(L)[1], rel=1e-8)
    assert np.allclose(L @ vector, value * vector, atol=1e-8)
    assert np.linalg.norm(vector) == pytest.approx(1)


@pytest.mark.parametrize("normalized", [False, True])
@given(G=draw_connected_graph(3))
def test_small_graphs(G, normalized):
    assert_fiedler_eigenpair(G, normalized)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("G", [nx.grid_2d_graph(20, 20), nx.barabasi_albert_graph(400, 3, seed=0)])
def test_larger_graphs(G, normalized):
    assert_fiedler_eigenpair(G, normalized)


def test_weight_change_takes_effect_without_cache_warning():
    G = nx.path_graph(2)
    with warnings.catch_warnings(action="error"):
        assert nx.algebraic_connectivity(G, backend="embed") == pytest.approx(2)
        G.edges[0, 1]["weight"] = -3
        assert nx.algebraic_connectivity(G, backend="embed") == pytest.approx(6)


def test_bisection_keeps_tuple_nodes_and_global_random_state():
    state = np.random.get_state()[1:3]  # noqa: NPY002
    halves = nx.spectral_bisection(nx.grid_2d_graph(4, 2), backend="embed")
    assert [sorted({x for x, _ in half}) for half in halves] == [[0, 1], [2, 3]]
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


def test_a_tiny_eigenvalue_converges_at_networkx_default_tolerance():
    value = nx.algebraic_connectivity(nx.path_graph(100_000), backend="embed")
    assert value == pytest.approx(4 * np.sin(np.pi / 200_000) ** 2, rel=1e-8)


def test_parallel_edges_add_by_absolute_value():
    G = nx.MultiGraph([(0, 1, {"weight": -2}), (0, 1)])
    assert nx.algebraic_connectivity(G, backend="embed") == pytest.approx(6)


def test_bisection_accepts_numpy_random_module_as_seed():
    halves = nx.spectral_bisection(nx.path_graph(4), seed=np.random, backend="embed")
    assert halves == ({0, 1}, {2, 3})
