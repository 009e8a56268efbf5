"""A builder's settings in ``H.graph``, as strings and numbers that any file format can store.

The keys have a prefix because other programs also read graph attributes: Graphviz uses ``epsilon``
as its convergence tolerance. Format 1 had no prefix and is migrated when `add_points` updates the
graph.
"""

from typing import Any

import networkx as nx

type Settings = dict[str, Any]

PREFIX = "nx_embed_"  # GML allows only letters, digits and underscores
FORMAT = 2
_FORMAT_1_KEYS = {
    "knn_graph": ("k", "automatic", "mutual", "connect"),
    "epsilon_graph": ("epsilon", "automatic"),
    "b_matching_graph": ("b", "automatic"),
    "k_mst_graph": ("k", "automatic"),
    "min_k_spanning_trees_graph": ("k", "automatic"),
    "k_edge_connected_graph": ("k", "automatic"),
    "k_vertex_connected_graph": ("k", "automatic"),
    "from_vectors": (),
}


def read_settings(H: nx.Graph) -> Settings:
    """Return the settings without their prefix, with an integer checksum. Empty if absent."""
    keys = _find_format_1_keys(H) or [key for key in H.graph if str(key).startswith(PREFIX)]
    settings = {key.removeprefix(PREFIX): H.graph[key] for key in keys}
    if settings.pop("format", FORMAT) != FORMAT:
        raise nx.NetworkXError(
            "a later release of nx_embed built this graph; upgrade to add points"
        )
    if isinstance(settings.get("checksum"), str):  # GML's destringizer may have parsed it already
        settings["checksum"] = int(settings["checksum"], 16)
    return settings


def write_settings(H: nx.Graph, settings: Settings) -> None:
    for key in _find_format_1_keys(H):
        del H.graph[key]
    serialized = settings | {"checksum": f"{settings['checksum'] % 2**64:#x}", "format": FORMAT}
    H.graph.update({PREFIX + key: value for key, value in serialized.items()})


def _find_format_1_keys(H: nx.Graph) -> list[str]:
    builder_keys = _FORMAT_1_KEYS.get(str(H.graph.get("builder")))
    keys = ["builder", "metric", "checksum", *(builder_keys or ())]
    is_format_1 = builder_keys is not None and PREFIX + "format" not in H.graph
    return keys if is_format_1 and all(key in H.graph for key in keys) else []
