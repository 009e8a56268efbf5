"""Node features from edges and node attributes, for classification and clustering."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import nx_embed as ne

# A sparse citation network with four topics. Each topic prefers 50 of 400 words.
G = nx.empty_graph(1000)
G.add_edges_from(nx.planted_partition_graph(4, 250, 0.011, 0.001, seed=0).edges)
topics = np.arange(1000) // 250
word_probabilities = 0.03 + 0.06 * (np.arange(400) // 50 == topics[:, None])
words = np.random.default_rng(0).random(word_probabilities.shape) < word_probabilities

features_by_source = {
    "Edges": ne.spe_layout(G, dim=64).to_numpy(),
    "Attributes (PCA)": PCA(64, random_state=0).fit_transform(words),
    "Edges and attributes": ne.spe_layout(G, dim=64, vectors=words).to_numpy(),
}

figure, axes = plt.subplots(1, 3, figsize=(12, 4.2), layout="constrained")
for ax, (source, X) in zip(axes, features_by_source.items(), strict=True):
    X_train, X_test, y_train, y_test = train_test_split(X, topics, train_size=0.1, random_state=0)
    accuracy = LogisticRegression().fit(X_train, y_train).score(X_test, y_test)
    ax.scatter(*PCA(2).fit_transform(X).T, c=topics, s=8, cmap="tab10", vmax=9)
    ax.set(title=f"{source}: {accuracy:.0%} accuracy", xticks=[], yticks=[])
figure.supxlabel("The first two principal axes. Logistic regression on a tenth of the labels.")
figure.savefig("node_features.png", dpi=90)
