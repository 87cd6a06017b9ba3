"""Motion files of every supported format."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from rapport.control.humanoid.motion.bvh import read_bvh
from rapport.control.humanoid.motion.calibrate import PEOPLE, ReadOptions, calibrate
from rapport.control.humanoid.motion.clip import Motion, check_timing, named_tracks
from rapport.control.humanoid.motion.skeleton import bvh_tracks
from rapport.errors import RapportError, choices_hint

MAX_FILE_BYTES = 500_000_000

# The left and right joint of each part.
INTER_X = {
    "hip": [1, 6], "knee": [2, 7], "ankle": [3, 8], "toe": [4, 9],
    "shoulder": [14, 38], "elbow": [15, 39], "wrist": [16, 40],
}  # fmt: skip
SMPL = {
    "hip": [1, 2], "knee": [4, 5], "ankle": [7, 8], "toe": [10, 11],
    "shoulder": [16, 17], "elbow": [18, 19], "wrist": [20, 21],
}  # fmt: skip
_OTHER_PERSON = {"P1": "P2", "P2": "P1", "person1": "person2", "person2": "person1"}


def read_motion(path: str | Path, options: ReadOptions | None = None) -> Motion:
    """Read a BVH file, a pair (.npz), or one person of Inter-X or InterHuman (.npy)."""
    path = Path(path)
    with naming(path):
        if path.suffix.lower() not in READERS:
            raise RapportError(f"this is not a motion file. Those end in {', '.join(READERS)}.")
        return READERS[path.suffix.lower()](path, options or ReadOptions())


def motion_files(folder: Path) -> Iterator[Path]:
    """Those in a folder and below it. Hidden files and robots' motions are left out."""
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in READERS and path.is_file() and not hidden and "qpos" not in arrays_in(path):
            yield path


def arrays_in(path: Path) -> list[str]:
    if path.suffix.lower() == ".npz":
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return [Path(name).stem for name in archive.namelist()]
    return []


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """For reading a file: checks its size, and puts its name on any error."""
    try:
        _check_size(path.stat().st_size)
        yield
    except OSError as error:
        raise RapportError(f"{path}: {error.strerror or error}.") from error
    except RapportError as error:
        place = ", " if str(error).startswith(("line ", "frame ")) else ": "
        raise RapportError(f"{path}{place}{error}") from error


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise RapportError(f"it holds {size // 10**6} MB, over the limit of {MAX_FILE_BYTES // 10**6} MB.")


def _read_bvh(path: Path, options: ReadOptions) -> Motion:
    bvh = read_bvh(path)
    fps = bvh.fps if options.fps is None else options.fps
    check_timing(len(bvh.values), fps)
    tracks, rest, sided = bvh_tracks(bvh, options.joints)
    return calibrate(tracks, fps, options, rest=rest, sided=sided)


def open_pair(
    path: Path, options: ReadOptions, people: Sequence[str]
) -> tuple[dict[str, np.ndarray], list[str], float]:
    """The arrays of a pair file that has these people, its joints' names and its frame rate."""
    arrays = _load_archive(path)
    if missing := [key for key in (*people, "joints") if key not in arrays]:
        raise RapportError(f"this is not a pair file: it has no '{missing[0]}'.")
    fps = options.fps
    if fps is None:
        if "fps" not in arrays or arrays["fps"].size != 1 or arrays["fps"].dtype.kind not in "fiu":
            raise RapportError("it has no number called 'fps'. Give the frame rate with --fps.")
        fps = float(arrays["fps"].item())
    joints = [str(name) for name in arrays["joints"].astype(str).ravel()]
    for role, name in options.joints.items():
        if name not in joints:
            raise RapportError(f"no joint is called '{name}'. {choices_hint(name, joints)}")
        joints = [role if joint == name else "" if joint == role else joint for joint in joints]
    return arrays, joints, fps


def _read_pair(path: Path, options: ReadOptions) -> Motion:
    arrays, joints, fps = open_pair(path, options, [options.person])
    motion = calibrate(named_tracks(arrays[options.person], joints), fps, options, up="z")
    other = PEOPLE[1 - PEOPLE.index(options.person)]
    if other not in arrays:
        return motion
    return _paired(motion, Motion(named_tracks(arrays[other], joints), fps), sided=True)


def _load_archive(path: Path) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            found = {key: np.asarray(arrays[key]) for key in (*PEOPLE, "joints", "fps") if key in arrays}
            for key in {"label", "group"} & set(arrays):
                with suppress(ValueError):  # pickled, and not needed to read the motion
                    found[key] = arrays[key].astype(str).squeeze()
            return found
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, MemoryError) as error:
        raise RapportError(f"this is not a whole .npz file of plain arrays ({error}).") from error


def _read_dataset(path: Path, options: ReadOptions) -> Motion:
    """The partner is Inter-X's other file in the folder, or InterHuman's file in the other folder."""
    person, up = _load_person(path, options)
    motion = calibrate(person.tracks, person.fps, options, up=up, sided=False)
    path = path.absolute()
    if path.stem in _OTHER_PERSON:
        other = path.with_stem(_OTHER_PERSON[path.stem])
    else:
        other = path.parent.parent / _OTHER_PERSON.get(path.parent.name, path.parent.name) / path.name
    if other == path or not other.is_file():
        return motion
    try:
        return _paired(motion, _load_person(other, options)[0], sided=False)
    except RapportError as error:
        raise RapportError(f"in its partner {other}: {error}") from error


def _load_person(path: Path, options: ReadOptions) -> tuple[Motion, str]:
    try:
        _check_size(path.stat().st_size)
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise RapportError(f"this is not a whole .npy file of plain numbers ({error}).") from error
    if array.dtype.kind == "f" and array.shape[1:] == (64, 3):
        positions, layout, fps, up = np.asarray(array), INTER_X, 120.0, "y"
    elif array.dtype.kind == "f" and array.shape[1:] == (492,):
        positions, layout, fps, up = array[:, :66].reshape(-1, 22, 3), SMPL, 30.0, "z"
    else:
        raise RapportError(
            f"{array.dtype} {array.shape} is neither Inter-X (frames × 64 × 3) nor InterHuman (frames × 492)."
        )
    tracks = {part: np.array(positions[:, pair], float) for part, pair in layout.items()}
    return Motion(tracks, fps if options.fps is None else options.fps), up


def _paired(motion: Motion, partner: Motion, sided: bool) -> Motion:
    return motion.with_partner(
        calibrate(partner.tracks, partner.fps, ReadOptions(), motion.up, sided=sided, unit_m=motion.unit_m)
    )


READERS = {".bvh": _read_bvh, ".npz": _read_pair, ".npy": _read_dataset}
