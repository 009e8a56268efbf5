"""Writes the files in format_1/. Run it only under release 0.1.0.

Later formats store the same objects, and the tests rebuild the inputs from the functions here.
"""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np

import nx_embed as ne

OUTPUT_DIRECTORY = Path(__file__).parent / "format_1"
STORED_COUNT = 40  # the rows that were stored; the rest are added by the tests
BUILDERS = {
    "knn": lambda X: ne.knn_graph(X, 6),
    "knn_directed": lambda X: ne.knn_graph(X, 4, directed=True),
    "knn_mutual": lambda X: ne.knn_graph(X, 4, mutual=True, connect=True, metric="cityblock"),
    "epsilon": lambda X: ne.epsilon_graph(X, 0.9),
    "epsilon_automatic": ne.epsilon_graph,
    "k_mst": lambda X: ne.k_mst_graph(X, 2),
    "min_k_spanning_trees": lambda X: ne.min_k_spanning_trees_graph(X, 2),
    "k_edge_connected": lambda X: ne.k_edge_connected_graph(X, 2),
    "k_vertex_connected": lambda X: ne.k_vertex_connected_graph(X, 2),
    "b_matching": lambda X: ne.b_matching_graph(X, 4),
}


def create_sheet():
    """46 points near a slightly curved 3 x 2 sheet."""
    steps = np.arange(1, 47)
    a, b = 3 * (steps * 0.7548776662 % 1), 2 * (steps * 0.5698402910 % 1)
    return np.column_stack([a, b, 0.1 * np.sin(a)])


def create_layouts(X):
    H, labels = ne.knn_graph(X, 6), X[:, 0].astype(int)
    return {
        "spe": ne.spe_layout(H),
        "spe_sdp": ne.spe_sdp_layout(H),
        "spectral": ne.spectral_layout(H, matrix="laplacian"),
        "spectral_default": ne.spectral_layout(H),
        "eigenmap": ne.eigenmap_layout(H, bandwidth=2),
        "isomap": ne.isomap_layout(H),
        "stress": ne.stress_layout(H, weighting="sammon"),
        "mds": ne.mds_layout(np.linalg.norm(X[:, None] - X, axis=2)),
        "lle": ne.lle_layout(H, vectors=X),
        "local_mds": ne.local_mds_layout(H, vectors=X),
        "tetrahedral": ne.tetrahedral_layout(H),
        "mvu": ne.mvu_layout(H),
        "mve": ne.mve_layout(H),
        "pca": ne.pca_layout(vectors=X),
        "pca_rbf": ne.pca_layout(vectors=X, kernel="rbf", gamma=0.1),
        "lda": ne.lda_layout(vectors=X, labels=labels),
    }


def fit_models(X):
    from nx_embed.sklearn import GraphEmbedding

    models = {
        "default": GraphEmbedding(),
        "spe": GraphEmbedding("knn", "spe", n_neighbors=6),
        "cosine": GraphEmbedding(metric="cosine"),
        "pca": GraphEmbedding(layout="pca"),
        "functions": GraphEmbedding(ne.k_mst_graph, ne.stress_layout, n_neighbors=3),
    }
    return {name: model.fit(X) for name, model in models.items()}


def write_fixtures(output_directory):
    output_directory.mkdir(exist_ok=True)
    X = create_sheet()
    graphs = {name: build(X[:STORED_COUNT]) for name, build in BUILDERS.items()}
    fitted = fit_models(X[:STORED_COUNT])
    stored = {
        "layouts": create_layouts(X[:STORED_COUNT]),
        "graphs": graphs,
        "models": {
            name: (model, model.transform(X[STORED_COUNT:])) for name, model in fitted.items()
        },
        "functions": {
            name: getattr(ne, name)
            for name in ne.__all__
            if name.endswith(("_layout", "_graph")) or name == "from_vectors"
        },
    }
    for name, content in stored.items():
        (output_directory / f"{name}.pickle").write_bytes(pickle.dumps(content, protocol=4))
    for name in ("knn_mutual", "epsilon", "k_mst"):
        nx.write_graphml(graphs[name], output_directory / f"{name}.graphml")
        nx.write_gml(graphs[name], output_directory / f"{name}.gml")
        (output_directory / f"{name}.json").write_text(json.dumps(nx.node_link_data(graphs[name])))


if __name__ == "__main__":
    write_fixtures(OUTPUT_DIRECTORY)
