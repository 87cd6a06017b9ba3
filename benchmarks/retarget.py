"""Retargeting against GMR's recipe, and how time and memory grow with a clip's length.

pip install -e ".[benchmark]"
python benchmarks/retarget.py FOLDER_OF_BVH_FILES
"""

import os

# Neither side may use more cores than it is given.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from rapport.control.humanoid import load_robot, make_targets, measure, read_motion, retarget, solve
from rapport.control.humanoid.threads import usable_cores
from rapport.evaluation.reactions.gmr import Gmr

MEASURES = {"key_point_error_m": 100, "foot_slide_m_s": 100, "jerk_rad_s3": 1}


def timed(work, repeats=1):
    """The last result, and the median time on the clock."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, float(np.median(seconds))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def compare(name, motions, cores):
    robot = load_robot(name)
    solve(make_targets(motions, robot), robot)
    targets, targets_s = timed(lambda: make_targets(motions, robot), 9)
    ours, ours_s = timed(lambda: solve(targets, robot, threads=cores), 9)
    # GMR starts each clip from our first pose, so it loses nothing to a cold start.
    with Gmr(robot, cores) as gmr:
        clips, theirs_s = gmr.solve(targets, ours[targets.time.starts[:-1]])
    theirs = np.concatenate(clips)
    frames, by_clip = targets.time.frames, []
    for method, qpos, seconds in (("Rapport", ours, ours_s), ("GMR", theirs, theirs_s)):
        qualities = measure(qpos, targets, robot)
        by_clip.append(
            np.array([[getattr(q, key) * unit for key, unit in MEASURES.items()] for q in qualities])
        )
        valid = [quality.valid_frames for quality in qualities]
        row(
            name, method, f"{frames / seconds:,.0f}", f"{frames / (seconds + targets_s):,.0f}",
            *(f"{value:.{digits}f}" for value, digits in zip(by_clip[-1].mean(axis=0), (1, 1, 0), strict=True)),
            f"{np.average(valid, weights=np.diff(targets.time.starts)):.2%}", f"{min(valid):.2%}",
            f"{sum(quality.valid for quality in qualities)} of {len(valid)}",
        )  # fmt: skip
    ratios = zip(
        by_clip[0].mean(axis=0) / by_clip[1].mean(axis=0), (by_clip[0] / by_clip[1]).max(axis=0), strict=True
    )
    row(
        name, "ratio", f"{theirs_s / ours_s:.0f}×", f"{(theirs_s + targets_s) / (ours_s + targets_s):.0f}×",
        *(f"{mean:.2f} (worst clip {worst:.2f})" for mean, worst in ratios), "", "", "",
    )  # fmt: skip


def lengthen(clip, minutes, path):
    """The clip played forwards and backwards, without its first frames, for this long."""
    header, _, rest = clip.read_text().partition("Frames:")
    _, frame_time, *lines = rest.strip().splitlines()
    count = round(60 * minutes / float(frame_time.split()[-1]))
    frames = np.resize(np.array(lines[10:] + lines[:9:-1], object), count)
    path.write_text("\n".join([f"{header}Frames: {count}", frame_time, *frames]))
    return path


def command(*arguments):
    rapport = Path(sys.executable).with_name("rapport")
    subprocess.run([rapport, "retarget", *arguments], stdout=subprocess.DEVNULL, check=True)


def whole_job(path, label, out):
    robot = load_robot("g1")
    motion, read_s = timed(lambda: read_motion(path), 3)
    result, solve_s = timed(lambda: retarget(motion, robot), 5)
    _, measure_s = timed(lambda: measure(result.qpos, result.targets, robot), 3)
    _, write_s = timed(lambda: result.save(out), 3)
    _, command_s = timed(lambda: command(path, "--out", out), 3)
    tracemalloc.start()
    assert retarget(path, robot).quality
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = (f"{1000 * seconds:,.0f}" for seconds in (read_s, solve_s, measure_s, write_s, command_s))
    row(label, f"{path.stat().st_size / 1e6:.1f}", *times, f"{peak / 1e6:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--robots", nargs="+", default=["g1", "h1_2", "talos"])
    parser.add_argument("--cores", type=int, default=usable_cores())
    parser.add_argument("--only-compare", action="store_true")
    options = parser.parse_args()
    clips = sorted(options.clips.glob("*.bvh"))
    motions = [read_motion(clip) for clip in clips]
    table(
        f"{len(clips)} clips, {sum(motion.duration_s for motion in motions):.0f} s, {options.cores} cores",
        "Robot", "Method", "Frames/s", "With targets", "Key points (cm)", "Slide (cm/s)", "Jerk (rad/s³)",
        "Valid frames", "In the worst clip", "Valid clips",
    )  # fmt: skip
    for name in options.robots:
        compare(name, motions, options.cores)
    if options.only_compare:
        return
    smallest, *_, largest = sorted(clips, key=lambda clip: clip.stat().st_size)
    table(
        "G1, in ms", "Clip", "File (MB)", "Read", "Retarget", "Measure", "Write", "Whole command", "Peak (MB)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out.npz"
        whole_job(smallest, smallest.stem, out)
        for minutes in (1, 10):
            whole_job(
                lengthen(largest, minutes, out.with_name("long.bvh")), f"{minutes} min of {largest.stem}", out
            )
        print(
            f"\nThe whole folder in one command: {timed(lambda: command(options.clips, '--out', scratch), 3)[1]:.2f} s"
        )


if __name__ == "__main__":
    main()
