"""Whole graphs as points: spectral features, distances between graphs, and their layout."""
