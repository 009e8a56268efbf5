import numpy as np

from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes


def group_by_label(labels):
    return {tuple(np.flatnonzero(labels == label)) for label in labels}


def test_twins_have_the_same_neighbors_and_weights():
    u, v = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (4, 5)]).T
    edges = Edges.from_pairs(8, u, v, np.array([1.0, 1, 2, 1, 3, 1]))
    singletons = {(0,), (3,), (6,), (7,)}
    assert group_by_label(find_twin_classes(edges)) == singletons | {(1, 2), (4,), (5,)}
    assert group_by_label(find_twin_classes(edges, adjacent=True)) == singletons | {
        (1,),
        (2,),
        (4, 5),
    }
