"""Constructs the NetworkX graph and stores the state that `add_points` uses.

All required state is in the settings. Arrays that only speed up an update are cached here for the
lifetime of the graph.
"""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.builders.points import Points
from nx_embed.connectivity.builders.settings import Settings, write_settings
from nx_embed.inputs.from_networkx import read_networkx
from nx_embed.neighbors.order import INDEX_LIMIT, Pairs, unpack_endpoints
from nx_embed.neighbors.space import Space

_UNMODIFIED_KEY = "nx_embed: as built"


class Links(NamedTuple):
    """Unique edges or arcs between rows. An undirected edge has the lower index as its tail."""

    tails: Ints
    heads: Ints
    lengths: Floats

    @classmethod
    def from_pairs(cls, pairs: Pairs) -> Links:
        return cls(*unpack_endpoints(pairs), pairs.real)

    def compute_keys(self) -> Ints:
        return self.tails.astype(np.int64) * INDEX_LIMIT + self.heads

    def select_subset(self, selector: Any) -> Links:
        return Links(self.tails[selector], self.heads[selector], self.lengths[selector])

    def compute_checksum(self) -> int:
        """Return a sum of per-link hashes, which can be updated incrementally."""
        hashes = self.compute_keys().astype(np.uint64)
        for _ in range(2):
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(31)
        return int(hashes.sum())


class BuildCache(NamedTuple):
    """Cached builder state. The format of `pairs` depends on the builder; `fingerprint` is X's."""

    pairs: Pairs
    edge_count: int
    fingerprint: Floats


_cache_by_graph: WeakKeyDictionary[nx.Graph, BuildCache] = WeakKeyDictionary()


def make_graph(
    points: Points,
    links: Links,
    settings: Settings,
    *,
    directed: bool = False,
    pairs: Pairs | None = None,
) -> nx.Graph:
    H = nx.DiGraph() if directed else nx.Graph()
    write_settings(H, settings | {"metric": points.metric, "checksum": links.compute_checksum()})
    H.add_nodes_from(points.nodes)
    _fill_adjacency(H, links.select_subset(np.argsort(links.compute_keys())))
    if pairs is not None:
        store_cache(H, BuildCache(pairs, len(links.tails), compute_fingerprint(points.space)))
    return H


def read_links(H: nx.Graph) -> Links:
    arcs = read_networkx(H, "length", "length")
    return Links(arcs.tails, arcs.heads, arcs.values)


def _fill_adjacency(H: nx.Graph, links: Links) -> None:
    """Add sorted edges node by node: cache locality makes it twice as fast as edge by edge."""
    n = len(H)
    m = len(links.tails)
    names = np.fromiter(H, object, n)
    edge_attributes = np.fromiter(
        [{"length": length} for length in links.lengths.tolist()], object, m
    )
    tails = links.tails
    heads = links.heads
    edge_indices = np.arange(m)
    if H.is_directed():
        directions = [(H._adj, tails, heads), (H._pred, heads, tails)]
    else:  # lower-index neighbors first, so that each row is sorted
        directions = [(H._adj, np.r_[heads, tails], np.r_[tails, heads])]
        edge_indices = np.tile(edge_indices, 2)
    for adjacency, sources, targets in directions:
        index_matrix = sparse.csr_array((edge_indices, (sources, targets)), shape=(n, n))
        entries = zip(
            names[index_matrix.indices].tolist(),
            edge_attributes[index_matrix.data].tolist(),
            strict=True,
        )
        for row, degree in zip(
            adjacency.values(), np.diff(index_matrix.indptr).tolist(), strict=True
        ):
            row.update(islice(entries, degree))


def add_links(H: nx.Graph, nodes: Sequence[Hashable], links: Links) -> None:
    """Add edges between nodes of H, or set their lengths, without add_edges_from's checks."""
    successors = H._adj
    predecessors = H._pred if H.is_directed() else H._adj
    for tail, head, length in zip(*(column.tolist() for column in links), strict=True):
        u, v = nodes[tail], nodes[head]
        attributes = predecessors[v][u] = successors[u].setdefault(v, {})
        attributes["length"] = length


def compute_fingerprint(space: Space) -> Floats:
    """Return the distances between consecutive points, which detect a change to any row."""
    return space.compute_lengths(np.arange(space.n - 1), np.arange(1, space.n))


def store_cache(H: nx.Graph, cache: BuildCache) -> None:
    _cache_by_graph[H] = cache
    if H.__networkx_cache__ is not None:  # NetworkX clears this on any mutation
        H.__networkx_cache__[_UNMODIFIED_KEY] = True


def load_cache(H: nx.Graph, fingerprint: Floats) -> BuildCache | None:
    """Return the cache of H, or None if H was mutated or the `fingerprint` prefix differs."""
    cache = _cache_by_graph.get(H) if _UNMODIFIED_KEY in (H.__networkx_cache__ or ()) else None
    return cache if cache and np.array_equal(cache.fingerprint, fingerprint[: len(H) - 1]) else None
