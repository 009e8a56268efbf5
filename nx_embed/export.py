"""Stores positions as node attributes that graph file formats support."""

from typing import Any

import networkx as nx

from nx_embed.inputs.arguments import check_size_limit, validate_positive
from nx_embed.inputs.positions import Positions, read_positions


def store_coordinates(G: nx.Graph, pos: Positions, *, factor: float = 1, viz: bool = False) -> None:
    """Store each node's position as the plain floats ``x``, ``y`` and, in 3-D, ``z``.

    NetworkX's writers reject the arrays that ``store_pos_as`` stores. These attributes are valid in
    GraphML, GML and GEXF. Gephi reads them as positions in the first two; for GEXF, see `viz`.

    Parameters
    ----------
    G : NetworkX graph
        Changed in place. Coordinates stored earlier are replaced, also in the ``graphics`` dicts
        that ``nx.read_gml`` creates, and the ``Line`` routes in the edges' dicts are removed.
    pos : dict, DataFrame or array
        A position for each node, in up to three dimensions. In one, ``y`` is 0.
    factor : float
        Multiplies the coordinates. Gephi draws nodes about 10 units wide, so for a layout of the
        default size try 1000.
    viz : bool
        Also store the position in the node's ``viz`` dict, which ``nx.write_gexf`` writes as GEXF's
        own position element. GraphML cannot hold a dict, so this is off by default. A ``viz`` dict
        that is already there, as after ``nx.read_gexf``, is always updated.

    Examples
    --------
    >>> G = nx.path_graph(2)
    >>> ne.store_coordinates(G, {0: np.array([0, 1]), 1: np.array([2, 3])})
    >>> G.nodes[1]
    {'x': 2.0, 'y': 3.0}
    """
    if not isinstance(G, nx.Graph):
        raise TypeError(f"G must be a NetworkX graph to store positions in, not {type(G).__name__}")
    points = read_positions(list(G), pos) * validate_positive(factor, "factor")
    alternative = "Make the layout with dim=2 or dim=3."
    check_size_limit(
        3, points.shape[1], operation="store_coordinates", alternative=alternative, unit="axes"
    )
    for (_, data), point in zip(G.nodes(data=True), points.tolist(), strict=True):
        coordinates = {"y": 0.0} | dict(zip("xyz", point, strict=False))
        data.pop("z", None)
        data.update(sorted(coordinates.items()))
        if viz or isinstance(data.get("viz"), dict):
            data["viz"] = {**data.get("viz", {}), "position": {"z": 0.0} | coordinates}
        if isinstance(graphics := data.get("graphics"), dict):
            data["graphics"] = _drop_keys(graphics, "z", "center") | coordinates
    for *_, data in G.edges(data=True):
        if isinstance(graphics := data.get("graphics"), dict):
            data["graphics"] = _drop_keys(graphics, "Line")


def _drop_keys(graphics: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Return a new dict without `keys`, because copies of a graph share the original dict."""
    return {key: value for key, value in graphics.items() if key not in keys}
