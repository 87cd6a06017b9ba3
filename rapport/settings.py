"""Every setting and its default."""

from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
)

from rapport.errors import RapportError
from rapport.faculties import Ablation
from rapport.files import Entry, explain, read_yaml


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


def _world_beside_file(name: str, info: ValidationInfo) -> str:
    return str(_beside_file(Path(name), info)) if Path(name).suffix else name


LocalPath = Annotated[Path, AfterValidator(_beside_file)]


class LlmSettings(Entry):
    model: str | None = None  # naming one is the only thing that switches the LLM on
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    k: int = Field(default=3, ge=1, le=16)
    prompt: LocalPath | None = None
    max_tokens: int = Field(default=1024, ge=1)
    timeout_s: float = Field(default=30.0, gt=0)
    retries: int = Field(default=2, ge=0)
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


class Settings(Entry):
    home: LocalPath = user_data_path("rapport")
    user: str = Field(default="default", min_length=1, max_length=100)
    world: Annotated[str, BeforeValidator(str), AfterValidator(_world_beside_file)] = "office"
    seed: int = Field(default=0, ge=0)
    weights: LocalPath | None = None
    ablate: Annotated[tuple[Ablation, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    vision: VisionSettings = VisionSettings()
    voice: VoiceSettings = VoiceSettings()
    skills: Annotated[
        tuple[LocalPath, ...], BeforeValidator(lambda v: [v] if isinstance(v, str | Path) else v)
    ] = ()
    llm: Annotated[LlmSettings, BeforeValidator(lambda v: {"model": v} if isinstance(v, str) else v)] = (
        LlmSettings()
    )


def load_settings(config: str | Path | None = None, **options: Any) -> Settings:
    """The file's settings, under any `options` that are not None. `llm` and `llm_url` name a model and its server."""
    fields = (read_yaml(Path(config), Settings) if config else Settings()).model_dump()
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
