"""Assigns the nodes of an acyclic graph to layers, with the least total weighted arc length.

The linear program (Gansner et al. 1993) is the dual of a minimum-cost flow, in which every arc
costs -1 and a node supplies its outgoing minus its incoming weight. The node potentials of the
primal network simplex method are the layers.
"""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel

_WEIGHT_RESOLUTION = 2**20  # integer flows keep degenerate pivots exact
# The rows of the spanning tree table. A node's row describes the arc to its parent.
_PARENT, _IS_TAIL, _FLOW, _DEPTH, _RANK, _FIRST_CHILD, _NEXT, _PREVIOUS = range(8)


def minimize_arc_lengths(n: int, tails: Ints, heads: Ints, weights: Floats) -> Ints:
    """Return integer ranks with ``rank[head] > rank[tail]``, up to a shift of each component."""
    order = np.argsort(tails, kind="stable")
    tails = tails[order].astype(np.int64)
    heads = heads[order].astype(np.int64)
    weights = np.ceil(weights[order] / weights.max() * _WEIGHT_RESOLUTION).clip(min=1)
    tree = np.full((8, n + 1), -1)
    tree[_FLOW, :n] = np.bincount(tails, weights, n) - np.bincount(heads, weights, n)
    tree[[_DEPTH, _RANK], n] = 0
    indptr = np.searchsorted(tails, np.arange(n + 1))
    _build_initial_tree(tree, indptr, heads, np.bincount(heads, minlength=n), np.arange(n))
    while not _run_pivots(tree, tails, heads):  # returning to Python lets Ctrl-C through
        pass
    return tree[_RANK, :n]


@kernel
def _attach_node(tree: Ints, node: int, parent: int) -> None:
    """Move `node` from its parent's child list, if it has a parent, to that of `parent`."""
    if tree[_PARENT, node] >= 0:
        previous = tree[_PREVIOUS, node]
        following = tree[_NEXT, node]
        if previous >= 0:
            tree[_NEXT, previous] = following
        else:
            tree[_FIRST_CHILD, tree[_PARENT, node]] = following
        if following >= 0:
            tree[_PREVIOUS, following] = previous
    following = tree[_FIRST_CHILD, parent]
    tree[_PARENT, node] = parent
    tree[_PREVIOUS, node] = -1
    tree[_NEXT, node] = following
    tree[_FIRST_CHILD, parent] = node
    if following >= 0:
        tree[_PREVIOUS, following] = node


@kernel
def _build_initial_tree(
    tree: Ints, indptr: Ints, heads: Ints, in_degrees: Ints, queue: Ints
) -> None:
    """Send each surplus to the earliest successor, and the rest over artificial arcs to node n."""
    n = len(queue)
    queue_size = 0
    for node in range(n):
        if in_degrees[node] == 0:
            queue[queue_size] = node
            queue_size += 1
    for index in range(n):
        node = queue[index]
        tree[_DEPTH, node] = index
        for arc in range(indptr[node], indptr[node + 1]):
            in_degrees[heads[arc]] -= 1
            if in_degrees[heads[arc]] == 0:
                queue[queue_size] = heads[arc]
                queue_size += 1
    for node in queue:
        parent = n
        surplus = tree[_FLOW, node]
        if surplus >= 0:
            for arc in range(indptr[node], indptr[node + 1]):
                if parent == n or tree[_DEPTH, heads[arc]] < tree[_DEPTH, parent]:
                    parent = heads[arc]
        tree[_FLOW, parent] += surplus
        tree[_FLOW, node] = abs(surplus)
        tree[_IS_TAIL, node] = surplus >= 0
        _attach_node(tree, node, parent)
    for index in range(n - 1, -1, -1):
        node = queue[index]
        parent = tree[_PARENT, node]
        tree[_DEPTH, node] = tree[_DEPTH, parent] + 1
        # An artificial arc from the root costs more than any path.
        tree[_RANK, node] = tree[_RANK, parent] - (1 if tree[_IS_TAIL, node] else 2 * n + 2)


@kernel
def _run_pivots(tree: Ints, tails: Ints, heads: Ints) -> bool:
    """Pivot on the shortest arc of each block of arcs. Return whether the tree was optimal."""
    block_size = int(len(tails) ** 0.5 / 2) + 1
    is_optimal = True
    for begin in range(0, len(tails), block_size):
        slack = 0
        entering = -1
        for arc in range(begin, min(begin + block_size, len(tails))):
            arc_slack = tree[_RANK, heads[arc]] - tree[_RANK, tails[arc]] - 1
            if arc_slack < slack:
                slack = arc_slack
                entering = arc
        if entering < 0:
            continue
        is_optimal = False
        # The last blocking arc in the cycle's direction leaves, which rules out cycling.
        tail = tails[entering]
        head = heads[entering]
        tail_flow = head_flow = 2**62
        tail_blocker = head_blocker = -1
        while tail != head:
            if tree[_DEPTH, tail] > tree[_DEPTH, head]:
                if tree[_IS_TAIL, tail] and tree[_FLOW, tail] < tail_flow:
                    tail_flow = tree[_FLOW, tail]
                    tail_blocker = tail
                tail = tree[_PARENT, tail]
            else:
                if not tree[_IS_TAIL, head] and tree[_FLOW, head] <= head_flow:
                    head_flow = tree[_FLOW, head]
                    head_blocker = head
                head = tree[_PARENT, head]
        apex = tail
        flow = min(tail_flow, head_flow)
        for node, change in (tails[entering], -flow), (heads[entering], flow):
            while node != apex:
                tree[_FLOW, node] += change if tree[_IS_TAIL, node] else -change
                node = tree[_PARENT, node]

        # Reverse the path from the entering arc to the leaving arc.
        moves_tail = tail_flow < head_flow
        subtree_root = tails[entering] if moves_tail else heads[entering]
        parent = heads[entering] if moves_tail else tails[entering]
        blocker = tail_blocker if moves_tail else head_blocker
        is_tail = int(moves_tail)
        node = subtree_root
        while parent != blocker:
            old_parent = tree[_PARENT, node]
            _attach_node(tree, node, parent)
            flow, tree[_FLOW, node] = tree[_FLOW, node], flow
            is_tail, tree[_IS_TAIL, node] = 1 - tree[_IS_TAIL, node], is_tail
            parent = node
            node = old_parent

        node = subtree_root
        while True:
            tree[_RANK, node] += slack if moves_tail else -slack
            tree[_DEPTH, node] = tree[_DEPTH, tree[_PARENT, node]] + 1
            if tree[_FIRST_CHILD, node] >= 0:
                node = tree[_FIRST_CHILD, node]
                continue
            while node != subtree_root and tree[_NEXT, node] < 0:
                node = tree[_PARENT, node]
            if node == subtree_root:
                break
            node = tree[_NEXT, node]
    return is_optimal
