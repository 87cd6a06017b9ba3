"""Which files a batch reads, and where each one's results go."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapport.control.humanoid.motion.files import READERS, arrays_in, motion_files
from rapport.control.humanoid.result import FILMS, WRITERS
from rapport.errors import RapportError, choices_hint

Finder = Callable[[Path], Iterable[Path]]
"""Lists a folder's inputs."""


@dataclass(frozen=True)
class Job:
    source: Path
    outputs: list[Path]


def plan_jobs(
    inputs: Sequence[Path],
    out: Path | None,
    formats: Sequence[str],
    video: Path | None,
    robot: str,
    find: Finder = motion_files,
) -> list[Job]:
    """No result takes the place of an input, or of another result."""
    suffixes = ["." + name.lower().lstrip(".") for name in formats]
    for suffix in suffixes:
        if suffix not in WRITERS:
            raise RapportError(
                f"--format: '{suffix[1:]}' is not known. {choices_hint(suffix[1:], (s[1:] for s in WRITERS))}"
            )
    if video and video.suffix.lower() not in FILMS:
        raise RapportError(f"--video: {video} must end in .mp4 or .gif.")
    sources = _named_sources(inputs, find)
    one_file = out is not None and bool(out.suffix[1:2].isalpha()) and not out.is_dir()
    if len(sources) > 1 and (video or (one_file and out and out.suffix.lower() in WRITERS)):
        raise RapportError(
            f"{video or out} can hold one clip, not {len(sources)}. Use --out FOLDER and --format."
        )
    if out and one_file and len(sources) == 1:
        if out.suffix.lower() not in WRITERS:
            raise RapportError(
                f"--out: {out} must end in one of {', '.join(WRITERS)}, or be a folder that exists."
            )
        others = [out.with_suffix(suffix) for suffix in suffixes if suffix != out.suffix.lower()]
        jobs = [Job(source, [out, *others]) for source in sources]
    else:
        tag = "" if out else f"_{robot}"
        jobs = [
            Job(
                source,
                [(out or Path()) / f"{name}{tag}{suffix}" for suffix in dict.fromkeys(suffixes or [".npz"])],
            )
            for source, name in sources.items()
        ]
    if video:
        jobs[0].outputs.append(video)
    _check_clashes(jobs)
    return jobs


def _named_sources(inputs: Sequence[Path], find: Finder) -> dict[Path, Path]:
    """Each motion file, with its results' name: its path within the folder that it was found in."""
    sources = {}
    for given in inputs:
        if not given.is_dir():
            sources[given] = Path(given.stem)
        elif found := sorted(find(given)):
            sources |= {path: path.relative_to(given).with_suffix("") for path in found}
        else:
            raise RapportError(f"{given}: this folder has no motion files ({', '.join(READERS)}).")
    if len(set(sources.values())) < len(sources):
        # Files of one name, as in Inter-X, keep their folders.
        common = os.path.commonpath([source.resolve().parent for source in sources])
        return {source: source.resolve().relative_to(common).with_suffix("") for source in sources}
    return sources


def _check_clashes(jobs: list[Job]) -> None:
    sources = {job.source.resolve() for job in jobs}
    taken: dict[Path, Path] = {}
    for job in jobs:
        for output in job.outputs:
            if output.resolve() in sources or "joints" in arrays_in(output):
                raise RapportError(
                    f"{output}: the result would replace this human motion. Choose another --out."
                )
            if (other := taken.setdefault(output.resolve(), job.source)) != job.source:
                raise RapportError(
                    f"{other} and {job.source} would both be written to {output}. Run them apart."
                )
