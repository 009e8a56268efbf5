import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.graph import read_lengths
from nx_embed.layouts.unfolding.certificate import compute_trace_bound
from nx_embed.sdp.program import GramProgram, GramSolution, Objective


@pytest.mark.parametrize("n", [9, 600])
@given(seed=st.integers(0, 2**16), noise=st.sampled_from([0.01, 0.3, 3]), isometric=st.booleans())
def test_any_multipliers_give_a_valid_bound(n, seed, noise, isometric):
    rng = np.random.default_rng(seed)
    edges = read_lengths(nx.cycle_graph(n), None).edges
    program = GramProgram(n, Objective(identity=1), edges, isometric)
    suboptimal_points = 0.1 * rng.random((n, 2))
    solution = GramSolution(suboptimal_points, 0, True, length_multipliers=rng.normal(1, noise, n))
    optimum = n / (4 * np.sin(np.pi / n) ** 2)
    bound = compute_trace_bound(program, contract_zero_edges(edges), solution, rng)
    assert optimum * (1 - 1e-9) <= bound <= 1.01 * optimum
