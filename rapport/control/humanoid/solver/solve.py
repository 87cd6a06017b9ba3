"""Whole clips solved at once: rounds of Gauss-Newton on every frame, with smoothing in time between them.

No frame waits for the one before, so 16 go through each instruction and the rest are shared among threads.
Smoothing looks both ways, so it adds no lag.
"""

import numpy as np

from rapport.control.humanoid import vectors
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.solver import timeline
from rapport.control.humanoid.solver.blocks import Frames, Round, make_frames, run_round
from rapport.control.humanoid.solver.kinematics import make_work
from rapport.control.humanoid.solver.lanes import WIDTH
from rapport.control.humanoid.solver.rig import HEEL, POINTS, ROOT, TERMS, TOE
from rapport.control.humanoid.solver.schedule import (
    COARSE_FPS,
    GOAL_SIGMA_S,
    JOIN_S,
    POSE_SIGMA_S,
    SCHEDULE,
    SIGMA_PER_NOISE,
    STANCE_EASE_S,
    TAKE_OVER_S,
)
from rapport.control.humanoid.targets import Targets
from rapport.control.humanoid.threads import in_parts, usable_cores
from rapport.errors import RapportError

# Under float32's rounding, this keeps the result within the true limit.
_SPEED_MARGIN = 0.995
_LEAST_FRAMES_A_THREAD = 256


def solve(
    targets: Targets, robot: Robot, history: np.ndarray | None = None, threads: int | None = None
) -> np.ndarray:
    """The robot's qpos in every frame of the batch. `targets.time.clips` has each clip's rows.

    `history` is the qpos of the first few frames, which are already committed: frames × nq for all clips, or
    clips × frames × nq. The result starts with it and carries on smoothly, with its planted feet in place.
    """
    problem = _Problem(targets, robot, history, threads or usable_cores())
    for index, plan in enumerate(SCHEDULE):
        if index:
            problem.smooth(plan.limit_speed)
        problem.run(plan)
        if plan.report == (HEEL, TOE + 1):
            problem.plant()
    return problem.qpos()


