"""A vision transformer at a third of its cost, by token merging (Bolya et al., ICLR 2023).

Patches that look alike, such as those of a backdrop, become one token, which then counts for all of them.
"""

from typing import Any

import torch
from timm.layers import AttentionPoolLatent
from timm.models import VisionTransformer
from torch import Tensor, nn
from torch.nn.functional import normalize, scaled_dot_product_attention

_FIRST_KEPT, _KEPT = (0.7, 0.78, 0.82), 0.86  # the share of its tokens that each block passes on


def can_merge(visual: nn.Module) -> bool:
    """It has to pool by attention and have no class token, as SigLIP's models do."""
    trunk = getattr(visual, "trunk", None)
    return (
        isinstance(trunk, VisionTransformer)
        and isinstance(trunk.attn_pool, AttentionPoolLatent)
        and trunk.num_prefix_tokens == 0
        and len(trunk.blocks) == 12
    )


def roughly_encoded(trunk: VisionTransformer, pixels: Tensor) -> Tensor:
    tokens = trunk.patch_embed(pixels) + trunk.pos_embed
    sizes = torch.ones_like(tokens[..., :1])
    block: Any  # its parts are typed only as modules
    for at, block in enumerate(trunk.blocks):
        attention = block.attn
        heads = attention.qkv(block.norm1(tokens)).unflatten(-1, (3, attention.num_heads, -1))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(query, key, value, sizes.log().mT[:, None])
        tokens = tokens + attention.proj(attended.transpose(1, 2).flatten(2))
        share = _FIRST_KEPT[at] if at < len(_FIRST_KEPT) else _KEPT
        tokens, sizes = _merged(
            tokens, sizes, heads[:, :, 1].flatten(2), round((1 - share) * tokens.shape[1])
        )
        tokens = tokens + block.mlp(block.norm2(tokens))
    return trunk.attn_pool(trunk.norm(tokens), sizes.log().mT[:, None])


def _merged(tokens: Tensor, sizes: Tensor, keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The `count` even tokens that are most like an odd one are averaged into it."""
    keys = normalize(keys.float(), dim=-1)
    likeness, partners = (keys[:, ::2] @ keys[:, 1::2].mT).max(dim=-1)
    order = likeness.argsort(dim=-1, descending=True)
    sums = torch.cat([tokens * sizes, sizes], dim=-1)
    even = sums[:, ::2].take_along_dim(order[..., None], dim=1)
    into = partners.gather(1, order[:, :count])[..., None].expand(-1, -1, sums.shape[-1])
    sums = torch.cat([even[:, count:], sums[:, 1::2].scatter_add(1, into, even[:, :count])], dim=1)
    return sums[..., :-1] / sums[..., -1:], sums[..., -1:]
