"""Solvers for Gram-matrix programs whose scale is set by edge lengths."""