def _fade(share: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.cos(np.pi * np.clip(share, 0, 1))


class _Problem:
    """Positions are from a path that follows the hips, so float32 stays exact a kilometre away."""

    def __init__(self, targets: Targets, robot: Robot, history: np.ndarray | None, threads: int) -> None:
        self.targets, self.robot, self.time = targets, robot, targets.time
        self.count = count = self.time.frames
        self.threads = max(1, min(threads, count // _LEAST_FRAMES_A_THREAD))
        self.works = [make_work(robot.rig) for _ in range(self.threads)]
        stride = max(1, int(self.time.fps / COARSE_FPS))
        within = np.arange(count) - self.time.per_frame(self.time.starts[:-1])
        self.keys = np.union1d(np.flatnonzero(within % stride == 0), self.time.starts[1:] - 1)
        self.frames, self.coarse = make_frames(robot.rig, count), make_frames(robot.rig, len(self.keys))
        self.goal, self.reached = (
            table[:, :count].reshape(-1, 2, 3, count).swapaxes(1, 2)
            for table in (self.frames.goal, self.frames.reached)
        )
        self.sigma_s = SIGMA_PER_NOISE * targets.noise_m
        self.origin = self.time.smoothed(targets.goals[terms.HIP].mean(axis=1), 0.1)
        self.origin[2] = 0
        self.history = None if history is None else self._checked(history)
        self.held = 0 if self.history is None else self.history.shape[1]
        self.held_columns = (self.time.starts[:-1, None] + np.arange(self.held)).ravel()
        self.since = within - (self.held - 1)
        self._set_goals()
        self._seed()
        self.soles = self.goal[HEEL : TOE + 1].copy()

    def run(self, plan: Round) -> None:
        if plan.coarse and len(self.keys) < self.count:
            self._run_coarse(plan)
        else:
            self._run(plan, self.frames, self.count)
        self._hold(join=plan.steps > 0 and not plan.settle)

    def _run(self, plan: Round, frames: Frames, count: int) -> None:
        # The last block is filled up with copies of the last frame, which add no contacts of their own.
        for table in frames[:4]:
            table[:, count:] = table[:, count - 1, None]

        def run_part(part: int, first: int, end: int) -> None:
            run_round(self.robot.rig, frames, plan, self.works[part], first * WIDTH, end * WIDTH)

        in_parts(run_part, -(-count // WIDTH), self.threads, pieces=4)

    def _run_coarse(self, plan: Round) -> None:
        fine, coarse = self.frames, self.coarse
        for source, table in zip(fine[:3], coarse[:3], strict=True):
            timeline.pick(source, self.keys, table)
        self._run(plan, coarse, len(self.keys))
        reported = slice(6 * plan.report[0], 6 * plan.report[1])
        timeline.interpolate(coarse.pose, self.keys, fine.pose)
        timeline.interpolate(coarse.reached[reported], self.keys, fine.reached[reported])

    def smooth(self, limit_speed: bool) -> None:
        pose, bounds = self.frames.pose, self.robot.rig.bounds
        self._smooth(pose, POSE_SIGMA_S)
        self._hold(join=True)
        angles = pose[ROOT + 2 :]
        np.clip(angles, bounds[ROOT + 1 :, :1], bounds[ROOT + 1 :, 1:], out=angles)
        self._hold()
        if limit_speed:
            speeds = self.robot.speed_limits[self.robot.link_joint[ROOT + 1 :] - 1]
            most = (speeds * _SPEED_MARGIN / self.time.fps).astype(np.float32)
            timeline.limit_speed(angles, most, self.time.starts, self.held, self.frames.room[2 * ROOT + 2 :])

    def plant(self) -> None:
        """Pin each planted heel and toe to where the solver has so far found it, on the floor."""
        planted, origin = self.targets.planted, self.origin[:2, None]
        path = np.ascontiguousarray((self.reached[HEEL : TOE + 1, :2] + origin).swapaxes(1, 2))
        pins = np.zeros((2, 2, 3, self.count))
        for at in np.ndindex(2, 2):
            ease = STANCE_EASE_S * self.time.fps
            timeline.anchor_stances(path[at], planted[at], self.time.starts, self.held, ease, pins[at])
        pins = pins.swapaxes(1, 2)
        share = pins[:, 2:].copy()
        pins[:, :2] -= share * origin
        pins[:, 2] = 0
        shift = pins - share * self.soles
        # A foot that rolls on one end takes the other along.
        self.goal[HEEL : TOE + 1] = self.soles + shift + (1 - share) * shift[::-1]
        self.frames.grip[:4, : self.count] = share.reshape(4, -1) ** 4

    def qpos(self) -> np.ndarray:
        robot, pose = self.robot, self.frames.pose[:, : self.count].astype(float)
        rest, joints = robot.rest_qpos[:, None], robot.link_joint[ROOT + 1 :]
        qpos = np.repeat(rest, self.count, axis=1)
        turn = vectors.unit(pose[3:7])
        qpos[:3] = pose[:3] + self.origin + vectors.rotate(turn, rest[:3])
        qpos[3:7] = vectors.product(turn, rest[3:7])
        low, high = robot.limits[joints - 1].T
        qpos[6 + joints] = np.clip(rest[6 + joints] + pose[7:], low[:, None], high[:, None])
        if self.history is not None:
            qpos[:, self.held_columns] = self.history.reshape(-1, len(qpos)).T
        return np.ascontiguousarray(qpos.T)

    def _checked(self, history: np.ndarray) -> np.ndarray:
        clips, nq = len(self.time.starts) - 1, self.robot.model.nq
        if history.shape[:-2] not in ((), (clips,)) or history.ndim < 2 or history.shape[-1] != nq:
            raise RapportError(
                f"history must be frames × {nq}, or {clips} × frames × {nq}, not {history.shape}."
            )
        if not 0 < history.shape[-2] <= np.diff(self.time.starts).min() or not np.isfinite(history).all():
            raise RapportError("history must be finite, and no longer than any clip.")
        return np.broadcast_to(history, (clips, *history.shape[-2:]))

    def _smooth(self, table: np.ndarray, sigma_s: float) -> None:
        in_parts(
            lambda _, first, end: self.time.smooth(table[first:end], sigma_s + self.sigma_s),
            len(table),
            self.threads,
        )

    def _set_goals(self) -> None:
        targets, goal, origin = self.targets, self.goal, self.origin[:, None]
        goal[:POINTS] = targets.goals[:POINTS] - origin
        goal[POINTS:TERMS] = targets.goals[POINTS:]
        goal[TERMS] = targets.partner - origin
        if targets.reach.any():
            # The arm's goals go with the palm, so that it sets out as gently as `reach` rises.
            detour = targets.reach * (targets.hands - targets.goals[terms.PALM])
            for term, share in ((terms.PALM, 1.0), (terms.WRIST, 1.0), (terms.ELBOW, 0.6)):
                goal[term] += share * detour
            self.frames.grip[4:6, : self.count] = targets.reach**2
        self.frames.grip[6, : self.count] = ~targets.aloft
        self._smooth(self.frames.goal, GOAL_SIGMA_S)

    def _seed(self) -> None:
        """Every frame starts from the same pose, so none inherits a joint stuck at its limit from another."""
        pose, goal = self.frames.pose[:, : self.count], self.goal
        pose[:3] = goal[terms.HIP].mean(axis=1)
        pose[3:7] = vectors.quaternion_of(goal[terms.ACROSS, :, 0], goal[terms.UPRIGHT, :, 0])
        timeline.align_signs(self.frames.pose[3:7])
        pose[7:] = self.robot.rig.neutral[ROOT + 1 :, None]
        self.held_pose = pose[:, :0]
        if self.history is not None:
            self._take_over(self.history.reshape(-1, self.history.shape[-1]).T)

    def _take_over(self, qpos: np.ndarray) -> None:
        """Start from the committed frames, and let the goals drift from where the robot is to where they are."""
        pose, columns = self.frames.pose[:, : self.count], self.held_columns
        rest = self.robot.rest_qpos[:, None]
        turn = vectors.product(vectors.unit(qpos[3:7]), vectors.inverse(rest[3:7]))
        last = self.time.starts[:-1] + self.held - 1
        # The quaternions carry on with the committed ones' sign.
        agreement = vectors.dot(turn[:, self.held - 1 :: self.held], pose[3:7, last])
        pose[3:7] *= self.time.per_frame(np.copysign(1, agreement))
        turn *= np.copysign(1, vectors.dot(turn, pose[3:7, columns]))
        root = qpos[:3] - vectors.rotate(turn, rest[:3]) - self.origin[:, columns]
        self.held_pose = np.concatenate([root, turn, (qpos - rest)[6 + self.robot.link_joint[ROOT + 1 :]]])
        self._hold()
        pose[7:] = self.time.per_frame(pose[7:, last])
        self._hold()
        self.run(SCHEDULE[0]._replace(steps=0, coarse=False, report=(0, TERMS)))
        fade = _fade(self.since / (TAKE_OVER_S * self.time.fps))
        self.goal[:TERMS] += (
            self.time.per_frame(self.reached[..., last] - self.goal[:TERMS, ..., last]) * fade
        )

    def _hold(self, join: bool = False) -> None:
        """Put the committed frames back. `join` bends the next ones to meet them in place and in speed."""
        if join and self.held:
            pose = self.frames.pose[:, : self.count]
            miss = (self.held_pose - pose[:, self.held_columns]).reshape(len(pose), -1, self.held)
            slope = miss[..., -1] - miss[..., max(self.held - 2, 0)]
            place, speed = self.time.per_frame(np.array([miss[..., -1], slope]))
            pose += (place + speed * self.since) * _fade(self.since / (JOIN_S * self.time.fps))
        self.frames.pose[:, self.held_columns] = self.held_pose
