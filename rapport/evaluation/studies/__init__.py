"""Experiments with people: their design, their record and its export."""
