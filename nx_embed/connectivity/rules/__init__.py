"""Connectivity rules: how a graph is reconstructed from points, and the constraints for that."""

from collections.abc import Callable

from nx_embed.connectivity.rules.b_matching import MatchingRule
from nx_embed.connectivity.rules.custom import CustomRule
from nx_embed.connectivity.rules.epsilon import EpsilonRule
from nx_embed.connectivity.rules.knn import KnnRule
from nx_embed.connectivity.rules.rule import Rule
from nx_embed.connectivity.rules.spanning_tree import SpanningTreeRule, require_forest
from nx_embed.connectivity.user_rule import RuleLike, UserRule
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph

__all__ = ["Rule", "RuleLike", "read_rule"]

_RULES_BY_NAME: dict[str, Callable[[Edges], Rule]] = {
    "knn": KnnRule,
    "epsilon": EpsilonRule,
    "spanning_tree": SpanningTreeRule,
    "b_matching": MatchingRule,
}


def read_rule(rule: RuleLike, graph: Graph) -> Callable[[Edges], Rule]:
    """Return a factory that creates the rule for one component of `graph`, or for the whole graph.

    A user-defined rule's behavior on components is unknown, so it applies only to the whole graph.
    """
    if isinstance(rule, UserRule) and not isinstance(rule, type):
        custom_rule = CustomRule(graph, rule)
        return lambda _: custom_rule
    if not isinstance(rule, str) or rule not in _RULES_BY_NAME:
        raise (ValueError if isinstance(rule, str) else TypeError)(
            f"rule must be one of {', '.join(map(repr, _RULES_BY_NAME))}, or an object with "
            f"the methods connect(G, pos) and comparisons(G, pos), not {rule!r}"
        )
    if rule == "spanning_tree":
        require_forest(graph)
    return _RULES_BY_NAME[rule]
