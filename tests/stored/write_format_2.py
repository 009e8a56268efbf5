"""Writes the files in format_2/. Run it only under release 0.2.0.

The tests rebuild the same inputs from the functions here.
"""

import pickle
from pathlib import Path

import networkx as nx
import numpy as np

import nx_embed as ne
from tests.stored import write_format_1

OUTPUT_DIRECTORY = Path(__file__).parent / "format_2"
APPROXIMATE_ROW_COUNT = 300  # the stored rows of the approximate k-NN graph


def create_graph():
    """The weighted karate club, with text nodes in an order that is not sorted."""
    return nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"member {7 * node % 34}")


def create_gaussian_rows():
    return np.random.default_rng(0).normal(size=(APPROXIMATE_ROW_COUNT + 10, 6))


def create_spe_layouts():
    G = create_graph()
    pins = {"member 0": (0.0, 0.0), "member 27": (10.0, 0.0)}
    snapshots = [G.subgraph(list(G)[:30]), G]
    return {
        "weighted": ne.spe_layout(G),
        "grouped": ne.spe_layout(G, groups="club"),
        "pinned": ne.spe_layout(G, pos=pins, fixed=list(pins)),
        "sequence": ne.sequence_layout(snapshots)[-1],
        "features": ne.spe_layout(G, dim=32),
    }


if __name__ == "__main__":
    write_format_1.write_fixtures(OUTPUT_DIRECTORY)
    layouts = create_spe_layouts()
    graph = ne.knn_graph(create_gaussian_rows()[:APPROXIMATE_ROW_COUNT], 4, approximate=True)
    for name, content in {"spe_layouts": layouts, "approximate_graph": graph}.items():
        (OUTPUT_DIRECTORY / f"{name}.pickle").write_bytes(pickle.dumps(content, protocol=4))
    layouts["weighted"].to_frame().to_csv(OUTPUT_DIRECTORY / "weighted.csv")
    layouts["features"].to_frame().to_csv(OUTPUT_DIRECTORY / "features.csv")
