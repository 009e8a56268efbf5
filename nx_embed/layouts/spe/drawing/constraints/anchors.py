"""The penalty term that keeps a warm start near its initial positions."""

from dataclasses import dataclass

import numpy as np

from nx_embed.arrays import Floats


@dataclass(frozen=True)
class Anchors:
    """Pulls nodes toward `positions` with a bounded force, so that a few can still move far."""

    positions: Floats
    max_force: float
    transition_distance: float

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        offsets = self.positions - points
        stiffness = self.max_force / np.sqrt(
            np.vecdot(offsets, offsets) + self.transition_distance**2
        )
        return offsets * stiffness[:, None], stiffness
