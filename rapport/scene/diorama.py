"""A world with everyone in it as one glTF file, and where its moving bodies are at any moment."""

from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from rapport.control.floorplan import Pose
from rapport.control.humanoid.looks import ROBOT_GROUP, capsules
from rapport.control.humanoid.motion.clip import KEY_POINTS
from rapport.scene.meshes import capsule, coloured, mesh_of, sunlit
from rapport.sim.gait import STANDING_M, Trot
from rapport.sim.go1 import VISUAL_GROUP, go1_spec
from rapport.sim.mapped import load_building
from rapport.sim.scenery import add_scenery, yaw_wxyz
from rapport.sim.stage import Stage
from rapport.sim.world import World

if TYPE_CHECKING:
    from rapport.app import Rapport

_WALL_M = 0.5  # cut low, so that they hide nobody
_TILE_M = 3.0  # the building comes in tiles, and a browser draws only those in view
_FACES = {"building": 600, "go1": 1500, "humanoid": 2500}  # to a metre
_OFFSTAGE_M = 3.5


class Diorama:
    """The file's nodes are `fixed-N` and `body-N`. Body 0 is the Go1's trunk."""

    def __init__(self, world: World) -> None:
        self.floor = floor = world.floor
        self.start = world.start_pose
        spec = go1_spec(visuals=True)
        add_scenery(spec, world, _WALL_M)
        self._model, self._stage = spec.compile(), Stage(world.humanoid)
        x, y, heading_deg = (*(world.humanoid or (floor.bounds[0] - _OFFSTAGE_M, floor.bounds[1] + 1)), 0.0)[
            :3
        ]
        self.mark = Pose(x, y, np.radians(heading_deg))
        self._stance = Trot(1.0, 1).targets((0, 0, 0), (0, 0, 0))[0]
        seen, dressed = _geoms(self._model, VISUAL_GROUP), _geoms(self._stage.looks, ROBOT_GROUP)
        tiles = defaultdict(list)
        for geom in seen.pop(0):
            tiles[tuple(self._model.geom_pos[geom, :2] // _TILE_M)].append(geom)
        fixed = [sunlit(mesh_of(self._model, geoms, _FACES["building"])) for geoms in tiles.values()]
        if world.humanoid is None:
            platform = trimesh.creation.cylinder(1.8, 0.02).apply_translation([x + 0.65, y, -0.01])
            fixed.append(sunlit(coloured(platform, (0.66, 0.68, 0.71))))
        self._bodies, self._links = list(seen), list(dressed)
        bones = _bones(self._stage.now[1])
        self._bone_lengths_m = np.array([np.linalg.norm(end - start) for start, end, *_ in bones])
        moving = [
            *(mesh_of(self._model, geoms, _FACES["go1"]) for geoms in seen.values()),
            *(mesh_of(self._stage.looks, geoms, _FACES["humanoid"]) for geoms in dressed.values()),
            *(
                coloured(capsule(radius_m, length_m), rgba[:3])
                for (*_, radius_m, rgba), length_m in zip(bones, self._bone_lengths_m, strict=True)
            ),
        ]
        named: dict[str, trimesh.Geometry] = {f"fixed-{at}": mesh for at, mesh in enumerate(fixed)}
        named |= {f"body-{at}": mesh for at, mesh in enumerate(moving)}
        self.glb: bytes = trimesh.exchange.gltf.export_glb(trimesh.Scene(named), include_normals=False)
        self._data, self._humanoid = mujoco.MjData(self._model), mujoco.MjData(self._stage.looks)

    def poses(self, robot: Rapport) -> np.ndarray:
        """Eight float32 for each body: its position, its quaternion as xyzw, and its stretch along its own z."""
        data, humanoid = self._data, self._humanoid
        if simulator := robot.simulator:
            data.qpos[:] = simulator.data.qpos
            data.mocap_pos[:], data.mocap_quat[:] = simulator.data.mocap_pos, simulator.data.mocap_quat
        else:  # a real robot reports its pose and not its legs
            pose = robot.pilot.pose
            data.qpos[:] = [*pose.xy, STANDING_M, *yaw_wxyz(pose.yaw), *self._stance]
        humanoid.qpos[:], person = (robot.stage or self._stage).now
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_kinematics(self._stage.looks, humanoid)
        starts, ends = (np.array([bone[end] for bone in _bones(person)]) for end in (0, 1))
        lengths_m = np.linalg.norm(along := ends - starts, axis=1)
        upright_to_bone = np.c_[-along[:, 1], along[:, 0], 0 * lengths_m, lengths_m + along[:, 2] + 1e-6]
        turn = Rotation.from_euler("z", self.mark.yaw)
        staged = turn.apply(np.r_[humanoid.xpos[self._links], (starts + ends) / 2]) + np.r_[self.mark.xy, 0]
        turned = turn * Rotation.from_quat(
            np.r_[np.roll(humanoid.xquat[self._links], -1, 1), upright_to_bone]
        )
        rows = np.c_[
            np.r_[data.xpos[self._bodies], staged],
            np.r_[np.roll(data.xquat[self._bodies], -1, 1), turned.as_quat()],
            np.r_[np.ones(len(self._bodies) + len(self._links)), lengths_m / self._bone_lengths_m],
        ]
        return rows.astype("<f4")


@lru_cache(8)
def diorama_of(world: str) -> Diorama:
    return Diorama(load_building(world))


def _geoms(model: mujoco.MjModel, group: int) -> dict[int, list[int]]:
    """By body, in the model's order."""
    geoms = defaultdict(list)
    for geom in np.flatnonzero(model.geom_group == group).tolist():
        geoms[int(model.geom_bodyid[geom])].append(geom)
    return geoms


def _bones(person: np.ndarray) -> list[tuple]:
    return capsules(dict(zip(KEY_POINTS, person, strict=True)), is_partner=True)
