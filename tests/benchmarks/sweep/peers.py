"""Equivalent calls in other libraries, with the same input and result types as ours."""

from functools import partial

import networkx as nx
import numpy as np
import s_gd2
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.sparse.linalg import eigsh
from scipy.spatial import distance, procrustes
from sklearn import decomposition, discriminant_analysis, manifold, neighbors

from tests.benchmarks import drawing, spectral


def count_nodes(G):
    return len(G) if isinstance(G, nx.Graph) else G.shape[0]


def make_position_dict(points):
    return dict(enumerate(points))


def convert_to_csr(G):
    if isinstance(G, nx.Graph):
        return spectral.convert_to_csr(G)
    A = sparse.csr_matrix(G, dtype=float)
    return sparse.csr_matrix((A.data, A.indices.astype(np.int32), A.indptr.astype(np.int32)))


def require_dense_size(n):
    if n > 20_000:
        raise MemoryError("this peer allocates an n × n matrix and requires n <= 20,000")


def run_graph_tsne(G):
    return drawing.run_graph_tsne(G if isinstance(G, nx.Graph) else nx.Graph(G))


def run_sgd_stress(G):
    if isinstance(G, nx.Graph):
        u, v = np.array(G.edges, dtype=np.int32).T.copy()
        lengths = list(nx.get_edge_attributes(G, "length").values()) or None
    else:
        upper = sparse.triu(G)
        u = upper.row.astype(np.int32)
        v = upper.col.astype(np.int32)
        lengths = upper.data * 1.0
        lengths = None if (lengths == 1).all() else lengths
    if count_nodes(G) > 5000:
        return make_position_dict(s_gd2.layout_sparse(u, v, 200, lengths))
    return make_position_dict(s_gd2.layout(u, v, lengths))


def run_isomap(G):
    require_dense_size(count_nodes(G))
    kernel_pca = decomposition.KernelPCA(2, kernel="precomputed")
    return make_position_dict(
        kernel_pca.fit_transform(-0.5 * shortest_path(convert_to_csr(G)) ** 2)
    )


def compute_leading_eigenvalues(G):
    if count_nodes(G) > 600:
        return eigsh(convert_to_csr(G), 10, which="LA", tol=1e-9, return_eigenvectors=False)
    return np.linalg.eigvalsh(convert_to_csr(G).toarray())[-10:]


def build_k_mst_graph(X, k):
    require_dense_size(len(X))
    distances = distance.cdist(X, X)
    trees = []
    for _ in range(k):
        trees.append(minimum_spanning_tree(distances).tocoo())
        distances[trees[-1].row, trees[-1].col] = distances[trees[-1].col, trees[-1].row] = 0
    return nx.from_scipy_sparse_array(sum(trees))


def compute_trustworthiness(X, points):
    require_dense_size(len(X))
    return manifold.trustworthiness(X, points)


def run_tsne(X):
    from openTSNE import TSNE

    return TSNE(n_jobs=-1).fit(X).transform(X[:10])


def align_positions(pos, reference):
    return make_position_dict(
        procrustes(*(np.array(list(layout.values())) for layout in (reference, pos)))[1]
    )


def build_knn_graph(X, k):
    return nx.from_scipy_sparse_array(neighbors.kneighbors_graph(X, k, mode="distance"))


def build_epsilon_graph(X, radius):
    return nx.from_scipy_sparse_array(neighbors.radius_neighbors_graph(X, radius, mode="distance"))


def wrap_estimator(estimator):
    return lambda *data: make_position_dict(estimator.fit_transform(*data))


SPECTRAL = [
    partial(lambda solve, G: make_position_dict(solve(convert_to_csr(G))), solve)
    for solve in spectral.PEERS.values()
]
MDS = wrap_estimator(manifold.ClassicalMDS(2, metric="precomputed"))
PCA = wrap_estimator(decomposition.PCA(2))
KERNEL_PCA = wrap_estimator(decomposition.KernelPCA(2, kernel="rbf"))
LDA = wrap_estimator(discriminant_analysis.LinearDiscriminantAnalysis())
LLE = wrap_estimator(manifold.LocallyLinearEmbedding(n_neighbors=8))
LTSA = wrap_estimator(manifold.LocallyLinearEmbedding(n_neighbors=8, method="ltsa"))
