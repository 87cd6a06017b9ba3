"""The record of turns, and belief-aware retrieval over it."""
