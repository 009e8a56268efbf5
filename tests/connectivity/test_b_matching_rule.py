import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist

import nx_embed as ne
from nx_embed.connectivity import matching


def test_pruning_bounds_are_valid_and_mostly_tight(monkeypatch):
    captured_costs = []
    solve = matching.solve_b_matching
    monkeypatch.setattr(
        matching,
        "solve_b_matching",
        lambda costs, *rest: captured_costs.append(costs) or solve(costs, *rest),
    )
    points = np.random.default_rng(0).normal(np.arange(3000.0), 0.4)[:, None] / 100
    ne.reconstruct(nx.path_graph(3000), dict(enumerate(points)), rule="b_matching")
    (costs,) = captured_costs
    groups = [points[chunk] for chunk in costs.chunks]
    min_costs = np.array([[cdist(a, b, "sqeuclidean").min() for a in groups] for b in groups])
    assert (costs.lower_bounds <= min_costs * (1 + 1e-9)).all()
    assert (costs.lower_bounds > 0.5 * min_costs).mean() > 0.75
