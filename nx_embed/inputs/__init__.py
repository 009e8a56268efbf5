"""Input validation: converts graphs, matrices, vectors and positions to validated arrays."""
