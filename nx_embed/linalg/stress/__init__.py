"""Stress minimization: positions whose distances match target distances."""

from nx_embed.linalg.stress.descent import EXACT_STRESS_RATIO, refine_positions
from nx_embed.linalg.stress.solve import WEIGHTINGS, minimize_stress
from nx_embed.linalg.stress.terms import Stress

__all__ = ["EXACT_STRESS_RATIO", "WEIGHTINGS", "Stress", "minimize_stress", "refine_positions"]
