"""Every distance, local and linear method on a Swiss roll, a roll with a hole, and digits."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_swiss_roll

import nx_embed as ne

METHODS = {
    "PCA": lambda G, X, labels: ne.pca_layout(G, vectors=X),
    "kernel PCA": lambda G, X, labels: ne.pca_layout(G, vectors=X, kernel="rbf"),
    "LDA": lambda G, X, labels: ne.lda_layout(G, vectors=X, labels=labels),
    "classical MDS": lambda G, X, labels: ne.mds_layout(cdist(X, X)),
    "Isomap": lambda G, X, labels: ne.isomap_layout(G),
    "stress": lambda G, X, labels: ne.stress_layout(G),
    "curvilinear stress": lambda G, X, labels: ne.stress_layout(G, weighting="curvilinear"),
    "local MDS": lambda G, X, labels: ne.local_mds_layout(G, vectors=X),
    "tetrahedral": lambda G, X, labels: ne.tetrahedral_layout(G, vectors=X),
    "LLE": lambda G, X, labels: ne.lle_layout(G, vectors=X),
    "eigenmap": lambda G, X, labels: ne.eigenmap_layout(G),
}


def make_roll_dataset(hole):
    X, angle = make_swiss_roll(800, hole=hole, random_state=0)
    return X, np.digitize(angle, np.linspace(angle.min(), angle.max(), 11)[1:-1]), "viridis"


digits = load_digits()
DATASETS = {
    "Swiss roll": make_roll_dataset(hole=False),
    "roll with a hole": make_roll_dataset(hole=True),
    "digits": (digits.data[:600], digits.target[:600], "tab10"),
}

figure, grid = plt.subplots(6, 6, figsize=(13, 11.5), subplot_kw={"xticks": [], "yticks": []})
figure.subplots_adjust(0.01, 0.01, 0.99, 0.96, 0.05, 0.3)
for panels, (name, (X, labels, colormap)) in zip(
    grid.reshape(3, 12), DATASETS.items(), strict=True
):
    G = ne.knn_graph(X, 10, connect=True)
    dimension = ne.intrinsic_dimension(G, vectors=X).dimension
    panels[0].text(0.5, 0.5, f"{name}\n\nintrinsic dimension {dimension}", ha="center", size=12)
    for panel, (method, layout) in zip(panels[1:], METHODS.items(), strict=True):
        pos = layout(G, X, labels)
        trustworthiness = ne.trustworthiness(G, pos, sources=100)
        panel.scatter(*np.array(list(pos.values())).T, c=labels, cmap=colormap, s=4, linewidths=0)
        panel.set_title(f"{method}\ntrustworthiness {trustworthiness:.2f}", size=9, y=1)
        panel.set_aspect("equal", "datalim")
    for panel in panels:
        panel.set_axis_off()
figure.savefig("manifolds.png", dpi=75)
