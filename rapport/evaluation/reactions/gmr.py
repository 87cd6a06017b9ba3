"""GMR's recipe (Araújo et al., 2025; github.com/YanjieZe/GMR) on mink, as the peer to measure against.

Each frame is two stages of `mink.solve_ik` with daqp, damping 0.5 and 14 frame tasks. A stage takes up to 11
steps, and stops once its error improves by less than 0.001. The costs are those of GMR's SMPL-X to G1 table.
GMR's offsets for each skeleton and robot are replaced by sites, placed so that it aims at Rapport's targets.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import mink
import mujoco
import numpy as np

from rapport.control.humanoid import Robot, Targets, vectors
from rapport.control.humanoid.solver import rig as terms

DAMPING, LM_DAMPING, MOST_STEPS, LEAST_GAIN = 0.5, 1.0, 11, 0.001

# The point, the two directions that give the orientation, and the costs of position and orientation by stage.
TRUNK = [
    ("pelvis", terms.HIP, 0, [(100, 10), (100, 5)]),
    ("chest", terms.SHOULDER, 1, [(0, 10), (0, 10)]),
]
LIMB = [
    (terms.HIP, terms.THIGH, terms.KNEE_AXIS, [(0, 10), (10, 5)]),
    (terms.KNEE, terms.SHIN, terms.KNEE_AXIS, [(0, 10), (10, 5)]),
    (terms.TOE, None, terms.FOOT_AXIS, [(100, 10), (100, 50)]),
    (terms.SHOULDER, terms.UPPER_ARM, terms.ELBOW_AXIS, [(0, 10), (10, 5)]),
    (terms.ELBOW, terms.FOREARM, terms.ELBOW_AXIS, [(0, 10), (10, 5)]),
    (terms.WRIST, terms.HAND, terms.HAND_AXIS, [(0, 10), (10, 5)]),
]
# For each task: its point, bone and axis, its side, and its costs.
TASKS = [(point, terms.UPRIGHT, terms.ACROSS, side, costs) for _, point, side, costs in TRUNK] + [
    (point, bone, axis, side, costs) for point, bone, axis, costs in LIMB for side in (0, 1)
]


def task_poses(goals: np.ndarray) -> np.ndarray:
    """Frames × tasks × (wxyz, xyz), from goals laid out as in `Targets`."""
    poses = []
    for point, bone, axis, side, _ in TASKS:
        position = goals[point].mean(axis=1) if bone == terms.UPRIGHT else goals[point, :, side]
        along = (
            goals[terms.TOE, :, side] - goals[terms.HEEL, :, side] if bone is None else goals[bone, :, side]
        )
        across = vectors.square_to(goals[axis, :, side], vectors.unit(along))
        poses.append(np.concatenate([vectors.quaternion_of(across, along), position]))
    return np.ascontiguousarray(np.transpose(poses, (2, 0, 1)))


def model_with_sites(robot: Robot) -> mujoco.MjModel:
    spec, rig = robot.spec(), robot.rig
    data = mujoco.MjData(robot.model)
    data.qpos = robot.rest_qpos
    mujoco.mj_kinematics(robot.model, data)
    joints = robot.link_joint[rig.term_link]
    at_rest = rig.term_vector.astype(float)
    at_rest[: terms.POINTS] += data.xanchor[joints[: terms.POINTS]]
    poses = task_poses(at_rest.swapaxes(1, 2)[..., None])[0]
    for index, (_, bone, axis, side, _) in enumerate(TASKS):
        body = data.body(robot.model.jnt_bodyid[joints[axis if bone is None else bone, side]])
        back = vectors.inverse(body.xquat[:, None])
        spec.body(body.name).add_site(
            name=f"task_{index}",
            pos=vectors.rotate(back, (poses[index, 4:] - body.xpos)[:, None])[:, 0],
            quat=vectors.product(back, poses[index, :4, None])[:, 0],
        )
    return spec.compile()


def solve_clip(model: mujoco.MjModel, poses: np.ndarray, start: np.ndarray) -> np.ndarray:
    configuration = mink.Configuration(model, start)
    limits = [mink.ConfigurationLimit(model)]
    stages = [
        [
            mink.FrameTask(f"task_{index}", "site", *task[4][stage], lm_damping=LM_DAMPING)
            for index, task in enumerate(TASKS)
        ]
        for stage in (0, 1)
    ]
    dt = model.opt.timestep

    def error(tasks: list[mink.FrameTask]) -> float:
        return float(np.linalg.norm(np.concatenate([task.compute_error(configuration) for task in tasks])))

    qpos = np.empty((len(poses), model.nq))
    for frame, targets in enumerate(poses):
        for first, second, target in zip(*stages, map(mink.SE3, targets), strict=True):
            first.set_target(target)
            second.set_target(target)
        for tasks in stages:
            before = error(tasks)
            for _ in range(MOST_STEPS):
                velocity = mink.solve_ik(configuration, tasks, dt, "daqp", DAMPING, limits=limits)
                configuration.integrate_inplace(velocity, dt)
                after = error(tasks)
                if before - after <= LEAST_GAIN:
                    break
                before = after
        qpos[frame] = configuration.q
    return qpos


_worker: dict[str, mujoco.MjModel] = {}


def _start_worker(model: mujoco.MjModel) -> None:
    _worker["model"] = model


def _timed_clip(poses: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, float]:
    began = time.perf_counter()
    return solve_clip(_worker["model"], poses, start), time.perf_counter() - began


class Gmr(ProcessPoolExecutor):
    """One process a core, for one robot."""

    def __init__(self, robot: Robot, cores: int) -> None:
        super().__init__(
            cores, multiprocessing.get_context("spawn"), _start_worker, (model_with_sites(robot),)
        )
        self._cores = cores

    def solve(self, targets: Targets, starts: np.ndarray, skip: int = 0) -> tuple[list[np.ndarray], float]:
        """Each clip's qpos after `skip` frames, and the seconds a core took, not counting any wait for the others."""
        poses = task_poses(targets.goals)
        clips = [poses[clip][skip:] for clip in targets.time.clips]
        qpos, seconds = zip(*self.map(_timed_clip, clips, starts), strict=True)
        return list(qpos), sum(seconds) / self._cores

    def carry_on(self, targets: Targets, robot: Robot, history: np.ndarray) -> np.ndarray:
        """As the search's retargeter."""
        clips, _ = self.solve(targets, np.tile(history[-1], (len(targets.noise_m), 1)), len(history))
        return np.concatenate([part for clip in clips for part in (history, clip)])
