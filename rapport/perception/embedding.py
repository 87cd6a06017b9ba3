"""CLIP: pictures and words as unit vectors in one space."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import open_clip
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from rapport.downloads import cache_dir
from rapport.errors import RapportError
from rapport.perception.merging import can_merge, roughly_encoded
from rapport.perception.models import CLIP_WEIGHTS, model_folder, placement

_TEMPLATE = "a photo of a {}."
_BATCH = 16


class Embedder:
    def __init__(self, name: str) -> None:
        self._device, self._dtype = placement()
        source = f"local-dir:{model_folder(name, CLIP_WEIGHTS)}"
        try:
            model = open_clip.create_model(source, require_pretrained=True)
            self._tokenizer = open_clip.get_tokenizer(source)
        except Exception as error:
            raise RapportError(f"{name} cannot be loaded as an open_clip model: {error!r}.") from error
        self.sharpness = float(model.logit_scale.detach().exp())  # log odds for each unit of cosine
        config = open_clip.get_model_preprocess_cfg(model)
        self._size = tuple(np.broadcast_to(config["size"], 2).tolist()[::-1])
        self._mean, self._deviation = torch.tensor(config["mean"]), torch.tensor(config["std"])
        self._model = model.to(self._device, self._dtype).eval()
        self._file = (
            cache_dir("names")
            / f"{hashlib.sha256((source + _TEMPLATE).encode()).hexdigest()[:16]}.safetensors"
        )
        self._texts: dict[str, np.ndarray] = {}
        with suppress(OSError, SafetensorError):
            self._texts = load_file(self._file)

    @torch.inference_mode()
    def pictures(self, pictures: Sequence[Image.Image], rough: bool = False) -> np.ndarray:
        """`rough` is three times as fast, with a model that allows it, and a little less sure."""
        pixels = torch.tensor(
            np.array([one.resize(self._size, Image.Resampling.BICUBIC) for one in pictures])
        )
        pixels = ((pixels / 255 - self._mean) / self._deviation).permute(0, 3, 1, 2)
        batches = pixels.to(self._device, self._dtype).split(_BATCH)
        visual = self._model.visual
        if rough and can_merge(visual):
            return _unit(torch.cat([visual.head(roughly_encoded(visual.trunk, batch)) for batch in batches]))
        return _unit(torch.cat([visual(batch) for batch in batches]))

    @torch.inference_mode()
    def names(self, names: Sequence[str], keep: bool = False) -> np.ndarray:
        """With `keep` they go to the cache folder, which is no place for a person's own words."""
        new = [name for name in dict.fromkeys(names) if name not in self._texts]
        for at in range(0, len(new), _BATCH):
            some = new[at : at + _BATCH]
            tokens = self._tokenizer([_TEMPLATE.format(name) for name in some]).to(self._device)
            self._texts |= zip(some, _unit(self._model.encode_text(tokens)), strict=True)
        if new and keep:
            with suppress(OSError, SafetensorError):
                save_file({name: self._texts[name] for name in names}, self._file)
        return np.stack([self._texts[name] for name in names])


def _unit(vectors: torch.Tensor) -> np.ndarray:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()
