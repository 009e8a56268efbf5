"""Greedy rules that accept or reject pairs by length, without enumerating all pairs."""
