"""Shared by the local methods: per-component vectors, and contraction of duplicate points."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.driver.extension import Extension
from nx_embed.driver.method import Component, Method, Solution
from nx_embed.inputs.contraction import Contraction, contract_zero_edges
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, read_lengths
from nx_embed.inputs.vectors import read_dense_vectors
from nx_embed.result import Report

LocalSolver = Callable[[Component, Contraction, Floats | None], tuple[Floats, Report]]


class LocalOptions(NamedTuple):
    vectors: bool


def make_contracted_method(
    name: str, solver: LocalSolver, vectors: Floats | None, *, greedy: bool = True
) -> Method:
    """Return a method that passes `solver` the contracted component and its vectors.

    A `greedy` solver's result depends on the node order, so nodes are sorted by mean edge length.
    """

    def solve_component(component: Component) -> Solution:
        contraction = contract_zero_edges(component.edges)
        if contraction.edges.n == 1:
            return Solution(contraction.labels[:, None] * 0.0)
        if greedy and not contraction.edges.is_uniform:
            contraction = _permute_contraction(
                contraction,
                np.argsort(contraction.edges.weighted_degrees / contraction.edges.degrees),
            )
        if vectors is None or (not greedy and len(contraction.representatives) == len(vectors)):
            points, report = solver(component, contraction, vectors)
        else:
            points, report = solver(
                component, contraction, vectors[component.rows[contraction.representatives]]
            )
        return Solution(points[contraction.labels], report)

    options = LocalOptions(vectors=vectors is not None)
    return Method(
        name, solve_component, preserves_lengths=True, uses_rows=options.vectors, options=options
    )


def _permute_contraction(contraction: Contraction, order: Ints) -> Contraction:
    edges = contraction.edges
    new_indices = np.argsort(order).astype(np.int32)
    edges = Edges.from_pairs(edges.n, new_indices[edges.u], new_indices[edges.v], edges.values)
    return Contraction(
        edges,
        new_indices[contraction.labels],
        contraction.representatives[order],
        contraction.counts[order],
    )


def read_optional_vectors(graph: Graph, vectors: Any) -> Floats | None:
    return None if vectors is None else read_dense_vectors(graph, vectors)


def read_extension_input(extension: Extension) -> tuple[Graph, Floats | None]:
    """Return the graph and its vectors, with lengths in the vectors' units, as in the layout."""
    graph = read_lengths(extension.G, extension.length)
    edges = graph.edges
    vectors = read_optional_vectors(graph, extension.vectors)
    if vectors is None:
        return graph, None
    known_mask = np.array([node in extension.pos for node in graph.nodes], dtype=bool)
    # these set the scale
    sample_indices = np.flatnonzero(known_mask[edges.u] & known_mask[edges.v])
    sample_indices = sample_indices[:: 1 + len(sample_indices) // 2000]
    total_distance = np.linalg.norm(
        vectors[edges.u[sample_indices]] - vectors[edges.v[sample_indices]], axis=1
    ).sum()
    factor = total_distance / (edges.values[sample_indices].sum() or 1.0) or 1.0
    return replace(graph, edges=edges.with_values(edges.values * factor)), vectors
