import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import MPNetModel

from rapport.memory.encoder import MODEL
from rapport.memory.mpnet import hidden_states


def test_it_gives_what_transformers_gives():
    ids = torch.randint(5, 30_000, (1, 150), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        theirs = MPNetModel.from_pretrained(MODEL).eval()(ids, output_hidden_states=True).hidden_states
    ours = hidden_states(load_file(hf_hub_download(MODEL, "model.safetensors")), ids)
    torch.testing.assert_close(ours, list(theirs), atol=2e-4, rtol=1e-3)
