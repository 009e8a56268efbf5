"""The invariants of `spe_layout` hold for every combination of keyword arguments."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_embed as ne
from tests.support import drawing_metrics
from tests.support.naive_rules import adapt_to_rule, draw_rule_name
from tests.support.strategies import draw_graph

WEIGHT_GENERATORS = {
    "few levels": lambda rng: float(rng.integers(1, 4)),
    "twelve orders": lambda rng: 10 ** rng.uniform(-6, 6),
    "signed": lambda rng: rng.normal(0.5),
    "all negative": lambda rng: -rng.uniform(1, 2),
}


@st.composite
def draw_layout_arguments(draw, dim):
    """Draw a graph and keyword arguments for `spe_layout`."""
    rule = draw(st.just("knn") | draw_rule_name())
    G = adapt_to_rule(draw(draw_graph()), rule)
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    options = {"rule": rule, "dim": dim}
    if kind := draw(st.sampled_from([None, *WEIGHT_GENERATORS])):
        name = draw(st.sampled_from(["weight", "length"])) if kind == "few levels" else "weight"
        for _, _, edge_data in G.edges(data=True):
            edge_data[name] = WEIGHT_GENERATORS[kind](rng)
    if dim <= 3 and draw(st.booleans()):
        options["groups"] = {node: draw(st.sampled_from(["a", "b", None])) for node in G}
    init_mode = draw(
        st.sampled_from([None, "unpinned", "pins", "rows"][: 4 if 1 < dim <= 3 else 3])
    )
    if init_mode:
        positioned_nodes = draw(
            st.just(list(G)) | st.lists(st.sampled_from(list(G)), min_size=1, unique=True)
        )
        coordinates = rng.normal(size=(len(positioned_nodes), dim)) * 10.0 ** rng.integers(-3, 4)
        if init_mode == "rows":
            coordinates[:, :-1], coordinates[:, -1] = (
                np.nan,
                rng.integers(3, size=len(positioned_nodes)),
            )
        options["pos"] = dict(zip(positioned_nodes, coordinates, strict=True))
        options["fixed"] = None if init_mode == "unpinned" else positioned_nodes
    return G, options


@pytest.mark.parametrize("dim", [1, 2, 3, 6])
@given(data=st.data())
def test_pins_are_exact_positions_are_distinct_and_report_is_correct(dim, data):
    G, options = data.draw(draw_layout_arguments(dim))
    pos = ne.spe_layout(G, **options)
    Y = pos.to_numpy()
    assert list(pos) == list(G)
    assert Y.shape == (len(G), dim)
    assert np.isfinite(Y).all()
    assert len(np.unique(Y, axis=0)) == len(G)
    for node in options.get("fixed") or ():
        fixed_mask = ~np.isnan(options["pos"][node])
        assert np.array_equal(pos[node][fixed_mask], options["pos"][node][fixed_mask])
    assert pos.report.recall == pytest.approx(ne.neighbor_recall(G, pos))
    if pos.report.strong_recall is not None:
        assert pos.report.strong_recall == pytest.approx(ne.strong_recall(G, pos))
    groups = {node: name for node, name in options.get("groups", {}).items() if name}
    if groups and not options.get("fixed"):
        assert drawing_metrics.compute_nearest_centroid_accuracy(pos, groups) >= 0.95
    assert np.array_equal(Y, ne.spe_layout(G, **options).to_numpy())
