"""Generators of candidate drawings for special graph classes."""
