"""Kernels: functions that numba compiles on first use and caches on disk.

A compiled kernel inlines the kernels that it calls and the constants that it reads, but numba
invalidates its cache only when the kernel's own file changes. This cache is keyed by a hash of all
transitively imported source files.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from nx_embed.runtime.progress import announce_compilation

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_IMPORT_PATTERN = re.compile(r"^from nx_embed([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_NON_ALLOCATING_FUNCTIONS: set[Callable[..., Any]] = set()


@cache
def _scan_source(file: Path) -> tuple[bytes, list[Path]]:
    """Return the digest of a source file, and the package files that it imports."""
    source = file.read_bytes()
    imported_paths = []
    for module, names in _IMPORT_PATTERN.findall(source.decode()):
        stem = _PACKAGE_DIRECTORY.joinpath(*module.split("."))
        if stem.is_dir():
            imported_paths += [
                stem / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)]
            ]
        else:
            imported_paths.append(stem.with_suffix(".py"))
    return hashlib.sha256(source).digest(), [path for path in imported_paths if path.exists()]


@cache
def _compute_fingerprint(file: Path) -> str:
    """Return a digest of a source file and of its transitive imports from the package."""
    dependencies = [file]
    for path in dependencies:
        dependencies += [
            imported_path
            for imported_path in _scan_source(path)[1]
            if imported_path not in dependencies
        ]
    return hashlib.sha256(b"".join(_scan_source(path)[0] for path in dependencies)).hexdigest()[:12]


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        fingerprint = _compute_fingerprint(Path(function.__code__.co_filename))
        name = f"{self._impl.filename_base}.{fingerprint}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, fingerprint)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base method first imports all of numba's compiler, which takes 0.2 s. Cached code
        # needs only the runtime.
        rtsys.initialize(context)
        compiled = None
        with self._guard_against_spurious_io_errors():
            compiled = self._load_overload(signature, context)
        if compiled is None:
            announce_compilation()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # on a full disk, the next process just recompiles
            super().save_overload(signature, compiled)


def _compile_lazily[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    options["_nrt"] = function not in _NON_ALLOCATING_FUNCTIONS
    compiled = numba.njit(
        function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    with suppress(RuntimeError):  # no writable cache directory
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use, with strict floating-point semantics."""
    # Options that are not set would be inherited from whichever caller compiles it first.
    return _compile_lazily(function, fastmath=False, forceinline=False)


def fast_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, but sums may be reordered to vectorize. Not for code that compares ties."""
    # Each caller holds its own optimized copy of a callee, and the linker keeps the first one
    # loaded. Inlining makes the rounding independent of the load order, and so of the cache.
    fastmath = {"reassoc", "contract", "arcp", "nsz", "afn"}
    return _compile_lazily(function, fastmath=fastmath, forceinline=True)


def disable_refcounts[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a kernel that neither allocates nor returns an array. Apply it below `kernel`.

    Reference counting takes about a quarter of the compile time of a kernel with many arrays.
    """
    _NON_ALLOCATING_FUNCTIONS.add(function)
    return function
