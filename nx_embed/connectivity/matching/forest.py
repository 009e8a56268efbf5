"""The state of Edmonds' blossom algorithm, and its primitive operations.

Nodes below n are vertices and the rest are blossoms. Edge e is the arcs 2e and 2e + 1, so ``arc ^
1`` is the reverse arc. All trees grow simultaneously in a shared time: the dual of an outermost
node is ``dual + rate * now``, where the rate is 1 (even), −1 (odd) or 0 (in no tree).

The vertices of an outermost node share a group, identified by one of them. A blossom reuses the
group of its largest child, so only the smaller children are relabeled.
"""

from typing import Any

import numpy as np

from nx_embed.runtime.compilation import kernel

type Nodes = Any  # a record array of NODE_DTYPE

NODE_DTYPE = np.dtype(
    [
        ("base", "f8"),  # vertex: its potential minus the group's offset
        ("offset", "f8"),  # group: its term of the potential, minus rate * now
        ("dual", "f8"),
        ("group", "i4"),  # vertex: the group that it is in
        ("rate", "i4"),  # group
        ("top", "i4"),  # group: the outermost node
        ("own_group", "i4"),  # the group that this node has while outermost
        ("mate", "i4"),  # the matched arc out of this node, or -1
        ("parent_arc", "i4"),  # odd node: the arc towards the root
        ("root", "i4"),
        ("tree_previous", "i4"),  # circular list of a tree's nodes
        ("tree_next", "i4"),
        ("child", "i4"),  # blossom: the child whose vertices come first; -1 if unused
        ("sibling", "i4"),  # next node in the enclosing blossom's cycle, or in the free list
        ("link", "i4"),  # the arc to the sibling
        ("first", "i4"),  # linked list of this node's vertices
        ("last", "i4"),
        ("next", "i4"),
        ("size", "i4"),
        ("seen", "i4"),
    ],
    align=True,
)


def create_forest(n: int, mates: Any) -> Nodes:
    """Return n vertices with zero potentials. None is the root of a tree yet."""
    nodes = np.zeros(n + n // 2 + 1, NODE_DTYPE)
    all_nodes = np.arange(len(nodes))
    for field in (
        "group",
        "top",
        "own_group",
        "root",
        "tree_previous",
        "tree_next",
        "first",
        "last",
    ):
        nodes[field] = all_nodes
    nodes["sibling"], nodes["child"], nodes["size"] = all_nodes + 1, -1, 1
    nodes["mate"][:n] = mates
    return nodes


@kernel
def get_outermost_node(nodes: Nodes, vertex: int) -> int:
    return nodes[nodes[vertex].group].top


@kernel
def set_rate(nodes: Nodes, node: int, rate: float, now: float) -> None:
    group = nodes[nodes[node].own_group]
    shift = (group.rate - rate) * now
    group.offset += shift
    nodes[node].dual += shift
    group.rate = int(rate)


@kernel
def add_to_tree(nodes: Nodes, node: int, member: int) -> None:
    successor = nodes[member].tree_next
    nodes[node].root = nodes[member].root
    nodes[node].tree_previous = member
    nodes[node].tree_next = successor
    nodes[member].tree_next = nodes[successor].tree_previous = node


@kernel
def remove_from_tree(nodes: Nodes, node: int) -> None:
    nodes[nodes[node].tree_previous].tree_next = nodes[node].tree_next
    nodes[nodes[node].tree_next].tree_previous = nodes[node].tree_previous


@kernel
def assign_group(nodes: Nodes, node: int, group: int, shift: float) -> None:
    vertex = nodes[node].first
    for _ in range(nodes[node].size):
        nodes[vertex].group = group
        nodes[vertex].base += shift
        vertex = nodes[vertex].next


@kernel
def open_blossom(nodes: Nodes, heads: Any, blossom: int) -> int:
    """Make the children of a zero-rate blossom outermost, match them, and return its base."""
    group_id = nodes[blossom].own_group
    child = nodes[blossom].child
    while True:
        child_group = nodes[child].own_group
        nodes[child_group].top = child
        if child_group != group_id:
            nodes[child_group].offset = nodes[group_id].offset
            assign_group(nodes, child, child_group, 0.0)
        child = nodes[child].sibling
        if child == nodes[blossom].child:
            break
    base = get_outermost_node(nodes, heads[nodes[blossom].mate ^ 1])
    nodes[base].mate = nodes[blossom].mate
    child = nodes[base].sibling
    while child != base:
        other = nodes[child].sibling
        nodes[child].mate, nodes[other].mate = nodes[child].link, nodes[child].link ^ 1
        child = nodes[other].sibling
    nodes[blossom].child = -1
    return base
