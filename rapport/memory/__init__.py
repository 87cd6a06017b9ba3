"""The record of turns, what each person taught, belief-aware retrieval and continual learning."""
