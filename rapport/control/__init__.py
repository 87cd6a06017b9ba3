"""Plans, and what carries them out on a robot."""
