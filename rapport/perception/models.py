"""Where the vision models come from, and what they run on."""

import sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download

from rapport.errors import RapportError
from rapport.precision import native_bfloat16

SAM_WEIGHTS, CLIP_WEIGHTS = "model.safetensors", "open_clip_model.safetensors"
_FILES = ["*.json", "*.txt", "*model.safetensors"]  # never a pickle


def model_folder(name: str, weights: str) -> Path:
    """`name` is a folder, or a repository on the model hub. It has to hold the file `weights`."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _cached(name, weights) or _downloaded(name)
    if not (folder / weights).is_file():
        raise RapportError(f"The model {name} has no file {weights}.")
    return folder


def _cached(name: str, weights: str) -> Path | None:
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except OSError, ValueError:
        return None
    return folder if (folder / weights).is_file() else None


def is_fetched(name: str, weights: str) -> bool:
    return (Path(name).expanduser() / weights).is_file() or _cached(name, weights) is not None


def _downloaded(name: str) -> Path:
    print(f"Downloading the model {name} from huggingface.co (once).", file=sys.stderr)
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)[:200].rstrip(".")
        raise RapportError(f"Could not download the model {name} from huggingface.co: {cause}.") from error


def placement() -> tuple[torch.device, torch.dtype]:
    """An accelerator if there is one, and the fastest precision there that keeps the results."""
    if device := torch.accelerator.current_accelerator(check_available=True):
        return device, torch.float32
    return torch.device("cpu"), torch.bfloat16 if native_bfloat16() else torch.float32
