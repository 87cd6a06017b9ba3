"""Human-space quality, by a network that shares no weights, input or training run with the search's scorer."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist, pdist
from torch import nn

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.pairs import Pair, at_search_rate, resampled
from rapport.control.humanoid.reaction.training import fit
from rapport.evaluation.reactions.tables import PERCENT, Row, estimate, mean

_MOMENTS, _EMBEDDING, _COPIES, _STEPS = 8, 16, 12, 500
TOUCH_M, TRUNK_M = 0.2, 0.12


def recorded(pair: Pair) -> np.ndarray:
    """The real reactor at the search's rate, with the sensor's jitter smoothed."""
    return at_search_rate(gaussian_filter1d(pair.reactor, 0.08 * pair.fps, axis=0, mode="nearest"), pair.fps)


def _described(pair: Pair, reactor: np.ndarray) -> np.ndarray:
    """Moments through the reactor's whole clip. The partner is left out, as they would give the class away."""
    start = body.place(reactor[0])
    poses = body.seen_from(reactor, start, body.bearing(body.place(pair.actor[0]) - start))
    poses = body.with_standard_bones(poses * body.SPAN_M / np.median(body.span(poses)))
    poses[..., 2] -= poses[:, body.ANKLE, :, 2].min(axis=1)[:, None, None] - body.ANKLE_M
    return resampled(poses, 1, np.linspace(0, len(poses) - 1, _MOMENTS)) - body.standing()


class Judge:
    """Learns the class from recorded reactors. Its last hidden layer is the space of FID and the distances."""

    def __init__(self, pairs: Sequence[Pair], seed: int) -> None:
        self.classes = sorted({pair.label for pair in pairs})
        random = np.random.default_rng(seed)
        clips = np.array([_described(pair, recorded(pair)) for pair in pairs])
        labels = np.array([self.classes.index(pair.label) for pair in pairs])
        copies = np.concatenate([clips, body.mirrored(clips)] * (_COPIES // 2))
        # Each copy has a posture of its own, so that the movement is what tells.
        copies += random.normal(0, 0.04, (len(copies), 1, *body.POSE)) + random.normal(0, 0.02, copies.shape)
        inputs, wanted = self._tensor(copies), torch.from_numpy(np.tile(labels, _COPIES))
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            self._network = network = nn.Sequential(
                nn.Linear(inputs.shape[1], 128), nn.SiLU(), nn.Dropout(0.3),
                nn.Linear(128, _EMBEDDING), nn.Tanh(), nn.Linear(_EMBEDDING, len(self.classes)),
            )  # fmt: skip
            loss = nn.CrossEntropyLoss(label_smoothing=0.1)
            fit(network, lambda rows: loss(network(inputs[rows]), wanted[rows]), len(inputs), _STEPS, 128)
        embedded = self._read(clips)[0]
        self._centres = np.array([embedded[labels == n].mean(axis=0) for n in range(len(self.classes))])

    @staticmethod
    def _tensor(clips: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(3 * clips.reshape(len(clips), -1)).float()

    def _read(self, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        embedded = self._network[:-1](self._tensor(clips))
        return embedded.double().numpy(), self._network[-1](embedded).softmax(dim=1).numpy()

    def rate(
        self, pairs: Sequence[Pair], reactors: Sequence[np.ndarray], baseline: Sequence[np.ndarray]
    ) -> Row:
        """Reactions to these pairs' actors, in metres at the search's rate. Only classes that it knows count."""
        known = [n for n, pair in enumerate(pairs) if pair.label in self.classes]
        if len(known) < 2:
            return {}
        truth = [recorded(pair) for pair in pairs]
        (ours, odds), (real, _), (_, odds_before) = (
            self._read(np.array([_described(pairs[n], motions[n]) for n in known]))
            for motions in (reactors, truth, baseline)
        )
        right = np.arange(len(known)), [self.classes.index(pairs[n].label) for n in known]
        distances = cdist(ours, self._centres)
        actors = [at_search_rate(pair.actor, pair.fps) for pair in pairs]
        counts = np.array([_contacts(*people) for people in zip(actors, reactors, truth, strict=True)])
        return {
            "FID": estimate(lambda rows: frechet_distance(ours[rows], real[rows]), len(known)),
            "R@3": mean((distances < distances[right][:, None]).sum(axis=1) < 3, PERCENT),
            "MM distance": mean(distances[right]),
            "Diversity": estimate(
                lambda rows: pdist(ours[np.unique(rows)]).mean() if np.ptp(rows) else 0, len(known)
            ),
            "Peak jerk (m/s³)": mean([_peak_jerk(motion) for motion in reactors]),
            "Collision": mean(
                [_colliding(*people) for people in zip(actors, reactors, strict=True)], PERCENT
            ),
            "Contact F1": estimate(
                lambda rows: 2 * counts[rows, 0].sum() / max(counts[rows, 1].sum(), 1), len(pairs)
            ),
            "Class probability": mean(odds[right]),
            "Its gain": mean(odds[right] - odds_before[right], "{:+.3f}"),
        }


def frechet_distance(one: np.ndarray, other: np.ndarray) -> float:
    """Between the Gaussians that fit two sets of rows."""
    a, b = np.cov(one.T), np.cov(other.T)
    shared = np.sqrt(np.maximum(np.linalg.eigvals(a @ b).real, 0)).sum()
    return float(np.square(one.mean(axis=0) - other.mean(axis=0)).sum() + np.trace(a + b) - 2 * shared)


def _peak_jerk(poses: np.ndarray) -> float:
    return float(body.length(np.diff(poses, 3, axis=0)).mean(axis=(1, 2)).max(initial=0)) * body.FPS**3


def _colliding(actor: np.ndarray, reactor: np.ndarray) -> float:
    """The share of frames with a key point inside the partner's trunk."""
    return float(
        np.mean(body.gap_to_trunk(reactor.reshape(len(reactor), -1, 3), actor).min(axis=1) < TRUNK_M)
    )


def _contacts(actor: np.ndarray, reactor: np.ndarray, real: np.ndarray) -> tuple[int, int]:
    """The frames in which hands meet in both the reaction and the recording, and the sum of those in each."""
    ours, theirs = (
        body.length(person[:, body.WRIST, None] - actor[:, body.WRIST, :, None]).min(axis=(1, 2)) < TOUCH_M
        for person in (reactor, real)
    )
    return int(np.sum(ours & theirs)), int(ours.sum() + theirs.sum())
