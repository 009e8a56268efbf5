import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def closing():
    plt.close("all")
    yield
    plt.close("all")
