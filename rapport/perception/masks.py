"""Segment Anything on small pictures. Its encoder's cost follows the number of pixels, so a crop is cheap."""

import re
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from segment_anything import sam_model_registry
from segment_anything.modeling import Sam
from segment_anything.utils.amg import calculate_stability_score
from torch.nn.functional import interpolate

from rapport.errors import RapportError
from rapport.perception.models import SAM_WEIGHTS, model_folder, placement

_MEAN, _DEVIATION = torch.tensor([123.675, 116.28, 103.53]), torch.tensor([58.395, 57.12, 57.375])
_VARIANTS = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}
_PROMPTS_AT_ONCE = 64
# From the names of the weights on the hub to `segment_anything`'s own, in order.
_RENAMES = {
    r"^vision_encoder\.layers": "image_encoder.blocks",
    r"^vision_encoder": "image_encoder",
    r"patch_embed\.projection": "patch_embed.proj",
    r"(neck|mask_embed)\.conv1": r"\1.0",
    r"(neck|mask_embed)\.layer_norm1": r"\1.1",
    r"neck\.conv2": "neck.2",
    r"neck\.layer_norm2": "neck.3",
    r"mask_embed\.conv2": "mask_embed.3",
    r"mask_embed\.layer_norm2": "mask_embed.4",
    r"mask_embed\.conv3": "mask_embed.6",
    r"\.mask_embed\.": ".mask_downscaling.",
    r"\.point_embed\.": ".point_embeddings.",
    r"^shared_image_embedding.*": "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix",
    "upscale_conv1": "output_upscaling.0",
    "upscale_layer_norm": "output_upscaling.1",
    "upscale_conv2": "output_upscaling.3",
    "layer_norm": "norm",
    r"(head|mlps\.\d)\.layers\.0": r"\1.layers.1",
    "proj_in": "layers.0",
    "proj_out": "layers.2",
}


@dataclass(frozen=True)
class Masks:
    """SAM's answers to some prompts. Each prompt has several, as "a shirt" and "a person" may both be meant."""

    logits: torch.Tensor  # prompts × answers × rows × columns, at a quarter of the picture's size
    predicted_iou: torch.Tensor

    @property
    def quality(self) -> torch.Tensor:
        """SAM's own estimate of each mask, times how little the mask changes with its threshold."""
        return self.predicted_iou.clamp(0, 1) * calculate_stability_score(self.logits, 0, 1).nan_to_num()


def load_sam(name: str) -> Sam:
    """The stock model, in float32."""
    weights = {}
    try:
        for key, tensor in load_file(model_folder(name, SAM_WEIGHTS) / SAM_WEIGHTS).items():
            for old, new in _RENAMES.items():
                key = re.sub(old, new, key)
            weights[key] = tensor
        with torch.device("meta"):
            sam = sam_model_registry[_VARIANTS[weights["image_encoder.pos_embed"].shape[-1]]]()
        sam.load_state_dict({key: weights[key] for key in sam.state_dict()}, assign=True)
    except RapportError:
        raise
    except Exception as error:
        raise RapportError(f"{name} cannot be loaded as a SAM model: {error!r}.") from error
    sam.pixel_mean, sam.pixel_std = _MEAN.view(3, 1, 1), _DEVIATION.view(3, 1, 1)
    return sam.eval()


class Segmenter:
    """One thread at a time may use it."""

    def __init__(self, name: str) -> None:
        self._device, self._dtype = placement()
        self._sam = load_sam(name).to(self._device)
        self._sam.image_encoder.to(self._dtype)
        self._windows = [block.window_size for block in self._sam.image_encoder.blocks]
        self._positions: dict[tuple[int, ...], torch.Tensor] = {}

    @torch.inference_mode()
    def in_boxes(self, pictures: np.ndarray, boxes: np.ndarray) -> Masks:
        """One box (x0, y0, x1, y1) in each picture. Pictures are RGB, with sides that are multiples of 16."""
        corners = torch.as_tensor(boxes, dtype=torch.float32, device=self._device)
        return _joined(
            [
                self._decoded(one, None, box[None])
                for one, box in zip(self._encoded(pictures), corners, strict=True)
            ]
        )

    @torch.inference_mode()
    def at_points(self, picture: np.ndarray, points: np.ndarray) -> Masks:
        features = self._encoded(picture[None])[0]
        spots = torch.as_tensor(points, dtype=torch.float32, device=self._device)[:, None]
        return _joined([self._decoded(features, some, None) for some in spots.split(_PROMPTS_AT_ONCE)])

    def _encoded(self, pictures: np.ndarray) -> torch.Tensor:
        """The stock forward pass, with the position embedding and the windows fitted to the picture."""
        encoder = self._sam.image_encoder
        pixels = ((torch.tensor(pictures) - _MEAN) / _DEVIATION).permute(0, 3, 1, 2)
        tokens = encoder.patch_embed(pixels.to(self._device, self._dtype))
        grid = tuple(tokens.shape[1:3])
        if grid not in self._positions:
            stock = encoder.pos_embed.float().permute(0, 3, 1, 2)
            self._positions[grid] = (
                interpolate(stock, grid, mode="bicubic").permute(0, 2, 3, 1).to(self._dtype)
            )
        tokens = tokens + self._positions[grid]
        for block, window in zip(encoder.blocks, self._windows, strict=True):
            block.window_size = window if max(grid) > window else 0  # a small grid would be padded to it
            tokens = block(tokens)
        return encoder.neck(tokens.permute(0, 3, 1, 2)).float()

    def _decoded(
        self, features: torch.Tensor, points: torch.Tensor | None, boxes: torch.Tensor | None
    ) -> Masks:
        prompts, (rows, columns) = self._sam.prompt_encoder, features.shape[1:]
        prompts.image_embedding_size, prompts.input_image_size = (rows, columns), (16 * rows, 16 * columns)
        inside = None if points is None else (points, torch.ones_like(points[..., 0]))
        sparse, dense = prompts(inside, boxes, None)
        logits, iou = self._sam.mask_decoder.predict_masks(
            features[None], prompts.get_dense_pe(), sparse, dense
        )
        return Masks(logits.cpu(), iou.cpu())


def _joined(parts: list[Masks]) -> Masks:
    return Masks(
        torch.cat([part.logits for part in parts]), torch.cat([part.predicted_iou for part in parts])
    )
