"""Input generators, and the formats in which a caller can pass a graph."""

import networkx as nx
import numpy as np


def generate_wide_range_grid(n):
    """Generate a grid whose weights and lengths span nine orders of magnitude."""
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(*[round(n**0.5)] * 2))
    values = 10 ** np.random.default_rng(0).uniform(-9, 0, G.number_of_edges())
    for name in "weight", "length":
        nx.set_edge_attributes(G, dict(zip(G.edges, values.tolist(), strict=True)), name)
    return G


def generate_signed_graph(n):
    """Generate three groups, with positive weights within groups and negative weights between."""
    G = nx.gnm_random_graph(n, 6 * n, seed=0)
    rng = np.random.default_rng(0)
    for u, v, edge_data in G.edges(data=True):
        edge_data["weight"] = rng.lognormal() * (1 if u % 3 == v % 3 else -1)
    return G


def generate_small_components(n):
    G = nx.empty_graph(n)
    rng = np.random.default_rng(0)
    G.add_edges_from((v, v - 1 - int(rng.integers(v % 6))) for v in range(n) if v % 6)
    return G


def extract_largest_component(G):
    component = G.subgraph(max(nx.connected_components(G), key=len))
    return nx.convert_node_labels_to_integers(component)


GRAPH_FAMILIES = {
    "tree": lambda n: nx.barabasi_albert_graph(n, 1, seed=0),
    "star": lambda n: nx.star_graph(n - 1),
    "bipartite": lambda n: extract_largest_component(
        nx.bipartite.random_graph(n // 5, 4 * n // 5, 15 / n, 0)
    ),
    "expander": lambda n: extract_largest_component(nx.random_regular_graph(4, n, seed=0)),
    "blocks": lambda n: nx.connected_caveman_graph(max(n // 30, 3), min(30, n // 3)),
    "3-D mesh": lambda n: extract_largest_component(nx.grid_graph([round(n ** (1 / 3))] * 3)),
    "path": nx.path_graph,
    "components": generate_small_components,
    "nine orders": generate_wide_range_grid,
    "signed": generate_signed_graph,
}
_POINT_GENERATORS = {
    "line": lambda n, rng: rng.random((n, 1)) * [1, 2, 3],
    "lattice": lambda n, rng: np.column_stack(np.divmod(np.arange(n), round(n**0.5))) * 1.0,
    "repeats": lambda n, rng: rng.normal(size=(n // 10, 3))[rng.integers(n // 10, size=n)],
    "heavy tails": lambda n, rng: rng.standard_cauchy((n, 3)),
    "20-D noise": lambda n, rng: rng.normal(size=(n, 20)),
}
VECTOR_FAMILIES = {
    name: lambda n, make=make: make(n, np.random.default_rng(0))
    for name, make in _POINT_GENERATORS.items()
}
INPUT_FORMATS = {
    "graph": lambda G: G,
    "sparse": nx.to_scipy_sparse_array,
    "dense": nx.to_numpy_array,
}
