"""Networks of twelve families, sized so that a training step takes well under a second."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
import transformers as hf
from torch import Tensor, nn

WORDS, WIDTH = 8000, 384
ENCODER = {"hidden_size": WIDTH, "num_hidden_layers": 3, "num_attention_heads": 6}


@dataclass(frozen=True)
class Network:
    model: nn.Module
    inputs: Any
    loss: Callable[[Any], Tensor]


def classifier(model: nn.Module, x: Tensor) -> Network:
    labels = torch.randint(10, (len(x),))
    return Network(model, x, lambda y: F.cross_entropy(getattr(y, "logits", y), labels))


def language_model(model: nn.Module, batch: int = 4, length: int = 128) -> Network:
    tokens = torch.randint(5, WORDS, (batch, length))
    inputs = {"input_ids": tokens, "labels": tokens, "attention_mask": torch.ones_like(tokens)}
    return Network(model, inputs, lambda output: output.loss)


def mlp() -> Network:
    layers = [m for _ in range(5) for m in (nn.Linear(1024, 1024), nn.ReLU())]
    return classifier(nn.Sequential(*layers, nn.Linear(1024, 10)), torch.randn(512, 1024))


def convolutional() -> Network:
    config = hf.ResNetConfig(depths=[1, 1, 2, 1], num_labels=10)
    return classifier(hf.ResNetForImageClassification(config), torch.randn(8, 3, 112, 112))


def depthwise() -> Network:
    model = hf.MobileNetV2ForImageClassification(hf.MobileNetV2Config(num_labels=10))
    return classifier(model, torch.randn(8, 3, 128, 128))


class Recurrent(nn.Module):
    def __init__(self, kind: type[nn.LSTM | nn.GRU]) -> None:
        super().__init__()
        self.layers = kind(128, 256, num_layers=2, batch_first=True)
        self.head = nn.Linear(256, 10)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(x)[0][:, -1])


def lstm() -> Network:
    return classifier(Recurrent(nn.LSTM), torch.randn(32, 80, 128))


def gru() -> Network:
    return classifier(Recurrent(nn.GRU), torch.randn(32, 80, 128))


def vit() -> Network:
    config = hf.ViTConfig(**ENCODER, intermediate_size=4 * WIDTH, num_labels=10)
    return classifier(hf.ViTForImageClassification(config), torch.randn(4, 3, 224, 224))


def encoder() -> Network:
    config = hf.BertConfig(**ENCODER, intermediate_size=4 * WIDTH, vocab_size=WORDS)
    return language_model(hf.BertForMaskedLM(config))


def grouped_queries() -> Network:
    config = hf.LlamaConfig(
        **ENCODER, num_key_value_heads=2, intermediate_size=1024, vocab_size=WORDS
    )
    return language_model(hf.LlamaForCausalLM(config), batch=2, length=384)


def encoder_decoder() -> Network:
    config = hf.T5Config(
        vocab_size=WORDS, d_model=256, d_ff=1024, num_layers=2, decoder_start_token_id=0
    )
    return language_model(hf.T5ForConditionalGeneration(config))


def tied_weights() -> Network:
    config = hf.GPT2Config(n_embd=256, n_layer=2, n_head=4)
    return language_model(hf.GPT2LMHeadModel(config), batch=2)


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear, rank: int = 8) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.base(x) + self.up(self.down(x)) * 2.0


def add_adapters(llama: Any) -> nn.Module:
    """On the queries and the values, with all else frozen."""
    for attention in (layer.self_attn for layer in llama.requires_grad_(False).model.layers):
        attention.q_proj, attention.v_proj = map(Adapted, (attention.q_proj, attention.v_proj))
    return llama


def adapters() -> Network:
    network = grouped_queries()
    add_adapters(network.model)
    return network


def checkpointed() -> Network:
    config = hf.GPT2Config(n_embd=256, n_layer=4, n_head=4, vocab_size=WORDS, use_cache=False)
    model = hf.GPT2LMHeadModel(config)
    model.activation_checkpointing_enable({"use_reentrant": False})
    return language_model(model, batch=2, length=256)


NETWORKS = {
    "MLP": mlp,
    "ResNet": convolutional,
    "MobileNetV2, depthwise": depthwise,
    "LSTM": lstm,
    "GRU": gru,
    "ViT": vit,
    "BERT": encoder,
    "Llama, grouped queries": grouped_queries,
    "T5": encoder_decoder,
    "GPT-2, tied weights": tied_weights,
    "Llama, frozen, adapters": adapters,
    "GPT-2, checkpointed": checkpointed,
}
