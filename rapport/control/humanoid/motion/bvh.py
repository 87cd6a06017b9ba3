"""BVH files: the hierarchy by bvhio, and the frames by NumPy, which reads them many times as fast."""

import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import bvhio
import numpy as np

from rapport.errors import RapportError

MAX_HEADER_CHARACTERS = 1_000_000
_KEYWORDS = {word.lower(): word for word in ("HIERARCHY", "ROOT", "JOINT", "OFFSET", "CHANNELS", "End")}
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)", re.IGNORECASE)
_TIMING = re.compile(r"\s*frames\s*:\s*(\S+)\s*frame\s+time\s*:\s*(\S+)\s*", re.IGNORECASE)
# What bvhio reports for a joint that has no End Site.
_NO_END_SITE = (0.0, 1.0, 0.0)


@dataclass(frozen=True)
class Joint:
    name: str
    parent: int
    offset: np.ndarray
    channels: tuple[tuple[str, int, int], ...] = ()
    """Each one's kind, axis and column."""


@dataclass(frozen=True)
class Bvh:
    joints: list[Joint]
    """Parents come before their children. An End Site is a joint with no name."""
    values: np.ndarray
    fps: float

    def pose(
        self, values: np.ndarray, wanted: Iterable[int], turned: Iterable[int] = ()
    ) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
        """World positions (frames × 3) of the `wanted` joints, and rotations (× 3 × 3) of the `turned`."""
        wanted, turned = set(wanted), set(turned)
        needed = set()
        for index in wanted | turned:
            while index >= 0:
                needed.add(index)
                index = self.joints[index].parent
        positions, rotations = {}, {}
        # axes[a] is a joint's own axis a in the world, as 3 × frames.
        chain = [(-1, np.zeros((3, len(values))), list(np.eye(3)[:, :, None] * np.ones(len(values))))]
        for index in sorted(needed):
            joint = self.joints[index]
            while chain[-1][0] != joint.parent:
                chain.pop()
            position, axes = _place(joint, values, *chain[-1][1:])
            chain.append((index, position, axes))
            if index in wanted:
                positions[index] = position.T
            if index in turned:
                rotations[index] = np.array(axes).T
        return positions, rotations


def _place(
    joint: Joint, values: np.ndarray, origin: np.ndarray, parent_axes: list[np.ndarray]
) -> tuple[np.ndarray, list[np.ndarray]]:
    moved, axes = np.zeros((3, len(values))), list(parent_axes)
    for kind, axis, column in joint.channels:
        if kind == "position":
            moved[axis] = values[:, column]
        elif kind == "rotation":
            angle = np.radians(values[:, column])
            cos, sin = np.cos(angle), np.sin(angle)
            first, second = axes[axis - 2], axes[axis - 1]
            axes[axis - 2], axes[axis - 1] = cos * first + sin * second, cos * second - sin * first
    # Most exporters write a joint's whole translation in its channels. Some write only the change from OFFSET.
    if np.abs(moved).max() < 0.25 * np.abs(joint.offset).max():
        moved += joint.offset[:, None]
    return origin + sum(axis * length for axis, length in zip(parent_axes, moved, strict=True)), axes


def read_bvh(path: Path) -> Bvh:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header = _read_header(file)
        hierarchy, frames, frame_time_s = _split_header("".join(header))
        joints = _read_joints(hierarchy)
        columns = sum(len(joint.channels) for joint in joints)
        start = file.tell()
        try:
            with warnings.catch_warnings(action="ignore"):
                values = np.loadtxt(file, ndmin=2)
        except ValueError:
            values = None
        if values is None or values.shape[1] != columns or not np.isfinite(values).all():
            file.seek(start)
            _find_bad_line(file, len(header) + 1, columns)
    if values is None or not len(values):
        raise RapportError("there are no frames that can be read.")
    # Some exporters count one frame more or fewer than they write, so only a larger gap is a loss.
    if len(values) < frames - 1:
        raise RapportError(f"the file is cut short: it has {len(values)} of its {frames} frames.")
    fps = 1 / frame_time_s if frame_time_s > 0 else 0.0
    return Bvh(joints, values, float(round(fps)) if abs(fps - round(fps)) < 5e-4 * fps else fps)


