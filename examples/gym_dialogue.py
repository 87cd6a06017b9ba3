"""Plays one task of the dialogue environment, by walking to each room that it hears named."""

import json

import gymnasium

import rapport.evaluation.environments  # noqa: F401

with gymnasium.make("Rapport/Dialogue-v0") as env:
    observation, info = env.reset(seed=0, options={"task": 0})
    rooms, over = info["rooms"], False
    while not over:
        print(">", observation["heard"])
        plan = [{"skill": "go_to", "target": room} for room in rooms if room in observation["heard"]]
        observation, *_ = env.step({"plan": json.dumps(plan), "say": ""})
        print(observation["report"])
        observation, reward, ended, timed_out, info = env.step({"plan": "", "say": observation["report"]})
        over = ended or timed_out
    print("reward", reward)
