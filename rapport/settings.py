"""Every setting and its default."""

from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from rapport.errors import RapportError
from rapport.faculties import Ablation
from rapport.files import Entry, explain, read_yaml


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


def _world_beside_file(name: str, info: ValidationInfo) -> str:
    return str(_beside_file(Path(name), info)) if Path(name).suffix else name


LocalPath = Annotated[Path, AfterValidator(_beside_file)]
UNMAPPED = "unmapped"  # the world of a ROS robot that was given none


class LlmSettings(Entry):
    model: str | None = None  # naming one is the only thing that switches the LLM on
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    k: int = Field(default=3, ge=1, le=16)
    prompt: LocalPath | None = None
    max_tokens: int = Field(default=1024, ge=1)
    timeout_s: float = Field(default=30.0, gt=0)
    retries: int = Field(default=2, ge=0)
    cache: LocalPath | None = None  # a folder of replies, so that a request is paid for once
    fall_back: bool = True  # to the built-in parser, when no request gets through


def _model_beside_file(name: str, info: ValidationInfo) -> str:
    folder = _beside_file(Path(name), info)
    return str(folder) if folder.is_dir() else name


class VisionSettings(Entry):
    """Each model is a name on the model hub, or a folder."""

    sam: Annotated[str, AfterValidator(_model_beside_file)] = "facebook/sam-vit-base"
    clip: Annotated[str, AfterValidator(_model_beside_file)] = "timm/ViT-B-16-SigLIP"


class VoiceSettings(Entry):
    whisper: Annotated[str, AfterValidator(_model_beside_file)] = "openai/whisper-base.en"
    piper: str = "en_US-ljspeech-medium"


def _bridge_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("ws", "wss") or not parts.hostname or parts.port == 0 or parts.fragment:
        raise ValueError(f"'{url}' is not a rosbridge address, such as ws://HOST:9090")
    return url


Topic = Annotated[str, Field(pattern=r"^/?\w+(/\w+)*$"), AfterValidator(lambda name: "/" + name.lstrip("/"))]
TfFrame = Annotated[str, Field(min_length=1), AfterValidator(lambda name: name.lstrip("/"))]


class RosSettings(Entry):
    url: Annotated[str, AfterValidator(_bridge_address)] | None = None  # only this switches ROS on
    timeout_s: float = Field(default=3.0, gt=0)  # for the bridge to answer, and for a topic's first message

    cmd_vel: Topic = "/cmd_vel"
    stamped: bool | None = None  # TwistStamped; left out, it is as the robot's topic has it
    odom: Topic = "/odom"
    scan: Topic = "/scan"
    amcl: Topic = "/amcl_pose"
    tf: Topic = "/tf"
    tf_static: Topic = "/tf_static"
    map_frame: TfFrame = "map"
    base_frame: TfFrame = "base_link"  # where the odometry names none

    colour: Topic = "/camera/color/image_raw/compressed"
    depth: Topic = "/camera/aligned_depth_to_color/image_raw/compressedDepth"
    camera_info: Topic = "/camera/color/camera_info"
    floor_z_m: float = 0.0  # the floor's height in the map's frame

    navigator: Literal["auto", "nav2", "move_base", "own"] = "auto"
    nav2: Topic = "/navigate_to_pose"
    speed_limit: Topic = "/speed_limit"
    move_base: Topic = "/move_base"

    max_speed_m_s: float = Field(default=0.4, ge=0.1, le=1)
    max_sideways_m_s: float = Field(default=0.25, ge=0, le=0.3)
    max_turn_rad_s: float = Field(default=0.8, ge=0.2, le=1.2)
    min_speed_m_s: float = Field(default=0.22, ge=0, le=0.5)
    min_turn_rad_s: float = Field(default=0.22, ge=0, le=0.5)
    late_s: float = Field(default=0.15, ge=0.05, le=10)  # odometry that is later than this stops the robot
    grace_s: float = Field(default=0.3, ge=0, le=10)  # and this much longer ends the plan
    scan_timeout_s: float = Field(default=0.5, gt=0, le=10)

    skeleton: Topic = "/skeleton"
    skeleton_joints: tuple[str, ...] = ()
    humanoid: str = "g1"
    humanoid_frame: TfFrame = "odom"
    pelvis_frame: TfFrame = "pelvis"
    reference_joints: Topic = "/rapport/reference/joints"
    reference_root: Topic = "/rapport/reference/root"


class Settings(Entry):
    home: LocalPath = user_data_path("rapport")
    user: str = Field(default="default", min_length=1, max_length=100)
    world: Annotated[str, BeforeValidator(str), AfterValidator(_world_beside_file)] = "office"
    seed: int = Field(default=0, ge=0)
    weights: LocalPath | None = None
    ablate: Annotated[tuple[Ablation, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    vision: VisionSettings = VisionSettings()
    ros: Annotated[RosSettings, BeforeValidator(lambda v: {"url": v} if isinstance(v, str) else v)] = (
        RosSettings()
    )
    voice: VoiceSettings = VoiceSettings()
    skills: Annotated[
        tuple[LocalPath, ...], BeforeValidator(lambda v: [v] if isinstance(v, str | Path) else v)
    ] = ()
    llm: Annotated[LlmSettings, BeforeValidator(lambda v: {"model": v} if isinstance(v, str) else v)] = (
        LlmSettings()
    )

    @model_validator(mode="before")
    @classmethod
    def _not_in_the_office(cls, fields: Any) -> Any:
        """A real robot has no default world."""
        given = (
            {str(key).lower(): one for key, one in fields.items() if one} if isinstance(fields, dict) else {}
        )
        ros = given.get("ros")
        real = (
            any(str(key).lower() == "url" and url for key, url in ros.items())
            if isinstance(ros, dict)
            else ros
        )
        return fields | {"world": UNMAPPED} if real and "world" not in given else fields


def load_settings(config: str | Path | None = None, **options: Any) -> Settings:
    """The file's settings, under any `options` that are not None. `llm` and `llm_url` name a model and its server."""
    stored = read_yaml(Path(config), Settings) if config else Settings()
    fields, ros = stored.model_dump(), options.pop("ros", None)
    fields["ros"] |= _given(ros if isinstance(ros, dict) else {"url": ros})
    if "world" not in stored.model_fields_set:
        del fields["world"]
    llm, url = options.pop("llm", None), options.pop("llm_url", None)
    fields["llm"] |= _given(llm if isinstance(llm, dict) else {"model": llm}) | _given({"url": url})
    try:
        settings = Settings.model_validate(fields | _given(options))
    except ValidationError as error:
        raise RapportError(explain(error.errors()[0])) from error
    if url and not settings.llm.model:
        raise RapportError("--llm-url needs --llm, to name the model on that server.")
    return settings


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
