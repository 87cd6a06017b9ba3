"""Which floating-point format the processor is fast in."""

import torch


def native_bfloat16() -> bool:
    """Where the processor has it, bfloat16 is three times as fast. Where it is emulated, it is slower."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
