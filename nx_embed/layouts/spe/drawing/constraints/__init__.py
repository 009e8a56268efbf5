"""Penalty terms that the stages add to their objectives."""
