"""Add batches of points to an Isomap layout of a Swiss roll, with the existing points fixed."""

import matplotlib.pyplot as plt
import numpy as np

import nx_embed as ne

rng = np.random.default_rng(0)
angle = np.sqrt(np.sort(rng.uniform(5**2, 14**2, 1800)))  # ordered from the center outward
X = np.column_stack([angle * np.cos(angle), rng.uniform(0, 20, len(angle)), angle * np.sin(angle)])

H = ne.knn_graph(X[:1200], 10)
pos = ne.isomap_layout(H, scale=None)
batch_of_point = np.zeros(len(X))
for batch_number, batch_start in enumerate(range(1200, 1800, 200), 1):
    ne.add_points(H, X[:batch_start], X[batch_start : batch_start + 200])
    pos = ne.extend_layout(H, pos)
    batch_of_point[batch_start:] = batch_number

recomputed_pos = ne.align_layout(ne.isomap_layout(H, scale=None), pos)
figure, axes = plt.subplots(2, figsize=(9, 5), sharex=True, layout="constrained")
titles = "Isomap of 1,200 points, extended three times", "Isomap of all 1,800, aligned"
for ax, layout, title in zip(axes, (pos, recomputed_pos), titles, strict=True):
    ax.scatter(*np.array(list(layout.values())).T, c=batch_of_point, s=8, cmap="viridis", vmax=3.4)
    ax.set(title=title, aspect="equal")
figure.savefig("growing.png", dpi=90)
