"""Runs every docstring example, with ``nx``, ``np`` and ``ne`` imported."""

import doctest
import importlib
import inspect
import pkgutil

import networkx as nx
import numpy as np
import pytest

import nx_embed as ne

MODULES = [module.name for module in pkgutil.walk_packages(ne.__path__, "nx_embed.")]
EXAMPLES = {
    test.name: test
    for name in MODULES
    for test in doctest.DocTestFinder().find(
        importlib.import_module(name), extraglobs={"nx": nx, "np": np, "ne": ne}
    )
    if test.examples
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_docstring_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner().run(EXAMPLES[name]).failed == 0


def test_every_public_function_has_an_example():
    functions = filter(inspect.isfunction, (getattr(ne, name) for name in ne.__all__))
    assert {f"{f.__module__}.{f.__name__}" for f in functions} <= set(EXAMPLES)
