"""Generates the first candidates of a connected graph that has no initial positions."""

from collections.abc import Iterator

import numpy as np

from nx_embed.layouts.spe.drawing.candidates import general, repelled, tree
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.spatial.geometry import convert_to_real


def generate_candidates(problem: DrawingProblem, draw: DrawFunction) -> Iterator[Candidate]:
    """Yield the candidates. The general stages are skipped if their result could not win."""
    edges = problem.edges
    if edges.n == 2:
        yield Candidate(np.outer([-0.5, 0.5], np.arange(problem.dim) == 0), is_oriented=True)
    elif (repelled_mask := repelled.find_repelled_nodes(problem)).any():
        points = repelled.draw_with_repelled_nodes(problem, repelled_mask, draw)
        yield Candidate(points, is_oriented=True)
    elif problem.is_tree and problem.dim == 2 and edges.n <= DEFAULT_CONFIG.tree.max_nodes:
        # The selection admits no crossing in a tree, which the general stages cannot ensure.
        yield Candidate(convert_to_real(tree.compute_tree_layout(edges)))
    else:
        yield from general.generate_candidates(problem)
