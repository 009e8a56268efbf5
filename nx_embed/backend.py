"""The NetworkX backend ``embed``: NetworkX's Fiedler functions, computed by our eigensolver.

The functions follow NetworkX's semantics, not this package's: absolute weights are used, a missing
weight is 1, and opposite arcs are summed. `method` is checked but has no effect.

>>> round(nx.algebraic_connectivity(nx.cycle_graph(6), backend="embed"), 9)
1.0
"""

import warnings
from collections.abc import Hashable
from itertools import compress
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats
from nx_embed.driver.components import split_components
from nx_embed.inputs.arguments import create_rng
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.from_networkx import list_edges
from nx_embed.linalg.eigen import compute_laplacian_eigenpairs
from nx_embed.result import ConvergenceWarning

_METHODS = ("tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg")
_MIN_TOLERANCE = 1e-10  # the smallest relative residual attainable despite rounding error


def convert_from_nx(G: nx.Graph, *args: Any, **kwargs: Any) -> nx.Graph:
    """Return `G` itself. Reading it on each call is fast, and unlike a copy cannot become stale."""
    return G


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


class _Options(NamedTuple):
    """The arguments after the graph in NetworkX's four functions."""

    weight: Hashable | None = "weight"
    normalized: bool = False
    tol: float = 1e-8
    method: str = "tracemin_pcg"
    seed: Any = None


def algebraic_connectivity(G: nx.Graph, *args: Any, **kwargs: Any) -> float:
    options = _Options(*args, **kwargs)
    edges = _read_undirected(G, options)
    return 0.0 if edges.component_labels.any() else _compute_fiedler_pair(edges, options)[0]


def fiedler_vector(G: nx.Graph, *args: Any, **kwargs: Any) -> Floats:
    options = _Options(*args, **kwargs)
    edges = _read_undirected(G, options)
    if edges.component_labels.any():
        raise nx.NetworkXError("graph is not connected.")
    return np.array([1.0, -1.0]) if edges.n == 2 else _compute_fiedler_pair(edges, options)[1]


def spectral_ordering(G: nx.Graph, *args: Any, **kwargs: Any) -> list[Hashable]:
    if not len(G):
        raise nx.NetworkXError("graph is empty.")
    options = _Options(*args, **kwargs)
    edges = _read_edges(G, options)
    nodes = list(G)
    component_keys = np.arange(edges.n)
    fiedler_values = np.zeros(edges.n)
    for rows, component_edges in split_components(edges):
        component_keys[rows] = rows[0]
        if component_edges.n > 2:
            fiedler_values[rows] = _compute_fiedler_pair(component_edges, options)[1]
    return [nodes[row] for row in np.lexsort((fiedler_values, component_keys)).tolist()]


def spectral_bisection(G: nx.Graph, *args: Any, **kwargs: Any) -> tuple[set[Any], set[Any]]:
    negative_nodes = set(compress(G, fiedler_vector(G, *args, **kwargs) < 0))
    return negative_nodes, set(G) - negative_nodes


def _read_undirected(G: nx.Graph, options: _Options) -> Edges:
    if G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    if len(G) < 2:
        raise nx.NetworkXError("graph has less than two nodes.")
    return _read_edges(G, options)


def _read_edges(G: nx.Graph, options: _Options) -> Edges:
    # NetworkX has just cached G as its own conversion, and would warn next time that it is stale.
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop("embed", None)
    if options.method not in _METHODS:
        raise nx.NetworkXError(f"unknown method {options.method!r}.")
    edge_list = list_edges(G, with_data=True)
    weights = np.abs(edge_list.read_values(options.weight, signed=True))
    edges = Edges.from_pairs(len(G), edge_list.tails, edge_list.heads, weights, np.add)
    return edges.select_subset(edges.values > 0)


def _compute_fiedler_pair(edges: Edges, options: _Options) -> tuple[float, Floats]:
    """Return the second eigenvalue and its unit eigenvector, signed as in NetworkX (v[0] <= 0)."""
    _, normalized, tol, _, seed = options
    # With no seed, NetworkX passes NumPy's global generator, whose state must not change.
    rng = create_rng(0 if seed in (None, np.random, np.random.mtrand._rand) else seed)
    eigenpairs = compute_laplacian_eigenpairs(
        edges, 1, rng, normalized=normalized, tolerance=max(tol, _MIN_TOLERANCE)
    )
    if not eigenpairs.converged:
        warnings.warn(f"the eigensolver did not reach {tol=}", ConvergenceWarning, stacklevel=3)
    vector = eigenpairs.vectors[:, 0] * (np.sqrt(edges.weighted_degrees) if normalized else 1.0)
    return float(eigenpairs.values[0]), -vector if vector[0] > 0 else vector
