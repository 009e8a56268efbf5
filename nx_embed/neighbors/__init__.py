"""Exact neighbor search under any metric, with ties broken by index."""
