"""A reaction generator of your own: the robot bows, each candidate to another depth.

cd examples && rapport react PAIR.npz --generator reaction_generator:Bowing --kind bow --picture
"""

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.generator import Situation, check_generator


class Bowing:
    def sample(self, situation: Situation, count: int, random: np.random.Generator) -> np.ndarray:
        now = situation.own[-1]
        ahead = body.facing(now)
        wanted = np.tile(body.put_at(body.standing(), body.place(now), ahead), (count, 1, 1, 1))
        wanted[:, body.HIP :] = now[body.HIP :]
        wanted[:, : body.HIP] += random.uniform(0.1, 0.25, (count, 1, 1, 1)) * body.lifted(ahead, -0.3)
        share = np.arange(1, body.FUTURE + 1)[:, None, None, None] / body.FUTURE
        return body.with_standard_bones(now + share * (wanted[:, None] - now))


if __name__ == "__main__":
    check_generator(Bowing())
    print("It keeps the contract.")
