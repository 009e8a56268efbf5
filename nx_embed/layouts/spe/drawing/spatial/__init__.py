"""Spatial indexes and geometric predicates."""
