import networkx as nx
import pytest

import nx_embed as ne


@pytest.mark.parametrize("layout", [ne.spe_sdp_layout, ne.mvu_layout, ne.mve_layout])
def test_a_numerical_error_is_not_reported_as_infeasibility(layout, monkeypatch):
    cp = pytest.importorskip("cvxpy")

    def raise_solver_error(*_, **__):
        raise cp.SolverError("Solver 'CLARABEL' failed.")

    monkeypatch.setattr(cp.Problem, "solve", raise_solver_error)
    with pytest.raises(RuntimeError, match="Clarabel stopped with a numerical error"):
        layout(nx.cycle_graph(6), solver="clarabel")
