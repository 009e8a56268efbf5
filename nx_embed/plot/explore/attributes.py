"""Selects the node attributes that the page stores, and formats their values."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.tables import is_missing
from nx_embed.plot.style.text import format_text

type AttributeTexts = dict[Hashable, list[str | None]]


def read_attribute_texts(
    G: GraphLike, node_attributes: Any, style_arguments: list[Any]
) -> AttributeTexts:
    """Return each selected attribute's text for each node, or None where the value is missing.

    If `node_attributes` is None, the attributes that `style_arguments` name are selected.
    """
    records = list(G.nodes.values()) if isinstance(G, nx.Graph) else []
    available_names = dict.fromkeys(name for record in records for name in record)
    if node_attributes is None:
        names = [
            name for name in style_arguments if isinstance(name, str) and name in available_names
        ]
    elif isinstance(node_attributes, bool | np.bool_):
        names = list(available_names) if node_attributes else []
    else:
        names = _parse_names(node_attributes)
    for name in names:
        if name not in available_names and (records or not isinstance(G, nx.Graph)):
            raise ValueError(
                f"node_attributes contains {name!r}, but no node has that attribute; "
                f"the nodes have {sorted(map(str, available_names)) or 'no attributes'}"
            )
    return {name: [_format_attribute(record.get(name)) for record in records] for name in names}


def _parse_names(node_attributes: Any) -> list[Any]:
    if isinstance(node_attributes, str):
        return [node_attributes]
    # Iterating over a mapping such as {"salary": False} would select the excluded attribute.
    if isinstance(node_attributes, Iterable) and not hasattr(node_attributes, "items"):
        names = list(node_attributes)
        if all(isinstance(name, Hashable) for name in names):
            return sorted(names, key=str) if isinstance(node_attributes, set | frozenset) else names
    raise TypeError(
        "node_attributes must be True, False, an attribute's name or a list of names, "
        f"got a {type(node_attributes).__name__}"
    )


def _format_attribute(value: Any) -> str | None:
    if is_missing(value):
        return None
    # 15 significant digits hide rounding errors, as in 0.30000000000000004.
    return f"{value:.15g}" if isinstance(value, float) else format_text(value)
