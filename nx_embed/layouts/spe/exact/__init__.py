"""Moves points in a given dimension until they meet the constraints of a connectivity rule."""
