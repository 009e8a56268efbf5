"""Compiled kernels over stress terms. `axes` holds one row of coordinates for each axis.

`free_mask`, of the same shape, is 1 where a coordinate may move and else 0.

A pair at target distance t has weight mass / max(t, min_distance) ** power; t = 0 is skipped.
"""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import fast_kernel

_EPSILON = 1e-60


class DistanceRows(NamedTuple):
    """Row r holds the target distances from ``sources[r]``, which represents ``masses[r]`` nodes.

    Targets below `min_distance` are weighted as if equal to it: a sampled node represents other
    nodes only at long distances.
    """

    sources: Ints
    targets: Floats
    masses: Floats
    min_distance: float = 0.0

    @property
    def complete(self) -> bool:
        return len(self.targets) == self.targets.shape[1]


@fast_kernel
def apply_row_updates(
    order: Ints,
    rows: DistanceRows,
    power: int,
    learning_rates: Floats,
    weight_decays: Floats,
    free_mask: Floats,
    axes: Floats,
) -> None:
    """For each row in `order`, move every node toward its target distance from the row's source.

    `order` may hold several epochs, each with its own learning rate and weight decay.
    """
    sources, targets, masses, min_distance = rows
    buffer = np.empty(axes.shape[1])
    for step in range(len(order)):
        row = order[step]
        epoch = step // len(sources)
        source = sources[row]
        target = targets[row]
        step_size = learning_rates[epoch] * masses[row]
        weight_decay = weight_decays[epoch]
        _compute_squared_distances(axes, source, 0, buffer)
        for j in range(len(buffer)):
            distance = np.sqrt(buffer[j])
            clamped_target = max(target[j], min_distance)
            inverse_weight = (clamped_target if power > 0 else 1.0) * (
                clamped_target if power > 1 else 1.0
            )
            inverse_weight = max(inverse_weight * (1 + weight_decay * buffer[j]) ** 2, step_size)
            displacement = (
                step_size * (distance - target[j]) / (inverse_weight * distance + _EPSILON)
            )
            buffer[j] = displacement if target[j] > 0 else 0.0
        for axis in range(len(axes)):
            x = axes[axis]
            origin = axes[axis, source]
            free = free_mask[axis]
            for j in range(len(buffer)):
                x[j] -= free[j] * buffer[j] * (x[j] - origin)


@fast_kernel
def accumulate_row_gradients(
    begin: int,
    end: int,
    rows: DistanceRows,
    node_masses: Floats,
    power: int,
    axes: Floats,
    values: Floats,
    gradients: Floats,
) -> None:
    """Add each chunk's stress to `values[chunk]`, and half its gradient to `gradients[chunk]`."""
    sources, targets, masses, min_distance = rows
    buffer = np.empty(axes.shape[1])
    complete = len(sources) == axes.shape[1]
    for chunk in range(begin, end):
        for row in range(chunk, len(sources), len(values)):
            source = sources[row]
            value = 0.0
            start = source + 1 if complete else 0  # a full matrix holds each pair twice
            target = targets[row][start:]
            mass = node_masses[start:]
            row_buffer = buffer[start:]
            _compute_squared_distances(axes, source, start, row_buffer)
            source_mass = masses[row]
            for j in range(len(row_buffer)):
                distance = np.sqrt(row_buffer[j]) + _EPSILON
                clamped_target = max(target[j], min_distance)
                inverse_weight = (clamped_target if power > 0 else 1.0) * (
                    clamped_target if power > 1 else 1.0
                )
                coefficient = (
                    source_mass
                    * mass[j]
                    * (distance - target[j])
                    / (inverse_weight * distance + _EPSILON)
                )
                row_buffer[j] = coefficient if target[j] > 0 else 0.0
                value += row_buffer[j] * distance * (distance - target[j])
            values[chunk] += value
            for axis in range(len(axes)):
                x = axes[axis][start:]
                gradient = gradients[chunk, axis][start:]
                origin = axes[axis, source]
                reaction = 0.0
                for j in range(len(row_buffer)):
                    force = row_buffer[j] * (x[j] - origin)
                    gradient[j] += force
                    reaction += force
                gradients[chunk, axis, source] -= reaction


@fast_kernel
def _compute_squared_distances(axes: Floats, source: int, start: int, out: Floats) -> None:
    for j in range(len(out)):
        out[j] = 0.0
    for axis in range(len(axes)):
        x = axes[axis][start:]
        origin = axes[axis, source]
        for j in range(len(out)):
            out[j] += (x[j] - origin) ** 2


@fast_kernel
def apply_pair_updates(
    order: Ints,
    u: Ints,
    v: Ints,
    targets: Floats,
    weights: Floats,
    learning_rate: float,
    weight_decay: float,
    free_mask: Floats,
    axes: Floats,
) -> None:
    """For each pair in `order`, move both endpoints toward their target distance."""
    for pair in order:
        i = u[pair]
        j = v[pair]
        squared_distance = 0.0
        for axis in range(len(axes)):
            squared_distance += (axes[axis, i] - axes[axis, j]) ** 2
        distance = np.sqrt(squared_distance) + _EPSILON
        step_size = min(
            learning_rate * weights[pair] / (1 + weight_decay * squared_distance) ** 2, 0.5
        )
        for axis in range(len(axes)):
            displacement = (
                step_size
                * (distance - targets[pair])
                * ((axes[axis, i] - axes[axis, j]) / distance)
            )
            axes[axis, i] -= free_mask[axis, i] * displacement
            axes[axis, j] += free_mask[axis, j] * displacement


@fast_kernel
def accumulate_pair_gradients(
    u: Ints, v: Ints, targets: Floats, weights: Floats, axes: Floats, gradient: Floats
) -> float:
    """Return the stress of the pairs, and add half its gradient to `gradient`."""
    value = 0.0
    for pair in range(len(u)):
        i = u[pair]
        j = v[pair]
        squared_distance = 0.0
        for axis in range(len(axes)):
            squared_distance += (axes[axis, i] - axes[axis, j]) ** 2
        distance = np.sqrt(squared_distance) + _EPSILON
        weighted_error = weights[pair] * (distance - targets[pair])
        value += weighted_error * (distance - targets[pair])
        for axis in range(len(axes)):
            force = weighted_error * ((axes[axis, i] - axes[axis, j]) / distance)
            gradient[axis, i] += force
            gradient[axis, j] -= force
    return value
