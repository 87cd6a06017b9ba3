"""A film of the person on the left and the robot on the right, each followed by its own camera."""

import subprocess
import tempfile
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import mujoco
import numpy as np

from rapport.control.humanoid.looks import capsules, dressed_spec
from rapport.control.humanoid.motion.clip import KEY_POINTS, SPAN_PER_HEIGHT, Motion
from rapport.control.humanoid.robots.model import compile_spec
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.targets import Targets
from rapport.opengl import drawing

WIDTH, HEIGHT, MOST_FPS = 720, 400, 25
_ENCODING = {
    ".mp4": ["-pix_fmt", "yuv420p", "-preset", "veryfast", "-movflags", "+faststart"],
    # A palette for each frame, because one for the whole film would keep every frame in memory.
    ".gif": [
        "-vf",
        "scale=540:-1,split[a][b];[a]palettegen=64:stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
    ],
}


def write_video(path: Path, qpos: np.ndarray, robot: Robot, person: Motion, targets: Targets) -> None:
    from imageio_ffmpeg import get_ffmpeg_exe

    stride = int(np.ceil(targets.time.fps / MOST_FPS))
    source = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-s",
        f"{WIDTH}x{HEIGHT}",
        "-r",
        str(targets.time.fps / stride),
    ]
    command = [
        get_ffmpeg_exe(),
        "-v",
        "error",
        *source,
        "-i",
        "-",
        *_ENCODING[path.suffix],
        str(path.absolute()),
    ]
    with tempfile.TemporaryFile("w+") as log:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as encoder,
            closing(pictures(qpos, robot, person, targets, stride)) as frames,
        ):
            for picture in frames:
                encoder.stdin.write(picture.tobytes())  # type: ignore[union-attr]
        if encoder.returncode:
            log.seek(0)
            raise OSError(f"ffmpeg failed: {' '.join(log.read().split())}")


def pictures(
    qpos: np.ndarray, robot: Robot, person: Motion, targets: Targets, stride: int
) -> Generator[np.ndarray]:
    """Every `stride`-th frame as HEIGHT × WIDTH × RGB. Call it on the main thread."""
    time, goals = targets.time, targets.goals
    figures = [
        {
            part: time.gather([one.tracks[part]], [one.fps]).T
            for part in (*KEY_POINTS, "toe")
            if part in one.tracks
        }
        for one in (person, person.partner)
        if one
    ]
    # The targets know where the floor is.
    above_ankle = (
        (goals[terms.HIP, 2].mean(axis=0) - robot.ankle_height_m) * person.height_m * SPAN_PER_HEIGHT
    )
    floor = figures[0]["hip"][..., 2].mean(axis=1) - above_ankle / robot.span_m - 0.04 * person.height_m
    for track in (track for figure in figures for track in figure.values()):
        track[..., 2] -= floor[:, None]
    hips = [figure["hip"].mean(axis=1) for figure in figures]
    paths = [time.smoothed(np.mean([own, *hips[1:]], axis=0).T, 0.3).T for own in (hips[0], qpos[:, :3])]
    size_m = max(person.height_m, robot.span_m / SPAN_PER_HEIGHT)
    camera, options = mujoco.MjvCamera(), mujoco.MjvOption()
    camera.elevation, camera.distance = -12, 1.75 * size_m
    x, y, _ = goals[terms.ACROSS, :, 0, 0]
    camera.azimuth = np.degrees(np.arctan2(y, x)) + 135
    if person.partner:
        x, y, _ = (hips[1] - hips[0]).mean(axis=0)
        camera.azimuth = np.degrees(np.arctan2(y, x)) - 100
        camera.distance += 0.8 * np.linalg.norm(hips[1] - hips[0], axis=1).mean()
    options.sitegroup[:] = 0

    model = _stage(robot)
    data, scene = mujoco.MjData(model), mujoco.MjvScene(model, model.ngeom + 100)
    with drawing(model) as context:
        for frame in range(0, len(qpos), stride):
            data.qpos = qpos[frame]
            for panel, path in enumerate(paths):
                camera.lookat = [*path[frame, :2], max(0.5 * size_m, path[frame, 2] - 0.15)]
                # The floor and its light go along, by whole tiles.
                data.mocap_pos[-1, :2] = np.round(path[frame, :2])
                mujoco.mj_kinematics(model, data)
                mujoco.mj_camlight(model, data)
                options.geomgroup[:] = [1, 0, panel, 0, 0, 0]
                mujoco.mjv_updateScene(model, data, options, None, camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
                for who, figure in list(enumerate(figures))[panel:]:
                    _draw_figure(scene, {part: track[frame] for part, track in figure.items()}, who > 0)
                mujoco.mjr_render(mujoco.MjrRect(panel * WIDTH // 2, 0, WIDTH // 2, HEIGHT), scene, context)
            picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
            mujoco.mjr_readPixels(picture, None, mujoco.MjrRect(0, 0, WIDTH, HEIGHT), context)
            yield picture[::-1]


def _draw_figure(scene: mujoco.MjvScene, joints: dict[str, np.ndarray], is_partner: bool) -> None:
    for one_end, other_end, radius, colour in capsules(joints, is_partner):
        geom, capsule = scene.geoms[scene.ngeom], mujoco.mjtGeom.mjGEOM_CAPSULE
        rgba = np.array(colour, np.float32)
        mujoco.mjv_initGeom(geom, capsule, np.zeros(3), np.zeros(3), np.eye(3).ravel(), rgba)
        mujoco.mjv_connector(geom, capsule, radius, one_end.copy(), other_end.copy())
        scene.ngeom += 1


def _stage(robot: Robot) -> mujoco.MjModel:
    spec = dressed_spec(robot)
    built_in, plain = mujoco.mjtBuiltin, {"width": 64, "height": 64}
    spec.add_texture(
        name="stage_tiles", type=mujoco.mjtTexture.mjTEXTURE_2D, builtin=built_in.mjBUILTIN_CHECKER,
        rgb1=[1, 0.93, 0.8], rgb2=[0.93, 0.84, 0.7], **plain,
    )  # fmt: skip
    spec.add_texture(
        name="stage_sky", type=mujoco.mjtTexture.mjTEXTURE_SKYBOX, builtin=built_in.mjBUILTIN_FLAT,
        rgb1=[0.95, 0.96, 0.98], rgb2=[0.95, 0.96, 0.98], **plain,
    )  # fmt: skip
    tiles = spec.add_material(name="stage_tiles", texrepeat=[12, 12], specular=0)
    tiles.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "stage_tiles"
    stage = spec.worldbody.add_body(name="stage", mocap=True)
    stage.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[6, 6, 2], material="stage_tiles", group=0)
    stage.add_light(pos=[-1, -1.5, 7], dir=[0.15, 0.22, -1], diffuse=[0.25] * 3, cutoff=35, exponent=0)
    spec.stat.extent, spec.stat.center = 3, [0, 0, 1]
    visual = spec.visual
    visual.headlight.ambient, visual.headlight.diffuse = [0.55] * 3, [0.45] * 3
    visual.global_.offwidth, visual.global_.offheight, visual.global_.fovy = WIDTH, HEIGHT, 45
    visual.quality.shadowsize, visual.quality.offsamples = 1024, 4
    visual.quality.numslices, visual.quality.numstacks = 12, 6
    return compile_spec(spec, robot.file.path)
