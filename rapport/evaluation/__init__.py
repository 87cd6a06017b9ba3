"""Scoring against what really happened."""
