"""The trained weights: the parser's tagger and φ, as safetensors files in one folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from rapport.errors import RapportError

SHIPPED = Path(__file__).with_name("trained")


def load[Network: nn.Module](network: Network, folder: Path | None = None) -> Network:
    path = _path(network, folder or SHIPPED)
    try:
        network.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise RapportError(
            f"{path}: these weights are missing, damaged or from another version. "
            "`rapport train language` makes new ones."
        ) from error
    return network.eval()


def save(network: nn.Module, folder: Path) -> None:
    save_file({name: value.half() for name, value in network.state_dict().items()}, _path(network, folder))


def _path(network: nn.Module, folder: Path) -> Path:
    return folder / f"{type(network).__name__.lower()}.safetensors"
