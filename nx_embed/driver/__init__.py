"""The behavior that all layouts share.

A `Method` lays out one connected `Component`. `run_layout` validates the arguments, splits the
graph, packs the components and builds the result.
"""

from nx_embed.driver.extension import Extension
from nx_embed.driver.method import Component, Method, Solution
from nx_embed.driver.options import LayoutOptions
from nx_embed.driver.run import run_layout

__all__ = ["Component", "Extension", "LayoutOptions", "Method", "Solution", "run_layout"]
