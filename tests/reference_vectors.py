#!/usr/bin/env python3
"""Print the vectors that the tests of semantic search expect, as PyTorch computes them.

usage: reference_vectors.py [MODEL]

It needs `pip install sentence-transformers`. MODEL is all-MiniLM-L6-v2, by name or as a folder.
The tiny models are those of src/brain/embed/tests.rs; the notes, those of tests/it/brain/embed.rs.
"""

import sys

import torch
from sentence_transformers import SentenceTransformer
from transformers import BertConfig, BertModel, MPNetConfig, MPNetModel

SIZES = {
    "vocab_size": 12,
    "hidden_size": 8,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 160,
    "layer_norm_eps": 1e-5,
}
# "Cafés, tea 水 zebra" and "tea kettles boil " 36 times, each between [CLS] and [SEP].
SHORT = [2, 4, 5, 6, 7, 8, 0, 3]
LONG = [2, *[7, 9, 5, 10] * 36, 3]
NOTE = "Descaling\nThe café's kettle (水壶) needs 250 ml of vinegar — see parseHttpUrl!"


def seeded(name, count):
    state = 0
    for byte in name.encode():
        state = (state * 31 + byte) % 2**32
    for _ in range(count):
        state = (state * 1_664_525 + 1_013_904_223) % 2**32
        value = (state >> 25) / 64 - 1
        if name.endswith("LayerNorm.weight"):
            yield 1 + value / 2
        else:
            yield value / 8 if name.endswith("bias") else value


def show(label, vector):
    print(f"{label}: [{', '.join(f'{value:.6f}' for value in vector.tolist())}]")


torch.set_grad_enabled(False)
for model in (BertModel(BertConfig(**SIZES)), MPNetModel(MPNetConfig(**SIZES))):
    for name, tensor in model.named_parameters():
        tensor.copy_(torch.tensor(list(seeded(name, tensor.numel()))).view_as(tensor))
    for label, tokens in (("short", SHORT), ("long", LONG)):
        states = model.eval()(torch.tensor([tokens])).last_hidden_state[0]
        for pooling, pooled in (("mean", states.mean(0)), ("first", states[0])):
            show(f"{model.config.model_type}, {label}, {pooling}", pooled / pooled.norm())

real = SentenceTransformer(sys.argv[1] if sys.argv[1:] else "sentence-transformers/all-MiniLM-L6-v2")
vector = real.encode(NOTE)
show("every 16th number, where the largest is 127", (vector / abs(vector).max() * 127)[::16])
