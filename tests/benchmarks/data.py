"""Benchmark data sets. docs/benchmarks.md lists the files and their sources.

Real data is read from the directory in NX_EMBED_DATA. A missing data set is replaced by generated
or bundled data of similar size, and its title indicates the substitution.
"""

import gzip
import os
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.datasets import load_digits

DATA_DIRECTORY = Path(os.environ.get("NX_EMBED_DATA", "benchmark_data"))
FASHION_MNIST_DIRECTORY = Path("/usr/share/datasets/fashion-mnist")
BUNDLED_GRAPHS = {"karate": nx.karate_club_graph, "lesmis": nx.les_miserables_graph}
NODE_COUNTS = {
    **{"polbooks": 105, "football": 115, "netscience": 379, "dwt_1005": 1005, "polblogs": 1222},
    **{"wiki": 2357, "cora": 2485, "facebook": 4039, "ca_grqc": 4158, "3elt": 4720, "power": 4941},
    **{"pubmed": 19_717, "fb_pages": 22_470, "github": 37_700},
}
GRAPH_NAMES = *BUNDLED_GRAPHS, *NODE_COUNTS


def generate_community_edges(n, block_size=None, intra_block_probability=0.9):
    """Return the endpoints of three edges from each node to lower-numbered nodes.

    Targets are biased toward low indices, and lie in the source's block with probability
    `intra_block_probability`.
    """
    rng = np.random.default_rng(0)
    block_size = block_size or n // 7 + 1
    u = np.repeat(np.arange(1, n), 3)
    range_start = np.where(
        (rng.random(len(u)) < intra_block_probability) & (u % block_size > 0), u - u % block_size, 0
    )
    return u, range_start + ((u - range_start) * rng.random(len(u)) ** 2).astype(int)


def _read_edge_list(name):
    """Read an edge list, and set the node attribute "label" if a label file exists."""
    G = nx.read_edgelist(DATA_DIRECTORY / f"{name}.edges", data=False)
    if (labels_path := DATA_DIRECTORY / f"{name}.labels").exists():
        nx.set_node_attributes(G, dict(np.loadtxt(labels_path, str).tolist()), "label")
    return G


def load_graph(name):
    """Load the largest component, unweighted, with nodes 0 to n - 1 and its title in `G.name`."""
    if name in BUNDLED_GRAPHS:
        G = nx.Graph(list(BUNDLED_GRAPHS[name]().edges))
    elif (DATA_DIRECTORY / f"{name}.edges").exists():
        G = _read_edge_list(name)
    else:
        n = NODE_COUNTS[name]
        name = f"generated, {NODE_COUNTS[name]:,}"
        G = nx.Graph(np.column_stack(generate_community_edges(n)).tolist())
        nx.set_node_attributes(G, {node: node // (n // 7 + 1) for node in G}, "label")
    nodes = sorted(max(nx.connected_components(G), key=len), key=_get_node_sort_key)
    node_to_index = {node: index for index, node in enumerate(nodes)}
    H = nx.Graph(name=name)
    H.add_nodes_from((node_to_index[node], G.nodes[node]) for node in nodes)
    H.add_edges_from((node_to_index[u], node_to_index[v]) for u, v in G.edges(nodes) if u != v)
    return H


def _get_node_sort_key(node):
    """Sort numeric node names by value, before all other names."""
    return (0, int(node), "") if str(node).isdigit() else (1, 0, node)


def load_all_graphs():
    """Load the graphs in `GRAPH_NAMES` and any other edge lists in `DATA_DIRECTORY`."""
    extra_names = sorted(
        {file.stem for file in DATA_DIRECTORY.glob("*.edges")} - {*GRAPH_NAMES, "mutag"}
    )
    return map(load_graph, [*GRAPH_NAMES, *extra_names])


def load_molecules():
    """Return a title, graphs and class labels. Each component in the file is one graph."""
    if not (DATA_DIRECTORY / "mutag.edges").exists():
        labels = np.arange(188) % 2
        graphs = [nx.connected_watts_strogatz_graph(18, 4, 0.1 + i % 2, seed=i) for i in range(188)]
        return "generated", graphs, labels
    union_graph = _read_edge_list("mutag")
    graphs = [
        union_graph.subgraph(component).copy() for component in nx.connected_components(union_graph)
    ]
    return "MUTAG", graphs, np.array([G.nodes[min(G)]["label"] for G in graphs])


def load_table(name):
    """Load a numeric CSV file with no header. Return None if the file does not exist."""
    file = DATA_DIRECTORY / f"{name}.csv"
    return np.loadtxt(file, delimiter=",") if file.exists() else None


def load_images(name, row_count):
    """Return a title and the first `row_count` rows of an image data set."""
    X = load_table(name)
    name, X = ("digits", load_digits().data) if X is None else (name, X)
    return f"{name}, first {min(row_count, len(X))}", X[:row_count]


@cache
def load_fashion_mnist():
    """Load Fashion-MNIST's images and labels from the Debian package dataset-fashion-mnist."""

    def read_idx_files(kind, header_size):
        files = (
            FASHION_MNIST_DIRECTORY / f"{split}-{kind}-ubyte.gz" for split in ("train", "t10k")
        )
        contents = (gzip.decompress(file.read_bytes()) for file in files)
        return np.concatenate(
            [np.frombuffer(content, np.uint8, offset=header_size) for content in contents]
        )

    return read_idx_files("images-idx3", 16).reshape(-1, 784).astype(np.float32), read_idx_files(
        "labels-idx1", 8
    )
