"""Snapshots of a dynamic graph."""

import itertools

import networkx as nx
import numpy as np


def generate_snapshots(n, snapshot_count, turnover):
    """Yield graphs of 50-node communities, replacing 5% of the "nodes" or "edges" at each step."""
    rng = np.random.default_rng(0)
    G = nx.empty_graph(n)
    node_ids = itertools.count(n)
    slot_nodes = list(range(n))

    def add_random_edge(slot):
        other_slot = slot // 50 * 50 + rng.integers(50) if rng.random() < 0.9 else rng.integers(n)
        if other_slot != slot:
            G.add_edge(slot_nodes[slot], slot_nodes[other_slot])

    for slot in 3 * list(range(n)):
        add_random_edge(slot)
    for _ in range(snapshot_count):
        yield G.copy()
        if turnover == "nodes":
            replaced_slots = rng.choice(n, n // 20, replace=False)
            for slot in replaced_slots:
                G.remove_node(slot_nodes[slot])
                slot_nodes[slot] = next(node_ids)
                G.add_node(slot_nodes[slot])
            source_slots = rng.choice(replaced_slots, 3 * n - len(G.edges))
        else:
            edges = list(G.edges)
            G.remove_edges_from(edges[i] for i in rng.permutation(len(edges))[: len(edges) // 20])
            source_slots = rng.integers(n, size=3 * n - len(G.edges))
        for slot in source_slots:
            add_random_edge(slot)
