"""Builders construct graphs from vectors; rules find the constraints that a layout violates."""
