"""Edge-aware local optimization of small planar drawings."""
