"""Reads a visual property's argument into a value for each node or each edge."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from networkx.classes.reportviews import DiDegreeView

from nx_embed.arrays import Ints
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import read_node_values
from nx_embed.inputs.tables import is_missing, pad_digits
from nx_embed.plot.style.text import format_text


@dataclass(frozen=True)
class Column:
    """A value or None for each node or edge, given as the argument `keyword`.

    `population` has the values of the whole graph, if only a part of it is drawn.
    `declared_categories` are those of a pandas Categorical or a polars Enum.
    """

    keyword: str
    values: list[Any]
    title: str = ""
    is_attribute: bool = False
    is_categorical: bool = False
    declared_categories: list[Hashable] | None = None
    population: list[Any] | None = None

    @cached_property
    def counts(self) -> Counter[Any]:
        """The number of items of the population with each value that is not missing."""
        try:
            counts = Counter(self.values if self.population is None else self.population)
        except TypeError as error:
            raise TypeError(
                f"{self.keyword} must contain categories, numbers or literal styles: {error}"
            ) from None
        return Counter({value: count for value, count in counts.items() if not is_missing(value)})

    def sort_categories(self) -> list[Any]:
        """Return the declared categories, or else the distinct values in natural order."""
        return self.declared_categories or sorted(self.counts, key=_make_natural_sort_key)

    def find_indices(self, categories: Iterable[Any]) -> Ints:
        """Return each value's index in `categories`: their count if absent, one more if missing."""
        index_by_value = {category: index for index, category in enumerate(categories)}
        count = len(index_by_value)
        index_by_value = dict.fromkeys(self.counts, count) | index_by_value
        return np.array([index_by_value.get(value, count + 1) for value in self.values], np.int32)


def create_column(
    keyword: str, argument: Any, values: list[Any], population: Iterable[Any] | None = None
) -> Column:
    """Return the column of `values`, with the title and categories that `argument` declares."""
    dtype = getattr(argument, "dtype", None)
    categories: Any = getattr(dtype, "categories", None)
    return Column(
        keyword,
        _convert_to_hashable(values),
        get_title(argument),
        is_attribute=isinstance(argument, str),
        is_categorical=categories is not None,
        declared_categories=categories.to_list() if hasattr(categories, "dtype") else None,
        population=None if population is None else _convert_to_hashable([*population]),
    )


def get_title(argument: Any) -> str:
    """Return the name of an attribute, a Series or a degree view, or else an empty string."""
    if isinstance(argument, DiDegreeView):
        return {"In": "in-degree", "Ou": "out-degree"}.get(type(argument).__name__[:2], "degree")
    name = argument if isinstance(argument, str) else getattr(argument, "name", None)
    return format_text(name or "")


def read_node_column(graph: Graph, argument: Any, keyword: str) -> Column:
    """Read an attribute's name, a mapping, a Series, a sequence or a list of sets of nodes."""
    if isinstance(argument, list | tuple) and all(
        isinstance(group, set | frozenset) for group in argument
    ):
        argument = {node: f"group {k}" for k, group in enumerate(argument) for node in group}
    values = read_node_values(graph, argument, keyword)
    population = None
    if isinstance(argument, str) and (parent := get_parent_graph(graph)) is not None:
        population = [value for _, value in parent.nodes(data=argument)]
    elif hasattr(argument, "items") and len(argument) > len(values):
        is_mapping = isinstance(argument, Mapping)
        population = list(argument.values() if is_mapping else argument.squeeze())
    return create_column(keyword, argument, values, population)


def get_parent_graph(graph: Graph) -> Any:
    """Return the graph of which the source is a view, as made by ``G.subgraph``, or None."""
    parent = None
    while hasattr(view := graph.source if parent is None else parent, "_graph"):
        parent = view._graph  # type: ignore[union-attr]
    return parent


def list_node_records(graph: Graph) -> list[dict[Any, Any]]:
    """Return the data dicts of the nodes that have attributes."""
    return [] if graph.source is None else [data for _, data in graph.source.nodes.data() if data]


def has_node_attribute(graph: Graph, name: str) -> bool:
    return any(name in record for record in list_node_records(graph))


def _convert_to_hashable(values: list[Any]) -> list[Any]:
    if {list, np.ndarray}.isdisjoint(map(type, values)):
        return values
    return [tuple(value) if isinstance(value, list | np.ndarray) else value for value in values]


def _make_natural_sort_key(category: Any) -> tuple[float, str]:
    """Return a key that puts numbers first, and then text in natural order."""
    return float(category) if isinstance(category, Real) else np.inf, pad_digits(str(category))
