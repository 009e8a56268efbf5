"""Renders a `Style` record on matplotlib axes. Display lengths are in points."""
