"""Draws a disconnected graph from scratch: each component on its own, and then packed."""

from nx_embed.arrays import Floats
from nx_embed.driver import Component, Method, Solution
from nx_embed.driver.run import solve_graph
from nx_embed.layouts.spe.drawing.batch import draw_small_components
from nx_embed.layouts.spe.drawing.packing_radii import compute_packing_radii
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem


def draw_components(problem: DrawingProblem, draw: DrawFunction) -> Floats:
    def solve_component(component: Component) -> Solution:
        points = draw(
            DrawingProblem.from_component(component, None, None, problem.total_node_count)
        )
        return Solution(points, neighbor_radii=compute_packing_radii(component.edges, points))

    return solve_graph(
        problem, Method("spe", solve_component, solve_batch=draw_small_components), is_drawing=True
    )
