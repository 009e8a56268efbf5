"""Semidefinite programs over a Gram matrix: the problem definition, solvers and dual bounds."""