def _read_header(file: TextIO) -> list[str]:
    lines: list[str] = []
    room = MAX_HEADER_CHARACTERS
    while room and (line := file.readline(room)):
        lines.append(line)
        room -= len(line)
        if re.match(r"\s*frame\s+time", line, re.IGNORECASE):
            return lines
    if "hierarchy" not in "".join(lines).lower():
        raise RapportError("this is not a BVH file in UTF-8 text: it has no HIERARCHY.")
    raise RapportError(f"line {len(lines)}: the header is cut short before its 'Frame Time'.")


def _split_header(header: str) -> tuple[str, int, float]:
    hierarchy, _, timing = re.sub(r"(?im)^\s*motion\s*$", "\0", header).rpartition("\0")
    match = _TIMING.fullmatch(timing)
    try:
        return hierarchy, int(match[1] if match else ""), float(match[2] if match else "")
    except ValueError:
        raise RapportError("MOTION must be followed by 'Frames: 100' and 'Frame Time: 0.0333'.") from None


def _tidy(hierarchy: str) -> Iterator[str]:
    """The lines as bvhio needs them: a brace stands alone, and a name such as 'Bip01 L Thigh' is one word."""
    for line in re.split(r"([{}])|\n", hierarchy[hierarchy.lower().find("hierarchy") :]):
        if words := (line or "").split():
            keyword = _KEYWORDS.get(words[0].lower(), words[0])
            yield keyword + " " + ("_" if keyword in ("ROOT", "JOINT") else " ").join(words[1:])


def _read_joints(hierarchy: str) -> list[Joint]:
    with tempfile.TemporaryDirectory() as folder:
        tidy = Path(folder) / "hierarchy.bvh"
        tidy.write_text(
            "\n".join([*_tidy(hierarchy), "MOTION\nFrames: 0\nFrame Time: 1\n"]), errors="replace"
        )
        try:
            root = bvhio.readAsBvh(str(tidy), loadKeyFrames=False).Root
        except SyntaxError as error:
            raise RapportError(
                f"in the hierarchy, at '{(error.text or '').strip()}': {error.msg}."
            ) from error
        except (IndexError, RecursionError) as error:
            raise RapportError("the hierarchy has a joint with no name, or nests too deeply.") from error
    joints: list[Joint] = []
    column = 0
    waiting: list[tuple[Any, int]] = [(root, -1)]
    while waiting:
        node, parent = waiting.pop()
        channels = []
        for name in node.Channels:
            if not (match := _CHANNEL.fullmatch(name)):
                raise RapportError(f"joint {node.Name}: '{name}' is no position or rotation channel.")
            channels.append((match[2].lower(), "xyz".index(match[1].lower()), column))
            column += 1
        if not np.isfinite([*node.Offset, *node.EndSite]).all():
            raise RapportError(f"joint {node.Name}: an OFFSET is NaN or infinite.")
        index = len(joints)
        joints.append(Joint(node.Name, parent, np.array(node.Offset, float), tuple(channels)))
        if tuple(node.EndSite) != _NO_END_SITE:
            joints.append(Joint("", index, np.array(node.EndSite, float)))
        waiting.extend((child, index) for child in reversed(node.Children))
    return joints


def _find_bad_line(file: TextIO, first_line: int, columns: int) -> None:
    for number, line in enumerate(file, first_line):
        words = line.partition("#")[0].split()
        for word in islice(words, columns):
            try:
                finite = np.isfinite(float(word))
            except ValueError:
                finite = False
            if not finite:
                raise RapportError(f"line {number}: '{word[:20]}' is not a finite number.")
        if words and len(words) != columns:
            cause = "the file is cut short: " if len(words) < columns and not file.read(99).strip() else ""
            raise RapportError(f"line {number}: {cause}a frame has {len(words)} values, not {columns}.")
