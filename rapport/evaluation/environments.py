"""Importing this registers the Gymnasium environments."""

from gymnasium import register

register("Rapport/Go1Navigation-v0", "rapport.sim.environment:NavigationEnv", max_episode_steps=600)
register(
    "Rapport/Dialogue-v0", "rapport.evaluation.completion.environment:DialogueEnv", max_episode_steps=100
)
