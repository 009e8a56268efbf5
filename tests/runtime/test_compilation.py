"""The cache of compiled kernels."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nx_embed
from nx_embed.runtime import compilation

HEADER = "from nx_embed.runtime.compilation import kernel\n"


def test_a_change_in_a_transitive_import_invalidates_the_cache(tmp_path):
    package = tmp_path / "nx_embed"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(nx_embed.__file__).parent, package, ignore=ignored)
    (package / "inner.py").write_text(
        HEADER + "from nx_embed.number import N\n@kernel\ndef inner():\n    return N\n"
    )
    (package / "outer.py").write_text(
        HEADER + "from nx_embed import inner\n@kernel\ndef outer():\n    return inner.inner()\n"
    )
    script = "from nx_embed.outer import outer; print(outer(), len(outer.stats.cache_hits))"

    def run_script(number):
        (package / "number.py").write_text(f"N = {number}\n")
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [run_script(1), run_script(1), run_script(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_an_empty_and_a_full_cache_give_the_same_bits(tmp_path):
    script = """
import networkx as nx, nx_embed as ne
for dim in 2, 16:
    print(ne.spe_layout(nx.les_miserables_graph(), dim=dim).to_numpy().tobytes().hex())
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    cold_output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert any(tmp_path.rglob("*.nbc"))
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == cold_output


def test_a_kernel_runs_without_a_cache_directory(monkeypatch):
    def raise_error(self):
        raise PermissionError

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", raise_error)
    assert compilation.kernel(lambda x: x + 1)(1) == 2


def test_a_kernel_runs_on_a_full_disk(monkeypatch):
    def raise_error(self, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._open_for_write", raise_error)
    assert compilation.kernel(lambda x: x + 2)(1) == 3
