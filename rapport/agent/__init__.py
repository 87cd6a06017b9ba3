"""The conversation: beliefs, grounding, questions and replies."""
