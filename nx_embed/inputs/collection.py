"""Reads a collection of graphs."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import networkx as nx
from scipy import sparse

from nx_embed.inputs.from_matrix import is_dataframe

type GraphCollection = Iterable[Any] | Mapping[Any, Any]


def read_collection(graphs: GraphCollection) -> dict[Hashable, Any]:
    """Return the graphs by key: the keys of a dict or Series, otherwise their indices."""
    is_single_matrix = (
        sparse.issparse(graphs) or is_dataframe(graphs) or getattr(graphs, "ndim", 1) == 2
    )
    if is_single_matrix or isinstance(graphs, nx.Graph | str) or not isinstance(graphs, Iterable):
        raise TypeError(f"graphs must be a list or a dict of graphs, not {type(graphs).__name__}")
    if not hasattr(graphs, "items"):
        return dict(enumerate(graphs))
    pairs = list(graphs.items())
    if len(graphs_by_key := dict(pairs)) < len(pairs):
        raise ValueError("more than one graph has the same label; use reset_index(drop=True)")
    return graphs_by_key
