"""The flow of a drawing: select a strategy, generate candidates, select one, post-process."""

from collections.abc import Iterator
from enum import Enum, auto

from nx_embed.arrays import Floats
from nx_embed.layouts.spe.drawing import alignment, cold_start, postprocessing, warm_start
from nx_embed.layouts.spe.drawing.candidates import bending, exact_hinge, general, symmetry
from nx_embed.layouts.spe.drawing.components import draw_components
from nx_embed.layouts.spe.drawing.extension import fill_missing_positions
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.selection import Candidate, select_candidate


class Strategy(Enum):
    COLD_START = auto()  # a connected graph with no initial positions
    COMPONENTS = auto()  # a cold start of each component, and packing
    GROUPED = auto()  # a cold start with one region for each group
    ALL_FIXED = auto()  # nothing may move
    WARM_START = auto()  # the initial positions reflect the graph, and are optimized further
    FIXED_AXIS = auto()  # some nodes are fixed on only some axes, as in a timeline
    ALIGNED = auto()  # a cold start, aligned to the initial positions and fitted to the pins


def draw_graph(problem: DrawingProblem) -> Floats:
    """Return the positions of `problem`, in at most three dimensions."""
    strategy = select_strategy(problem)
    candidates = list(generate_candidates(problem, strategy))
    best = select_candidate(problem, candidates)
    if strategy is Strategy.COLD_START:  # these derive further candidates from the best so far
        for module in bending, exact_hinge, symmetry:
            if derived_candidates := list(module.generate_candidates(problem, best)):
                candidates += derived_candidates
                best = select_candidate(problem, candidates)
    return postprocessing.postprocess_candidate(problem, best)


def select_strategy(problem: DrawingProblem) -> Strategy:
    if problem.initial_positions is None:
        if problem.groups is not None:
            return Strategy.GROUPED
        return Strategy.COMPONENTS if problem.edges.component_labels.any() else Strategy.COLD_START
    if problem.fixed_mask.all():
        return Strategy.ALL_FIXED
    if warm_start.can_warm_start(
        problem.edges, problem.initial_positions, problem.groups, problem.changed_mask
    ):
        return Strategy.WARM_START
    has_fixed_axis = (problem.fixed_mask.any(axis=1) > problem.pinned_mask).any()
    return Strategy.FIXED_AXIS if has_fixed_axis else Strategy.ALIGNED


def generate_candidates(problem: DrawingProblem, strategy: Strategy) -> Iterator[Candidate]:
    match strategy:
        case Strategy.COLD_START:
            yield from cold_start.generate_candidates(problem, draw_graph)
        case Strategy.COMPONENTS:
            yield Candidate(draw_components(problem, draw_graph))
        case Strategy.GROUPED:
            yield from general.generate_grouped_candidates(problem)
        case Strategy.ALL_FIXED:
            assert problem.initial_positions is not None
            yield Candidate(problem.initial_positions)
        case Strategy.WARM_START:
            initial_positions = fill_missing_positions(problem, draw_graph)
            yield from warm_start.generate_candidates(problem, initial_positions, draw_graph)
        case Strategy.FIXED_AXIS:
            from nx_embed.layouts.spe.drawing import fixed_axis

            yield from fixed_axis.generate_candidates(problem)
        case Strategy.ALIGNED:
            yield from alignment.generate_candidates(problem, draw_graph)
