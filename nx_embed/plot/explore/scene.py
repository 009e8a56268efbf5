"""Converts a `Style` to the scene: all the data of the page, as JSON values and compact arrays."""

from typing import Any

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.plot.explore.attributes import AttributeTexts
from nx_embed.plot.explore.geometry import Geometry, compute_geometry
from nx_embed.plot.explore.legend import build_legend
from nx_embed.plot.style.edges import apply_emphasis
from nx_embed.plot.style.records import Colors, EdgeStyle, NodeStyle, Style
from nx_embed.plot.style.text import format_text
from nx_embed.plot.style.theme import DARK_THEME, FADED_OPACITY, LIGHT_THEME

_AXIS_SIGNS = np.array([1, -1])  # the y axis of a canvas points down


def build_scene(style: Style, attribute_texts: AttributeTexts) -> dict[str, Any]:
    geometry = compute_geometry(style)
    layer_axis = None
    if style.layer_axis is not None:
        axis = style.layer_axis.axis
        factor = geometry.factors[axis] * _AXIS_SIGNS[axis]
        coordinates = (style.layer_axis.coordinates - geometry.center[axis]) * factor
        ticks = list(zip(coordinates.tolist(), style.layer_axis.texts, strict=True))
        layer_axis = {"axis": axis, "ticks": ticks}
    return {
        "extent": (2 * geometry.points.max(axis=0, initial=0)).tolist(),
        "nodes": _build_nodes(style.node_style, geometry, attribute_texts),
        "edges": _build_edges(style.edge_style, geometry.bends),
        "isLayered": style.is_layered,
        "legend": build_legend(style) if style.show_legend else [],
        "layerAxis": layer_axis,
        "fontSize": None if style.font_size is None else float(style.font_size),
        "fadedOpacity": FADED_OPACITY,
        "themes": {
            name: {"name": name, **theme._asdict()}
            for name, theme in {"light": LIGHT_THEME, "dark": DARK_THEME}.items()
        },
    }


def _build_nodes(
    style: NodeStyle, geometry: Geometry, attribute_texts: AttributeTexts
) -> dict[str, Any]:
    points = geometry.points * _AXIS_SIGNS
    diameters = geometry.diameters
    return {
        "x": points[:, 0].astype(np.float32),
        "y": points[:, 1].astype(np.float32),
        "names": style.labels.texts,
        "attributes": [(format_text(name), texts) for name, texts in attribute_texts.items()],
        "labelRows": _pack_indices(style.labels.rows),
        "hasForcedLabels": style.labels.forced,
        "colors": _pack_colors(style.colors),
        "polygons": [_compute_polygon(marker) for marker in style.shapes.markers],
        "shapeIndices": _pack_indices(style.shapes.indices),
        "sizes": None if diameters is None else diameters.astype(np.float32),
        "maxSize": 1 if diameters is None else float(diameters.max()) or 1,
        "hasAbsoluteSizes": style.sizes is not None and not style.sizes.is_relative,
        "spacing": geometry.spacing,
        "spacings": geometry.node_spacings,
        "highlightMask": _pack_mask(style.highlight_mask),
    }


def _build_edges(style: EdgeStyle, bends: Floats) -> dict[str, Any]:
    edges = {
        "tails": _pack_indices(style.tails),
        "heads": _pack_indices(style.heads),
        "weights": None if (style.weights == 1).all() else style.weights.astype(np.float64),
        "isDirected": bool(style.directed),
        "hasLoops": bool((style.tails == style.heads).any()),
        "bends": bends.astype(np.float32) if bends.any() else None,
        "hasColorScale": bool(style.colors.title or style.colors.color_bar),
        "colors": _pack_colors(style.colors),
        "labels": list(style.labels.items()),
        "highlightMask": _pack_mask(style.highlight_mask),
        "dashedMask": _pack_mask(style.dashed_mask),
    }
    if style.widths is not None:
        # A byte for each edge indexes tables of widths and opacities. The levels are quadratic,
        # since most edges have a low emphasis.
        levels = np.linspace(0, 1, 256) ** 2
        width_factors, opacities = apply_emphasis(1, levels)
        edges["emphasis"] = {
            "indices": _pack_indices(np.rint(255 * np.sqrt(style.widths.emphasis)).astype(int)),
            "levels": levels.astype(np.float32),
            "widthFactors": width_factors.astype(np.float32),
            "opacities": opacities.astype(np.float32),
        }
    return edges


def _compute_polygon(marker: str) -> list[list[float]] | None:
    """Return the vertices of a matplotlib marker for a radius of 1, or None for a circle."""
    from matplotlib.markers import MarkerStyle

    if marker == "o":
        return None
    marker_style = MarkerStyle(marker)
    vertices = marker_style.get_transform().transform(marker_style.get_path().vertices[:-1])
    return (vertices * [2, -2]).round(4).tolist()


def _pack_colors(colors: Colors) -> dict[str, Any]:
    return {
        "indices": _pack_indices(colors.indices),
        "light": np.rint(255 * colors.palette).astype(np.uint8),
        "dark": np.rint(255 * colors.dark_palette).astype(np.uint8),
    }


def _pack_indices(indices: Ints) -> np.ndarray:
    return indices.astype(np.min_scalar_type(indices.max(initial=0)))


def _pack_mask(mask: Bools | None) -> np.ndarray | None:
    return None if mask is None else mask.astype(np.uint8)
