"""Figures of a graph, and diagnostic plots of layout quality. They require matplotlib.

Each static plot draws on ``ax``, or else on the current axes, and returns what it drew on.
`explore` returns an interactive view for a browser.
"""

from nx_embed.plot.charts import shepard, spectrum
from nx_embed.plot.drawings import compare, errors
from nx_embed.plot.explore import explore
from nx_embed.plot.figure import draw
from nx_embed.plot.overlaps import remove_overlaps

__all__ = ["compare", "draw", "errors", "explore", "remove_overlaps", "shepard", "spectrum"]
