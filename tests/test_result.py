import pickle
import pprint
from dataclasses import asdict, replace

import numpy as np
from hypothesis import given

import nx_embed as ne
from tests.stored.write_format_1 import OUTPUT_DIRECTORY
from tests.support.strategies import draw_graph_with_positions


def test_report_pickled_without_strong_recall_equals_current_report():
    unpickled = pickle.loads((OUTPUT_DIRECTORY / "layouts.pickle").read_bytes())["spe"].report
    assert "strong_recall" not in vars(unpickled)
    current = ne.Report(**asdict(unpickled))
    assert (unpickled, hash(unpickled), repr(unpickled)) == (current, hash(current), repr(current))
    assert unpickled.strong_recall is None
    updated = replace(unpickled, strong_recall=0.5)
    assert updated != unpickled
    assert f"recall={unpickled.recall}, strong_recall=0.5" in repr(updated)


def test_a_long_layout_prints_as_a_summary_with_its_report():
    report = ne.Report("spe", recall=0.75, history=tuple(range(500)))
    pos = ne.Layout(((f"n{i}", np.full(64, i / 3)) for i in range(2000)), report)
    for text in repr(pos), str(pos), pprint.pformat(pos):
        assert text.startswith("<Layout of 2,000 nodes in 64-D\n  'n0': [0. 0. ... 0. 0.],")
        assert "recall=0.75" in text
        assert len(text) < 400
    short_layout = ne.Layout([(0, np.zeros(2))])
    assert repr(short_layout) == repr(dict(short_layout))


@given(draw_graph_with_positions())
def test_arrays_and_frames_are_copies_in_node_order(placed):
    pos = ne.Layout(placed[1].items())
    frame = pos.to_frame()
    array = pos.to_numpy()
    assert [(type(node), node) for node in frame.index] == [(type(node), node) for node in pos]
    assert frame.to_numpy().tolist() == array.tolist() == [point.tolist() for point in pos.values()]
    assert not any(np.shares_memory(array, point) for point in pos.values())
