"""Matches keys to nodes, and reads any argument that gives a value for each node."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from networkx.classes.reportviews import DiDegreeView, NodeDataView

from nx_embed.inputs.from_matrix import is_dataframe
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.tables import is_missing, normalize_label, to_labels


def match_nodes(keys: Iterable[Hashable], nodes: Iterable[Hashable]) -> list[Hashable]:
    """Return the node that each key matches, or the key itself if it matches none.

    An equal node takes precedence. The remaining keys and nodes are compared as text, then after
    `normalize_label`, and match only one-to-one. So "0" matches 0, unless "0" is a node too.
    """
    keys = list(keys)
    node_by_key = {node: node for node in nodes}
    unmatched_nodes = set(node_by_key).difference(keys)
    unmatched_keys = set(keys).difference(node_by_key)
    for normalize in str, normalize_label:
        if not (unmatched_keys and unmatched_nodes):
            break
        key_by_form = _index_by_unique_form(unmatched_keys, map(normalize, unmatched_keys))
        node_by_form = _index_by_unique_form(unmatched_nodes, map(normalize, unmatched_nodes))
        for form in key_by_form.keys() & node_by_form.keys():
            node_by_key[key_by_form[form]] = node_by_form[form]
            unmatched_keys.remove(key_by_form[form])
            unmatched_nodes.remove(node_by_form[form])
    return [node_by_key.get(key, key) for key in keys]


def _index_by_unique_form(
    labels: Iterable[Hashable], forms: Iterable[Hashable]
) -> dict[Hashable, Hashable]:
    pairs = list(zip(forms, labels, strict=True))
    counts = Counter(form for form, _ in pairs)
    return {form: label for form, label in pairs if counts[form] == 1}


def find_node_rows(graph: Graph, nodes: Iterable[Hashable], keyword: str) -> list[int]:
    """Return the row of each of `nodes`, the collection that the caller passed as `keyword`."""
    if isinstance(nodes, str) or not isinstance(nodes, Iterable):
        raise TypeError(f"{keyword} must be a collection of nodes, such as [{nodes!r}]")
    keys = to_labels(nodes)
    if not all(key in graph.node_to_row for key in keys):
        keys = match_nodes(keys, graph.nodes)
    try:
        return [graph.node_to_row[key] for key in keys]
    except KeyError as error:
        raise ValueError(
            f"{keyword} contains {error.args[0]!r}, which is not a node of the graph"
        ) from None


def is_keyed_by_node(argument: Any) -> bool:
    """Return whether `argument` is a mapping, a pandas object or a view such as ``G.degree``."""
    return hasattr(argument, "items") or isinstance(argument, DiDegreeView | NodeDataView)


def read_node_values(graph: Graph, argument: Any, keyword: str) -> list[Any]:
    """Return each node's value, or None if it has none.

    `argument` is the name of a node attribute, is keyed by node, or is a sequence in node order.
    """
    if isinstance(argument, str):
        return read_node_attribute(graph, argument, keyword)
    if is_keyed_by_node(argument):
        return list(map(read_node_mapping(graph.nodes, argument, keyword).get, graph.nodes))
    if not isinstance(argument, Iterable):
        raise TypeError(
            f"{keyword} must be an attribute's name, a dict, or a value for each node, "
            f"not {argument!r}"
        )
    values = to_labels(argument)
    if len(values) != len(graph.nodes):
        raise ValueError(f"{keyword} has {len(values):,} values for {len(graph.nodes):,} nodes")
    return values


def read_node_attribute(graph: Graph, name: Hashable, keyword: str) -> list[Any]:
    """Return each node's value of attribute `name`, or None. Raise if no node has it."""
    if graph.source is None:
        raise ValueError(
            f"{keyword} is {name!r}, but a matrix has no attribute {name!r}; "
            f"pass {keyword} as a dict"
        )
    records = [graph.source.nodes[node] for node in graph.nodes]
    if records and not any(name in record for record in records):
        attributes = sorted({str(key) for record in records for key in record})
        raise ValueError(
            f"{keyword} is {name!r}, but no node has that attribute; "
            f"the nodes have {attributes or 'no attributes'}"
        )
    return [record.get(name) for record in records]


def read_node_mapping(
    nodes: Sequence[Hashable], argument: Any, keyword: str
) -> dict[Hashable, Any]:
    """Return `argument` as a dict, with its keys matched to `nodes`. Raise if none matches."""
    if is_dataframe(argument):
        if argument.shape[1] != 1:
            raise ValueError(
                f"{keyword} must be one column, not a table of shape {argument.shape}; "
                "pass a Series indexed by node, such as df.set_index(node_column)[value_column]"
            )
        argument = argument.iloc[:, 0]
    pairs = list(argument.items() if hasattr(argument, "items") else argument)
    matched_keys = match_nodes((key for key, _ in pairs), nodes)
    mapping = dict(zip(matched_keys, (value for _, value in pairs), strict=True))
    if mapping and len(nodes) and mapping.keys().isdisjoint(nodes):
        raise ValueError(f"no key of {keyword}, such as {pairs[0][0]!r}, is a node")
    if not isinstance(argument, Mapping) and len(mapping) < len(pairs):
        node_set = set(nodes)
        for key, (_, value) in zip(matched_keys, pairs, strict=True):
            if key in node_set and not _are_equal(value, mapping[key]):
                raise ValueError(
                    f"{keyword} gives node {key!r} two values, {value!r} and {mapping[key]!r}"
                )
    return mapping


def _are_equal(first: Any, second: Any) -> bool:
    return (is_missing(first) and is_missing(second)) or str(first == second) == "True"
