"""Humanoid robots: their files, and what the solver and the measures need of them."""
