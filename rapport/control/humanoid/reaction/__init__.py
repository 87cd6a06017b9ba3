"""Reaction search: draw human reactions to a partner, retarget each, and keep the best for this robot."""
