"""Progress bars for long loops."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

DELAY_SECONDS = 2.0
_progress_setting: ContextVar[bool | None] = ContextVar("progress", default=None)


@contextmanager
def configure_progress(progress: bool | None) -> Iterator[None]:
    """Show bars in this block always (True), never (False), or as in the enclosing one (None).

    All long computations run in such a block, so it also unwraps a KeyboardInterrupt that numba
    wrapped in SystemError when returning from a kernel.
    """
    token = _progress_setting.set(_progress_setting.get() if progress is None else progress)
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
    finally:
        _progress_setting.reset(token)


def _is_progress_enabled() -> bool:
    """Return the caller's progress setting or, by default, True in a terminal or notebook."""
    if sys.stderr is None or _progress_setting.get() is not None:
        return sys.stderr is not None and bool(_progress_setting.get())
    return "ipykernel" in sys.modules or getattr(sys.stderr, "isatty", bool)()


def track_progress[Step](steps: Iterable[Step], description: str) -> Iterator[Step]:
    """Yield `steps`. By default a bar appears in a terminal or notebook after `DELAY_SECONDS`."""
    remaining = iter(steps)
    if _is_progress_enabled():
        deadline = time.monotonic() + (0 if _progress_setting.get() else DELAY_SECONDS)
        for completed_count, step in enumerate(remaining, 1):
            yield step
            if time.monotonic() >= deadline:
                from tqdm import tqdm  # a text bar, which a notebook shows without ipywidgets

                total = len(steps) if isinstance(steps, Sized) else None
                yield from tqdm(remaining, description, total, leave=False, initial=completed_count)
    yield from remaining


def announce_compilation() -> None:
    """Print a notice, once, that compilation is delaying the first call."""
    if _is_progress_enabled():
        _print_once("nx_embed is compiling for this machine. Later runs will start at once.")


@cache
def _print_once(message: str) -> None:
    print(message, file=sys.stderr)
