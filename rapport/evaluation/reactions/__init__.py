"""The reaction search's experiments."""
