"""Eigensolvers, L-BFGS, Procrustes, classical MDS and stress. Arrays in, arrays out."""
