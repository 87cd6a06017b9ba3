"""Steers the Go1 from door to door in the navigation environment."""

import math

import gymnasium

import rapport.evaluation.environments  # noqa: F401

env = gymnasium.make("Rapport/Go1Navigation-v0", world="office")
observation, info = env.reset(seed=0, options={"goal": "kitchen"})
waypoints, total, over = [(15, 5.5), (15, 8)], 0.0, False
while not over:
    if math.dist(info["pose"].xy, waypoints[0]) < 0.3:
        waypoints.pop(0)
    forward, left = info["pose"].relative(waypoints[0])
    off = math.atan2(left, forward)
    observation, reward, ended, timed_out, info = env.step([0.6 * (abs(off) < 0.4), 0, 1.5 * off])
    total, over = total + reward, ended or timed_out
print(f"arrived: {info['is_success']}, reward {total:.1f}")
