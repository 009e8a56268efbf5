"""Behavior at interpreter exit. Each case needs its own process."""

import signal
import subprocess
import sys

import numpy as np
import pytest

from nx_embed.runtime.interruptible import run_interruptibly

LATE_THREAD_SCRIPT = """
import threading
import networkx as nx
import nx_embed as ne

def run_after_main_exits():
    threading.main_thread().join()
    print(len(ne.lle_layout(nx.grid_2d_graph(35, 35))))
    print(len(ne.mvu_layout(nx.path_graph(4), solver="clarabel")))

threading.Thread(target=run_after_main_exits).start()
"""

INTERRUPT_SCRIPT = """
import os, signal, threading
import cvxpy
import networkx as nx
import nx_embed as ne

def interrupt_and_block(*_, **__):
    os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
cvxpy.Problem.solve = interrupt_and_block
ne.mvu_layout(nx.path_graph(40), solver="clarabel")
"""


def run_script(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=600
    )


def test_a_thread_can_run_layouts_after_the_main_thread_exits():
    pytest.importorskip("cvxpy")
    process = run_script(LATE_THREAD_SCRIPT)
    assert process.stdout.split() == ["1225", "4"], process.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_during_clarabel_ends_the_process():
    pytest.importorskip("cvxpy")
    assert run_script(INTERRUPT_SCRIPT).returncode == -signal.SIGINT


def test_an_error_reaches_the_caller():
    with (
        pytest.raises(np.linalg.LinAlgError),
        run_interruptibly(np.linalg.eigh, np.ones((2000, 2))),
    ):
        pass
