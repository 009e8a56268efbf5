"""Embed handwritten digits. With --peers, compare with t-SNE and UMAP (requires umap-learn)."""

import sys

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from nx_embed.sklearn import GraphEmbedding

X, digits = load_digits(return_X_y=True)
models = {"GraphEmbedding()": GraphEmbedding()}
if "--peers" in sys.argv:
    from umap import UMAP

    models |= {"TSNE()": TSNE(), "UMAP()": UMAP()}

figure = plt.figure(figsize=(4 * len(models), 4), layout="constrained")
for subplot_index, (name, model) in enumerate(models.items(), 1):
    ax = figure.add_subplot(1, len(models), subplot_index, title=name, xticks=[], yticks=[])
    ax.scatter(*model.fit_transform(X).T, c=digits, cmap="tab10", s=4, linewidths=0)
    ax.set_aspect("equal", "datalim")
figure.savefig("vectors.png", dpi=90)
