"""Compilation and its cache, threads, progress bars and interruption."""
