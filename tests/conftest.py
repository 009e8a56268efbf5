import os
import sys

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")
# With `pytest -n`, oversubscribed BLAS threads can stall the workers for minutes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# HYPOTHESIS_BUDGET=50 runs fifty times as many examples. Tests do not set max_examples themselves.
settings.register_profile(
    "seeded",
    max_examples=25 * int(os.environ.get("HYPOTHESIS_BUDGET", "1")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip the tests that reach cvxpy on the Python versions where it is not a dependency."""
    try:
        return (yield)
    except ModuleNotFoundError as error:
        if error.name == "cvxpy" and sys.version_info >= (3, 15):
            pytest.skip("cvxpy does not install on Python 3.15")
        raise
