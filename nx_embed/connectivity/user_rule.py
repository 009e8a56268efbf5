"""The types of the ``rule=`` argument, in a module that imports no solver."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Protocol, runtime_checkable

import networkx as nx

from nx_embed.arrays import Floats

type Pair = tuple[Hashable, Hashable]


@runtime_checkable
class UserRule(Protocol):
    """The protocol of a ``rule=`` object. `G` is simple and undirected, with its node data."""

    def connect(self, G: nx.Graph, pos: dict[Hashable, Floats]) -> Iterable[Pair]:
        """Return the edges that the rule reconstructs from `pos`."""

    def comparisons(
        self, G: nx.Graph, pos: dict[Hashable, Floats]
    ) -> Iterable[tuple[Sequence[Pair], Sequence[Pair]]]:
        """Lists (near, far) of pairs: the squared distances of `far` must have the larger sum.

        If all hold, `connect` must return G. Return all, or those closest to violation at `pos`.
        """


type RuleLike = str | UserRule
