"""Two people captured together, from pair files, Inter-X or InterHuman."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rapport.control.humanoid.atomic import replacing
from rapport.control.humanoid.motion.calibrate import ReadOptions
from rapport.control.humanoid.motion.clip import KEY_POINTS, Motion, Tracks, check_timing, named_tracks
from rapport.control.humanoid.motion.files import motion_files, naming, open_pair, read_motion
from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.kinds import UNLABELLED, tidy_name
from rapport.errors import RapportError, choices_hint

SPLITS = ("all", "development", "test")


@dataclass(frozen=True, eq=False)
class Pair:
    name: str
    actor: np.ndarray
    """Frames of poses in metres, with the floor at z = 0. It may have NaNs."""
    reactor: np.ndarray
    fps: float
    label: str = UNLABELLED
    group: str = ""
    """Clips of the same performers share one."""
    onset_s: float = 0.0
    """When the actor begins."""
    answer: tuple[str, float] | None = None
    """In choreography: the class that the reactor answers, and from what time."""

    @property
    def stem(self) -> str:
        """A name for its results. Inter-X's is its folder's."""
        path = Path(self.name)
        return path.absolute().parent.name if path.name in ("P1.npy", "P2.npy") else path.stem

    @property
    def duration_s(self) -> float:
        return (len(self.actor) - 1) / self.fps

    @property
    def split(self) -> str:
        """Half of the groups are for development and half for testing, by a hash of the name."""
        return SPLITS[1 + zlib.crc32(self.group.encode()) % 2]

    def save(self, path: Path) -> None:
        people = {role: getattr(self, role).reshape(len(self.actor), -1, 3) for role in ("actor", "reactor")}
        with replacing(path) as partial:
            np.savez(partial, joints=body.JOINTS, fps=self.fps, label=self.label, group=self.group, **people)


def resampled(poses: np.ndarray, fps: float, times_s: np.ndarray) -> np.ndarray:
    """Frames at these times, on straight lines between the given ones. The ends are held."""
    at = np.clip(np.round(times_s * fps, 6), 0, len(poses) - 1)
    before, after = poses[np.floor(at).astype(int)], poses[np.ceil(at).astype(int)]
    with np.errstate(invalid="ignore"):
        return before + (at % 1).reshape(-1, *[1] * (poses.ndim - 1)) * (after - before)


def at_search_rate(poses: np.ndarray, fps: float) -> np.ndarray:
    return resampled(poses, fps, np.arange(int((len(poses) - 1) / fps * body.FPS + 1e-6) + 1) / body.FPS)


def poses_of(tracks: Tracks) -> np.ndarray:
    return np.stack([tracks[part] for part in KEY_POINTS], axis=1)


def tracks_of(poses: np.ndarray) -> Tracks:
    """Of frames of poses, or of one."""
    return dict(zip(KEY_POINTS, np.moveaxis(poses, -3, 0), strict=True))


def read_pair(path: Path, swap: bool = False) -> Pair:
    """A pair file, or the actor's file of Inter-X or InterHuman. `swap` gives each the other's role."""
    if path.suffix.lower() == ".npy":
        actor, reactor, fps, label, group = _read_dataset(path)
    else:
        with naming(path):
            arrays, joints, fps = open_pair(path, ReadOptions(), ("actor", "reactor"))
            actor, reactor = (poses_of(named_tracks(arrays[role], joints)) for role in ("actor", "reactor"))
            check_timing(min(len(actor), len(reactor)), fps)
        label, group = (str(arrays.get(key, "")) for key in ("label", "group"))
    if swap:
        actor, reactor = reactor, actor
    return Pair(str(path), actor, reactor, fps, tidy_name(label) or UNLABELLED, group or path.stem)


def _read_dataset(path: Path) -> tuple[np.ndarray, np.ndarray, float, str, str]:
    actor: Motion = read_motion(path)
    if actor.partner is None:
        raise RapportError(f"{path}: the other person's file is missing.")
    people = np.array([poses_of(actor.tracks), poses_of(actor.partner.tracks)])
    people[..., 2] -= np.median(people[:, :, body.ANKLE, :, 2].min(axis=-1)) - body.ANKLE_M
    if not (found := re.search(r"(G\d+)T\d+A(\d+)", path.absolute().parent.name)):
        return people[0], people[1], actor.fps, "", path.stem
    listing = path.absolute().parent.parent.parent / "annots" / "action_setting.txt"
    names = listing.read_text("utf-8-sig", "replace").splitlines() if listing.is_file() else []
    label = names[int(found[2])] if int(found[2]) < len(names) else f"A{found[2]}"
    return people[0], people[1], actor.fps, label, found[1]


def pair_files(inputs: Sequence[Path]) -> Iterator[Path]:
    """The files themselves, and each pair in the folders once."""
    for given in inputs:
        if not given.is_dir():
            yield given
            continue
        found = [
            path
            for path in sorted(motion_files(given))
            if path.suffix.lower() == ".npz"
            or (path.suffix.lower() == ".npy" and (path.stem == "P1" or path.parent.name == "person1"))
        ]
        if any(path.suffix.lower() == ".npy" for path in found):
            # Inter-X keeps other things in .npz files.
            found = [path for path in found if path.suffix.lower() == ".npy"]
        if not found:
            raise RapportError(f"{given}: this folder has no pair files, Inter-X or InterHuman.")
        yield from found


def read_pairs(inputs: Sequence[Path], split: str = "all", swap: bool = False) -> list[Pair]:
    """Whole pairs to learn from or to measure on, so a NaN in either person is an error."""
    if split not in SPLITS:
        raise RapportError(f"--split: '{split}' is not known. {choices_hint(split, SPLITS)}")
    pairs = []
    for path in pair_files(inputs):
        pair = read_pair(path, swap)
        if pair.actor.shape != pair.reactor.shape or not np.isfinite([pair.actor, pair.reactor]).all():
            raise RapportError(f"{path}: the two people must have the same number of frames, and no NaNs.")
        if not all(0.6 < np.median(body.span(person)) < 2 for person in (pair.actor, pair.reactor)):
            raise RapportError(
                f"{path}: these people are not of a person's size. Positions must be in metres."
            )
        if split in ("all", pair.split):
            pairs.append(pair)
    if not pairs:
        raise RapportError(f"no pair is in the {split} split. Give more groups, or --split all.")
    return pairs
