"""A simulated person offers their hand, and the G1 shakes it. The person is saved as a pair file.

python examples/react_handshake.py handshake.npz
"""

import sys
from pathlib import Path

from rapport.control.humanoid import load_robot
from rapport.control.humanoid.reaction.choreography import choreograph
from rapport.control.humanoid.reaction.outcome import Outcome
from rapport.control.humanoid.reaction.rollout import react
from rapport.control.humanoid.reaction.search import Search

(pair,) = choreograph("handshake", 1, seed=0)
pair.save(Path(sys.argv[1] if len(sys.argv) > 1 else "handshake.npz"))

reaction = react(pair, Search(load_robot("g1")))
print(Outcome.of(reaction).verdict("handshake")[1])
