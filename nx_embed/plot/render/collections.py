"""Collections that draw projected 2-D geometry on 2-D and 3-D axes alike."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PathCollection, PolyCollection


class _Projected:
    def do_3d_projection(self) -> float:
        """Return the depth, which 3-D axes request from each collection."""
        return 0


class Lines(_Projected, LineCollection):  # type: ignore[misc]
    """Polylines."""


class Markers(_Projected, PathCollection):  # type: ignore[misc]
    """Paths at offsets, with sizes in points."""


class Polygons(_Projected, PolyCollection):  # type: ignore[misc]
    """Filled polygons."""


def add_artist(ax: Any, artist: Any) -> Any:
    """Add `artist` with no effect on the limits or on the figure's layout."""
    artist.set_in_layout(False)
    return ax.add_artist(artist)


def set_changed_properties(artist: Any, previous: dict[str, Any], **properties: Any) -> None:
    """Set the `properties` that differ from `previous`, so that the user's own changes persist."""
    for name, value in properties.items():
        if name not in previous or not np.array_equal(previous[name], value):
            getattr(artist, f"set_{name}")(value)
    previous.update(properties)
