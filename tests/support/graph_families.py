"""Generated graphs that NetworkX lacks. Nodes are 0 to n - 1."""

from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay


def build_torus(*sides):
    return nx.convert_node_labels_to_integers(nx.grid_graph(sides, periodic=True))


def build_caterpillar(spine_length, leaf_count):
    G = nx.path_graph(spine_length)
    G.add_edges_from((i // leaf_count, spine_length + i) for i in range(spine_length * leaf_count))
    return G


def build_road_network(junction_count, seed=0):
    """A sparse planar graph whose edges are subdivided, so that most nodes have degree 2."""
    rng = np.random.default_rng(seed)
    points = rng.random((junction_count, 2))
    triangulation = nx.Graph()
    for triangle in Delaunay(points).simplices.tolist():
        nx.add_cycle(triangulation, triangle)
    for u, v, attributes in triangulation.edges(data=True):
        attributes["length"] = np.linalg.norm(points[u] - points[v]) * junction_count**0.5
    roads = nx.minimum_spanning_tree(triangulation, "length")
    short_edges = [(u, v) for u, v, length in triangulation.edges(data="length") if length < 2]
    roads.add_edges_from(edge for edge in short_edges if rng.random() < 0.17)
    G = nx.empty_graph(junction_count)
    for u, v in roads.edges:
        nx.add_path(G, [u, *range(len(G), len(G) + rng.geometric(1 / 6) - 1), v])
    return G


def build_triangulated_funnel(ring_sizes):
    """Concentric cycles joined by triangles. Returns the graph and the cycles."""
    starts = np.cumsum([0, *ring_sizes]).tolist()
    rings = [list(range(start, end)) for start, end in pairwise(starts)]
    G = nx.empty_graph(starts[-1])
    for ring in rings:
        nx.add_cycle(G, ring)
    for inner, outer in pairwise(rings):
        i = j = 0
        for _ in range(len(inner) + len(outer)):
            G.add_edge(inner[i % len(inner)], outer[j % len(outer)])
            if (i + 1) / len(inner) < (j + 1) / len(outer):
                i += 1
            else:
                j += 1
    return G, rings
