"""Graph embeddings for NetworkX: a graph goes in, positions for ``nx.draw`` come out."""

import concurrent.futures.thread  # noqa: F401  Python refuses it once the main thread has ended

import lazy_loader

# The public names are listed in __init__.pyi. Each loads its module on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
