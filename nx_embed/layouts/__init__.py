"""The layout methods, each with its entry point, solver and out-of-sample extension."""
