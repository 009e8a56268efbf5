import importlib
import inspect
import sys

import networkx as nx
import pytest

import nx_embed as ne


def test_missing_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[plot\]"'):
        ne.plot.spectrum([1.0])


def test_missing_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "nx_embed.sklearn", raising=False)
    with pytest.raises(ModuleNotFoundError, match="pip install scikit-learn"):
        importlib.import_module("nx_embed.sklearn")


def test_only_the_clarabel_solver_requires_cvxpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    assert ne.spe_sdp_layout(nx.cycle_graph(5)).report.solver == "native"
    with pytest.raises(ModuleNotFoundError, match='solver="clarabel" requires cvxpy'):
        ne.spe_sdp_layout(nx.cycle_graph(5), solver="clarabel")


def test_public_signatures_can_be_inspected():
    """On Python 3.14, `inspect.signature` evaluates the deferred annotations."""
    functions = [getattr(module, name) for module in (ne, ne.plot) for name in module.__all__]
    assert all(map(inspect.signature, filter(inspect.isfunction, functions)))
