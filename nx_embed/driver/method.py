"""The data types that the driver and a method exchange."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.result import Report


@dataclass(frozen=True)
class Component:
    """A connected graph of at least two nodes.

    Attributes
    ----------
    edges : the edges, on nodes 0..n-1.
    rows : the nodes' rows in the whole graph, ascending.
    dim : the requested dimension, which may exceed the component's rank; 0 for ``dim=None``.
    entropy : the seed of `rng`.
    initial_positions : the caller's coordinates, NaN where unknown; None if all are unknown.
    fixed_mask : the coordinates of `initial_positions` that must not change.
    edge_length : the mean distance between adjacent nodes, over all the caller's positions.
    length_unit : the distance in those positions that corresponds to an edge length of 1.
    """

    edges: Edges
    rows: Ints
    dim: int
    entropy: int
    initial_positions: Floats | None
    fixed_mask: Bools
    edge_length: float = 1.0
    length_unit: float = 1.0

    @cached_property
    def pinned_mask(self) -> Bools:
        """The mask of nodes that are fixed on every axis."""
        return np.all(self.fixed_mask, axis=1)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.entropy)


@dataclass(frozen=True)
class Solution:
    """A component's coordinates in the method's own units. Missing axes are padded with zeros.

    `neighbor_radii`, `length_unit` and `max_displacement` keep an exact embedding exact.

    Attributes
    ----------
    neighbor_radii : other components are placed farther than ``neighbor_radii[i]`` from node i.
    length_unit : if given, components are scaled so that it is equal in all of them.
    max_displacement : the maximum distance that a node moves when coincident nodes are separated.
    resolution : nodes farther apart than this are distinct, regardless of the layout width.
    """

    coordinates: Floats
    report: Report = field(default_factory=Report)
    neighbor_radii: Floats | None = None
    length_unit: float | None = None
    max_displacement: float = np.inf
    resolution: float = np.inf

    def pad_coordinates(self, dim: int) -> Floats:
        """Return the coordinates, zero-padded to at least `dim` axes."""
        missing_dim = dim - self.coordinates.shape[1]
        return (
            np.pad(self.coordinates, ((0, 0), (0, missing_dim)))
            if missing_dim > 0
            else self.coordinates
        )


@dataclass(frozen=True)
class Method:
    """The interface of a layout method to the driver.

    Attributes
    ----------
    name : the name in the report.
    solve : lays out one component.
    solve_batch : lays out some of the given components together, and returns them by index. It is
        called once, with the distinct components that have no initial positions.
    preserves_lengths : coordinates are in edge length units, so components are not resized.
    uses_rows : `solve` reads more than the edges, so equal components cannot share one solution.
    splits_components : if False, `solve` receives the whole graph, connected or not.
    allows_auto_dim : ``dim=None`` is allowed.
    compute_scores : computes report fields from the final coordinates of the whole graph.
    options : the method's options record, stored in the report unless `solve` reports options.
    refine : a final pass over the whole graph, with the packed layout as its initial positions.
    """

    name: str
    solve: Callable[[Component], Solution]
    preserves_lengths: bool = False
    uses_rows: bool = False
    splits_components: bool = True
    allows_auto_dim: bool = False
    compute_scores: Callable[[Floats], dict[str, float]] | None = None
    options: NamedTuple | None = None
    refine: Callable[[Component], Solution] | None = None
    solve_batch: Callable[[list[Component]], dict[int, Solution]] | None = None


def serialize_options(options: NamedTuple | None) -> tuple[tuple[str, object], ...] | None:
    """Convert an options record to (name, value) pairs, so that pickles reference no class."""
    return options and tuple(options._asdict().items())
