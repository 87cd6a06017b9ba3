"""MPNet's forward pass (Song et al., NeurIPS 2020). Importing Transformers for it would double the start-up time."""

import math

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention

_LAYERS, _HEADS = 12, 12
_FIRST_POSITION = 2  # those before it are for padding
_BUCKETS_A_SIDE, _EXACT_UP_TO, _FARTHEST = 16, 8, 128


def hidden_states(weights: dict[str, Tensor], ids: Tensor) -> list[Tensor]:
    """The embeddings and each layer's output, for a batch of texts with no padding."""

    def dense(name: str, given: Tensor) -> Tensor:
        return linear(given, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def normed(name: str, given: Tensor) -> Tensor:
        scale, shift = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return layer_norm(given, scale.shape, scale, shift)

    places = torch.arange(ids.shape[1])
    words = weights["embeddings.word_embeddings.weight"][ids]
    states = [
        normed(
            "embeddings", words + weights["embeddings.position_embeddings.weight"][places + _FIRST_POSITION]
        )
    ]
    bias = weights["encoder.relative_attention_bias.weight"][_buckets(places - places[:, None])].permute(
        2, 0, 1
    )
    for number in range(_LAYERS):
        layer, state = f"encoder.layer.{number}", states[-1]
        query, key, value = (
            dense(f"{layer}.attention.attn.{part}", state).unflatten(-1, (_HEADS, -1)).transpose(1, 2)
            for part in "qkv"
        )
        attended = scaled_dot_product_attention(query, key, value, bias[None]).transpose(1, 2).flatten(2)
        state = normed(f"{layer}.attention", state + dense(f"{layer}.attention.attn.o", attended))
        inner = gelu(dense(f"{layer}.intermediate.dense", state))
        states.append(normed(f"{layer}.output", state + dense(f"{layer}.output.dense", inner)))
    return states


def _buckets(offsets: Tensor) -> Tensor:
    """Near offsets have a bucket each, and far ones share theirs on a logarithmic scale."""
    apart = offsets.abs()
    share = (apart.clamp(min=1) / _EXACT_UP_TO).log() / math.log(_FARTHEST / _EXACT_UP_TO)
    far = (_EXACT_UP_TO + (share * (_BUCKETS_A_SIDE - _EXACT_UP_TO)).long()).clamp(max=_BUCKETS_A_SIDE - 1)
    return torch.where(apart < _EXACT_UP_TO, apart, far) + _BUCKETS_A_SIDE * (offsets > 0)
