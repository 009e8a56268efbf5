"""Turns a missing optional dependency into an error that says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

_PACKAGES = {"plot": "matplotlib", "sklearn": "scikit-learn"}


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of the optional dependency of `extra` in this context manager."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = _PACKAGES[extra]
        raise ModuleNotFoundError(
            f"nx_embed.{extra} needs {package}. Install it with `pip install {package}`, "
            f'or with `pip install ".[{extra}]"` in a clone of nx_embed.',
            name=error.name,
        ) from error
