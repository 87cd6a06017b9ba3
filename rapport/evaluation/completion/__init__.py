"""Task completion: runs an agent and a simulated person through tasks, and scores the result."""
