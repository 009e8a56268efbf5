"""Exact minimum-cost b-matching: the minimum-cost simple graph with given degrees."""

from nx_embed.connectivity.matching.b_matching import solve_b_matching

__all__ = ["solve_b_matching"]
