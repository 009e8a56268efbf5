"""Selects the most probable pairs, for each source or for the whole graph.

Intermediate results are CSR matrices of logits, with a row for each source.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.link_prediction.candidates import partition_rows
from nx_embed.link_prediction.features import CANDIDATES_PER_SCORE, FeatureExtractor, Pairs
from nx_embed.link_prediction.model import Network, compute_logits
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import THREAD_COUNT, run_parallel

_PAIRS_PER_BLOCK = 10_000  # their features fit in the CPU cache
_BLOCKS_PER_BATCH = 8 * THREAD_COUNT
# Pairs beyond the top k that are also scored from their other end.
_EXTRA_PAIRS_PER_SOURCE = 10
_EXTRA_PAIRS_PER_GRAPH = 2000


class Links(NamedTuple):
    sources: Ints
    targets: Ints
    logits: Floats

    def select_subset(self, selection: Any) -> Links:
        return Links(self.sources[selection], self.targets[selection], self.logits[selection])


def map_blocks[Result](
    function: Callable[[slice], Result], pair_counts: Ints, description: str
) -> list[Result]:
    """Call `function`, on all cores, on slices of the sources with similar total `pair_counts`."""
    block_indices = np.cumsum(pair_counts) // _PAIRS_PER_BLOCK
    bounds = [0, *(np.flatnonzero(np.diff(block_indices)) + 1).tolist(), len(pair_counts)]
    blocks = [slice(begin, end) for begin, end in pairwise(bounds)]
    results: dict[int, Result] = {}

    def run_blocks(begin: int, end: int, offset: int) -> None:
        for index in range(offset + begin, offset + end):
            results[index] = function(blocks[index])

    for offset in track_progress(range(0, len(blocks), _BLOCKS_PER_BATCH), description):
        run_parallel(run_blocks, min(_BLOCKS_PER_BATCH, len(blocks) - offset), offset)
    return [results[index] for index in range(len(blocks))]


class Ranker:
    def __init__(self, extractor: FeatureExtractor, network: Network | None) -> None:
        self._extractor = extractor
        self._compute_logits: Callable[[Pairs], Floats] = extractor.compute_fixed_logits
        if network is not None:
            self._compute_logits = partial(compute_logits, network=network)
        self._n = extractor.graph.edges.n
        self._is_directed = extractor.graph.arcs is not None

    def rank_per_source(self, sources: Ints, k: int) -> Links:
        """Return the union of the top k pairs of each of the distinct `sources`, best first."""
        extra_count = 0 if self._is_directed else max(_EXTRA_PAIRS_PER_SOURCE, k // 2)
        logits = self._score_candidates(sources, k + extra_count)
        if not self._is_directed:
            logits = _keep_top_entries(self._average_directions(sources, logits), k)
        return self._sort_links(_list_links(sources, logits))

    def rank_globally(self, k: int) -> Links:
        """Return the top k pairs of the whole graph, best first."""
        # An undirected pair may be listed from both ends.
        listed_count = k if self._is_directed else 2 * k
        links = Links(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))
        sources = np.arange(self._n, dtype=np.int32)
        count = _EXTRA_PAIRS_PER_SOURCE + listed_count // self._n
        while len(sources):  # repeat with a larger count for sources with all pairs in the top
            new_links = _list_links(sources, self._score_candidates(sources, count))
            links = links.select_subset(~np.isin(links.sources, sources))
            links = Links._make(map(np.concatenate, zip(links, new_links, strict=True)))
            links = _keep_top_links(links, 2 * listed_count + _EXTRA_PAIRS_PER_GRAPH)
            threshold = (
                links.logits[listed_count - 1] if len(links.logits) >= listed_count else -np.inf
            )
            top_counts = np.bincount(links.sources[links.logits > threshold], minlength=self._n)
            sources = sources[top_counts[sources] >= count]
            count *= 4
        if not self._is_directed:
            sources = np.arange(self._n, dtype=np.int32)
            entries = links.logits, (links.sources, links.targets)
            logits = sparse.csr_array(entries, shape=(self._n, self._n))
            links = _list_links(sources, self._average_directions(sources, logits))
            ranks = self._extractor.graph.parts.astype(np.int64) * self._n + sources
            swap_mask = ranks[links.sources] > ranks[links.targets]
            links = Links(
                np.where(swap_mask, links.targets, links.sources),
                np.where(swap_mask, links.sources, links.targets),
                links.logits,
            )
        return self._sort_links(links).select_subset(slice(k))

    def _score_candidates(self, sources: Ints, count: int) -> Any:
        """Return the logits of each source's top `count` candidates."""
        count_per_score = min(max(CANDIDATES_PER_SCORE, count), self._n)

        def score_block(block: slice) -> Any:
            pairs = self._extractor.find_pairs(sources[block], count_per_score)
            row_count = len(pairs.source_features)
            indptr = np.searchsorted(pairs.rows, np.arange(row_count + 1)).astype(np.int32)
            arrays = self._compute_logits(pairs), pairs.targets, indptr
            return _keep_top_entries(sparse.csr_array(arrays, shape=(row_count, self._n)), count)

        pair_counts = np.full(len(sources), 3 * count_per_score)
        return sparse.vstack(map_blocks(score_block, pair_counts, "predicting links"), format="csr")

    def _average_directions(self, sources: Ints, logits: Any) -> Any:
        """Average each logit with that from the other end, which makes it symmetric."""
        transposed = logits.T.tocsr()
        targets = np.flatnonzero(np.diff(transposed.indptr))
        indptr = np.r_[transposed.indptr[targets], transposed.nnz]

        def score_block(block: slice) -> None:
            block_indptr = indptr[block.start : block.stop + 1]
            entries = slice(block_indptr[0], block_indptr[-1])
            given = block_indptr - block_indptr[0], sources[transposed.indices[entries]]
            pairs = self._extractor.describe_pairs(targets[block], *given)
            transposed.data[entries] += self._compute_logits(pairs)

        map_blocks(score_block, np.diff(indptr) + CANDIDATES_PER_SCORE, "rescoring links")
        transposed.data /= 2
        return transposed.T.tocsr()

    def _sort_links(self, links: Links) -> Links:
        """Sort by descending logit and then by node index, and drop repeated undirected pairs."""
        first = links.sources if self._is_directed else np.minimum(links.sources, links.targets)
        second = links.targets if self._is_directed else np.maximum(links.sources, links.targets)
        indices = np.unique(first.astype(np.int64) * self._n + second, return_index=True)[1]
        return links.select_subset(indices[np.argsort(-links.logits[indices], kind="stable")])


def _keep_top_entries(logits: Any, count: int) -> Any:
    """Return the `count` largest entries of each row. `logits` is overwritten."""
    keys = -logits.data
    indices = logits.indices.astype(np.int32, copy=False)
    keep_mask = np.zeros(len(keys), bool)
    partition_rows(logits.indptr.astype(np.int64), keys, indices, count, keep_mask)
    indptr = np.r_[0, np.cumsum(np.minimum(np.diff(logits.indptr), count))].astype(np.int32)
    return sparse.csr_array((-keys[keep_mask], indices[keep_mask], indptr), shape=logits.shape)


def _keep_top_links(links: Links, count: int) -> Links:
    """Return the `count` links of largest logit, in descending order."""
    if len(links.logits) > count:
        links = links.select_subset(links.logits >= np.partition(links.logits, -count)[-count])
    return links.select_subset(np.argsort(-links.logits, kind="stable")[:count])


def _list_links(sources: Ints, logits: Any) -> Links:
    return Links(np.repeat(sources, np.diff(logits.indptr)), logits.indices, logits.data)
