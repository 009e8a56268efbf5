"""The methods of `spe_layout` for other rules than knn, and for ``dim=None``."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import Rule, RuleLike, read_rule
from nx_embed.connectivity.rules.b_matching import MatchingRule
from nx_embed.connectivity.rules.knn import KnnRule
from nx_embed.driver import Component, LayoutOptions, Method, Solution
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.layouts.spe.exact.refine import refine_for_rule
from nx_embed.layouts.spe.exact.search import build_solution, find_exact_embedding
from nx_embed.layouts.spe.method import SpeSolver
from nx_embed.paths import compute_max_level_width

_MAX_NODES = 2_000_000
_MAX_SMALL_WORLD_NODES = 200_000  # where verification must check every pair
_MAX_NON_KNN_NODES = 50_000
_MAX_MATCHING_EDGES = 1000  # above this, a search by exact matchings takes minutes


def build_rule_method(
    knn_method: Method, spe: SpeSolver, rule: RuleLike, layout_options: LayoutOptions
) -> Method:
    """Return `knn_method` with its drawings refined for `rule`, or replaced by exact embeddings."""
    graph = spe.graph
    build_rule = read_rule(rule, graph)
    splits_components = isinstance(rule, str)
    min_dim = 1  # the highest dimension that a larger component has required

    def select_search_rule(component: Component) -> Rule:
        component_rule = build_rule(component.edges)
        is_too_slow = (
            isinstance(component_rule, MatchingRule) and len(component.edges) > _MAX_MATCHING_EDGES
        )
        return KnnRule(component.edges) if is_too_slow else component_rule  # knn implies b_matching

    def finalize_solution(component_rule: Rule, points: Floats, component: Component) -> Solution:
        separate = layout_options.scale is not None and not component.fixed_mask.any()
        return build_solution(
            component_rule,
            points,
            is_only_component=component.edges.n == graph.edges.n,
            separate=separate,
        )

    def refine_solution(component_rule: Rule, drawing: Floats, component: Component) -> Solution:
        points = refine_for_rule(component_rule, drawing, np.any(component.fixed_mask, axis=1))
        return finalize_solution(
            component_rule,
            drawing if spe.has_group_overlap(component, points) else points,
            component,
        )

    def solve_component(component: Component) -> Solution:
        component_rule = select_search_rule(component)
        if isinstance(component_rule, KnnRule):
            return knn_method.solve(component)
        return refine_solution(component_rule, spe.compute_positions(component), component)

    def refine_whole_graph(whole_graph: Component) -> Solution:
        assert whole_graph.initial_positions is not None
        return refine_solution(
            build_rule(whole_graph.edges), whole_graph.initial_positions, whole_graph
        )

    def embed_component(component: Component) -> Solution:
        nonlocal min_dim
        component_rule = select_search_rule(component)
        _check_size_limits(component_rule)

        def draw_component(dim: int) -> Floats:
            fixed_mask = np.zeros((component.edges.n, dim), bool)
            return spe.compute_positions(replace(component, dim=dim, fixed_mask=fixed_mask))

        points = find_exact_embedding(
            component_rule, component.rng, min_dim, draw_component if splits_components else None
        )
        min_dim = max(min_dim, points.shape[1])
        return finalize_solution(component_rule, points, component)

    def verify_and_score(points: Floats) -> dict[str, float]:
        if not build_rule(graph.edges).is_satisfied(points):
            raise FloatingPointError(
                "rounding error at this scale and center makes the embedding inexact"
            )
        return knn_method.compute_scores(points) if knn_method.compute_scores else {}

    if layout_options.dim is not None:
        return (
            replace(knn_method, solve=solve_component)
            if splits_components
            else replace(knn_method, refine=refine_whole_graph)
        )
    return replace(
        knn_method,
        solve=embed_component,
        splits_components=splits_components,
        allows_auto_dim=True,
        compute_scores=verify_and_score,
    )


def _check_size_limits(rule: Rule) -> None:
    alternative = "Pass an integer dim for an approximate embedding."
    n = rule.edges.n
    if not isinstance(rule, KnnRule):
        check_size_limit(
            _MAX_NON_KNN_NODES, n, operation="dim=None under this rule", alternative=alternative
        )
    check_size_limit(_MAX_NODES, n, operation="dim=None", alternative=alternative)
    if n > _MAX_SMALL_WORLD_NODES and compute_max_level_width(rule.edges) > n / 20:
        operation = "dim=None on a small-world graph"
        check_size_limit(_MAX_SMALL_WORLD_NODES, n, operation=operation, alternative=alternative)
