"""One case per public function: its peers, and its arguments, which are built before timing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial import KDTree, distance
from sklearn.neighbors import kneighbors_graph

import nx_embed as ne
from nx_embed.sklearn import GraphEmbedding
from tests.benchmarks.sweep import peers


class Case(NamedTuple):
    """A benchmark case. `make_arguments` returns None for an input that `function` rejects."""

    function: Callable
    peers: Sequence[Callable] = ()
    make_arguments: Callable = lambda given: (given,)
    repeatable: bool = True


def make_random_positions(G, seed=0):
    return peers.make_position_dict(np.random.default_rng(seed).random((peers.count_nodes(G), 2)))


def make_position_arguments(G):
    return G, make_random_positions(G)


def make_group_arguments(G):
    return G, {node: node % 5 for node in range(peers.count_nodes(G))}


def make_layer_arguments(G):
    return G, {node: (np.nan, node % 6) for node in range(peers.count_nodes(G))}


def make_spe_layout_arguments(G):
    return G, ne.spe_layout(G)


def make_snapshot_arguments(G):
    return ([G, nx.restricted_view(G, list(G)[::20], []).copy()],)


def remove_overlaps_on_large_figure(G, pos):
    """Call `remove_overlaps` on a figure sized so that the markers cover a fifth of it."""
    figure_inches = 0.2 * len(pos) ** 0.5 + 1
    return ne.plot.remove_overlaps(
        G, pos, node_size=30, ax=Figure((figure_inches, figure_inches)).subplots()
    )


def restrict_to_graphs(make_arguments):
    return lambda G: make_arguments(G) if isinstance(G, nx.Graph) else None


def make_connected_graph_arguments(G):
    return (G,) if isinstance(G, nx.Graph) and nx.is_connected(G) else None


def make_radius_arguments(X):
    """Return `X` and a radius within which few points have more than eight neighbors."""
    return X, float(np.quantile(KDTree(X).query(X[:200], 9)[0][:, -1], 0.02))


def make_add_points_arguments(X):
    old_count = len(X) - 1 - len(X) // 200
    return ne.knn_graph(X[:old_count], 4), X[:old_count], X[old_count:]


def wrap_with_rendering(draw):
    def draw_and_render(*arguments):
        figure = Figure()
        draw(*arguments, ax=figure.subplots())
        FigureCanvasAgg(figure).draw()

    return draw_and_render


def wrap_with_knn_graph(layout):
    return lambda X: layout(ne.knn_graph(X, 8), vectors=X)


_LAYOUTS = "spe spe_sdp spectral eigenmap isomap stress lle local_mds tetrahedral mvu mve"
_LAYOUT_PEERS = {
    "spe": [peers.run_graph_tsne],
    "spectral": peers.SPECTRAL,
    "isomap": [peers.run_isomap],
    "stress": [peers.run_sgd_stress],
}
_SCORES = "neighbor_recall gari is_structure_preserving reconstruct stress residual_variance"
_BUILDERS = "knn k_mst min_k_spanning_trees k_edge_connected k_vertex_connected b_matching"
_BUILDER_PEERS = {"knn": [peers.build_knn_graph], "k_mst": [peers.build_k_mst_graph]}
_VECTOR_LAYOUTS = {
    "lle": [peers.LLE],
    "local_mds": [peers.LTSA],
    "tetrahedral": [],
    "mvu": [],
    "mve": [],
}

GRAPH_CASES = {
    **{
        f"{name}_layout": Case(getattr(ne, f"{name}_layout"), _LAYOUT_PEERS.get(name, ()))
        for name in _LAYOUTS.split()
    },
    "spe_layout(dim=3)": Case(partial(ne.spe_layout, dim=3)),
    "spe_layout(dim=32)": Case(partial(ne.spe_layout, dim=32)),
    "spe_layout(groups)": Case(
        lambda G, groups: ne.spe_layout(G, groups=groups), (), make_group_arguments
    ),
    "spe_layout(rows)": Case(
        lambda G, pos: ne.spe_layout(G, pos=pos, fixed=pos), (), make_layer_arguments
    ),
    "spe_layout(pos)": Case(
        lambda G, pos: ne.spe_layout(G, pos=pos), (), make_spe_layout_arguments
    ),
    "sequence_layout": Case(ne.sequence_layout, (), restrict_to_graphs(make_snapshot_arguments)),
    "spe_layout(dim=None)": Case(partial(ne.spe_layout, dim=None)),
    **{
        name: Case(getattr(ne, name), (), make_position_arguments)
        for name in [*_SCORES.split(), "strong_recall", "trustworthiness"]
    },
    "intrinsic_dimension": Case(ne.intrinsic_dimension),
    "extend_layout": Case(
        ne.extend_layout, (), lambda G: (G, dict([*make_random_positions(G).items()][5:]))
    ),
    "store_coordinates": Case(
        ne.store_coordinates, (), restrict_to_graphs(make_position_arguments)
    ),
    "spectral_features": Case(
        lambda G: ne.spectral_features([G]), [peers.compute_leading_eigenvalues]
    ),
    "graph_distances": Case(lambda G: ne.graph_distances([G, nx.path_graph(9)])),
    "graph_space_layout": Case(lambda G: ne.graph_space_layout([G, nx.path_graph(9)])),
    "fiedler_vector(backend)": Case(
        partial(nx.fiedler_vector, backend="embed"),
        [partial(nx.fiedler_vector, method=method) for method in ("lanczos", "lobpcg")],
        make_connected_graph_arguments,
    ),
    "plot.draw": Case(wrap_with_rendering(ne.plot.draw), (), make_position_arguments),
    "plot.remove_overlaps": Case(remove_overlaps_on_large_figure, (), make_spe_layout_arguments),
    "plot.errors": Case(wrap_with_rendering(ne.plot.errors), (), make_position_arguments),
    "plot.shepard": Case(wrap_with_rendering(ne.plot.shepard), (), make_position_arguments),
    "plot.compare": Case(
        wrap_with_rendering(ne.plot.compare), (), lambda G: (G, [make_random_positions(G)])
    ),
}
VECTOR_CASES = {
    **{
        f"{name}_graph": Case(
            getattr(ne, f"{name}_graph"), _BUILDER_PEERS.get(name, ()), lambda X: (X, 4)
        )
        for name in _BUILDERS.split()
    },
    "knn_graph(approximate)": Case(
        partial(ne.knn_graph, approximate=True), [peers.build_knn_graph], lambda X: (X, 4)
    ),
    "epsilon_graph": Case(ne.epsilon_graph, [peers.build_epsilon_graph], make_radius_arguments),
    "from_vectors": Case(lambda X: ne.from_vectors(X, partial(kneighbors_graph, n_neighbors=4))),
    "add_points": Case(ne.add_points, (), make_add_points_arguments, repeatable=False),
    "pca_layout": Case(lambda X: ne.pca_layout(vectors=X), [peers.PCA]),
    "pca_layout(rbf)": Case(
        lambda X: ne.pca_layout(vectors=X, kernel="rbf", gamma=1 / X.shape[1]), [peers.KERNEL_PCA]
    ),
    "lda_layout": Case(
        lambda X, labels: ne.lda_layout(vectors=X, labels=labels),
        [peers.LDA],
        lambda X: (X, np.arange(len(X)) % 3),
    ),
    "mds_layout": Case(
        ne.mds_layout, [peers.MDS], lambda X: (distance.cdist(X, X),) if len(X) <= 20_000 else None
    ),
    **{
        f"{name}_layout(vectors)": Case(wrap_with_knn_graph(getattr(ne, f"{name}_layout")), rivals)
        for name, rivals in _VECTOR_LAYOUTS.items()
    },
    "intrinsic_dimension(vectors)": Case(wrap_with_knn_graph(ne.intrinsic_dimension)),
    "trustworthiness(vectors)": Case(
        lambda X, Y: ne.trustworthiness(
            nx.empty_graph(len(X)), peers.make_position_dict(Y), vectors=X
        ),
        [peers.compute_trustworthiness],
        lambda X: (X, np.random.default_rng(0).random((len(X), 2))),
    ),
    "GraphEmbedding": Case(lambda X: GraphEmbedding().fit(X).transform(X[:10]), [peers.run_tsne]),
    "align_layout": Case(
        ne.align_layout,
        [peers.align_positions],
        lambda X: (peers.make_position_dict(X), peers.make_position_dict(X[:, ::-1])),
    ),
    "plot.spectrum": Case(
        wrap_with_rendering(ne.plot.spectrum), (), lambda X: (peers.make_position_dict(X),)
    ),
}
