"""LoRA, quantised weights and 8-bit Adam, against peft and bitsandbytes themselves."""

from collections import Counter

import pytest
import torch

from book import explain
from book.errors import BookError
from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report

transformers = pytest.importorskip("transformers")

from book.predictor.workloads.hugging_face import Recipe, hugging_face_step  # noqa: E402

LLAMA = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "dtype": "bfloat16"}
LLAMA |= {"hidden_size": 512, "intermediate_size": 1024, "num_hidden_layers": 2}
LLAMA |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 1024}
IN_BLOCKS = 2 * 512 * (2 * 512 + 2 * 256 + 3 * 1024)
ELSEWHERE = 2 * 1024 * 512 + 5 * 512


def report(settings=LLAMA, card="a100-80", **flags):
    step = hugging_face_step(settings, Recipe(**{"batch": 2, "length": 256} | flags))
    return Report(step, GPUS[card], step.trace(GPUS[card]))


def held(found):
    sizes = Counter()
    for storage in found.trace.storages:
        sizes[storage.role] += storage.bytes
    return sizes


@pytest.mark.parametrize(("targets", "checkpointing"), [((), False), (("q_proj",), True)])
def test_lora_costs_what_pefts_does(targets, checkpointing):
    peft = pytest.importorskip("peft")
    config = transformers.AutoConfig.for_model(**LLAMA)
    model = transformers.AutoModelForCausalLM.from_config(config).train()
    if checkpointing:
        model.activation_checkpointing_enable({"use_reentrant": False})
    adapters = peft.LoraConfig(r=8, target_modules=list(targets) or "all-linear")
    tokens = torch.full((2, 256), 5)
    theirs = explain(
        peft.get_peft_model(model, adapters),
        {"input_ids": tokens, "labels": tokens, "use_cache": False},
        lambda out: out.loss,
        autocast=torch.bfloat16,
        machine="a100-80",
    )
    flags = {"lora": 8, "lora_targets": targets, "checkpointing": checkpointing}
    ours = report(train=True, optimizer="none", **flags)
    assert ours.product_flops == theirs.product_flops
    assert held(ours)["gradients"] == held(theirs)["gradients"]
    assert ours.bytes == pytest.approx(theirs.bytes, rel=0.005)
    assert ours.peak_bytes == pytest.approx(theirs.peak_bytes, rel=0.005)


@pytest.mark.parametrize("is_nested", [False, True])
def test_nf4_takes_the_bytes_that_bitsandbytes_gives_it(is_nested):
    library = pytest.importorskip("bitsandbytes.functional")
    packed, state = library.quantize_4bit(
        torch.randn(1024, 512), quant_type="nf4", compress_statistics=is_nested
    )
    scales = state.absmax.nbytes + (state.state2.absmax.nbytes if is_nested else 0)
    each = (packed.nbytes + scales) / (1024 * 512)
    saved = {"load_in_4bit": True, "bnb_4bit_use_double_quant": is_nested}
    weights = held(report(LLAMA | {"quantization_config": saved}))["weights"]
    assert weights == pytest.approx(each * IN_BLOCKS + 2 * ELSEWHERE, rel=0.001)


def test_8_bit_adam_holds_what_bitsandbytes_does():
    library = pytest.importorskip("bitsandbytes.optim")
    config = transformers.AutoConfig.for_model(**LLAMA)
    parameters = list(transformers.AutoModelForCausalLM.from_config(config).parameters())
    optimizer = library.AdamW8bit(parameters)
    for parameter in parameters:
        parameter.grad = torch.zeros_like(parameter)
    optimizer.step()
    state = {id(t): t for each in optimizer.state.values() for t in each.values()}
    real = sum(t.nbytes for t in state.values() if torch.is_tensor(t))
    ours = held(report(train=True, optimizer="adamw_8bit"))["optimizer"]
    assert ours == pytest.approx(real, rel=0.002)


@pytest.mark.parametrize(
    ("saved", "bits"),
    [
        ({"quant_method": "awq", "bits": 4, "group_size": 128}, 4 + 20 / 128),
        ({"quant_method": "gptq", "bits": 8, "group_size": -1}, 8),
        ({"quant_method": "fp8", "weight_block_size": [128, 128]}, 8),
        ({"quant_method": "bitsandbytes", "load_in_8bit": True}, 8),
        (
            {
                "quant_method": "compressed-tensors",
                "config_groups": {"0": {"weights": {"num_bits": 4, "group_size": 32}}},
                "ignore": ["lm_head"],
            },
            4 + 20 / 32,
        ),
    ],
)
def test_a_quantised_release_keeps_its_embeddings_and_head_in_16_bits(saved, bits):
    weights = held(report(LLAMA | {"quantization_config": saved}))["weights"]
    assert weights == pytest.approx(IN_BLOCKS * bits / 8 + 2 * ELSEWHERE, rel=0.002)


def test_qlora_unpacks_a_matrix_before_each_product():
    flags = {"train": True, "lora": 8, "quantize": "nf4"}
    # The first block's query, key and value need no gradient for their input.
    assert report(**flags).by_operation["dequantize"].calls == 14 + 11
    assert "dequantize" not in report(quantize="nf4", batch=1, length=1).by_operation


@pytest.mark.parametrize(
    ("saved", "card", "flags", "bytes_each", "arithmetic"),
    [
        ("bfloat16", "a100-80", {"train": True}, 2, "bfloat16"),
        ("float16", "a100-80", {"train": True}, 4, "bfloat16"),
        ("float16", "t4", {"train": True}, 4, "float16"),
        ("bfloat16", "t4", {"train": True}, 4, "float16"),
        ("bfloat16", "t4", {"train": True, "lora": 1}, 2, "float16"),
        ("bfloat16", "t4", {}, 2, "float16"),
        ("float32", "t4", {"train": True}, 4, "float32"),
    ],
)
def test_the_recipe_is_one_that_works_on_the_card(saved, card, flags, bytes_each, arithmetic):
    found = report(LLAMA | {"dtype": saved}, card, **flags)
    assert held(found)["weights"] == pytest.approx(
        bytes_each * (IN_BLOCKS + ELSEWHERE), rel=0.01
    )
    products = [op.cost.dtype for op in found.trace.operations if op.cost.kind == "product"]
    assert set(products) == {arithmetic}
    assert any("fused_adamw" in name for name in found.by_operation) == ("train" in flags)


@pytest.mark.parametrize(
    ("more", "flags", "message"),
    [
        ({}, {"train": True, "quantize": "nf4"}, "add --lora"),
        ({}, {"train": True, "lora": 8, "lora_targets": ("qproj",)}, "nearest is 'q_proj'"),
        ({"quantization_config": {"quant_method": "aqlm"}}, {}, "'aqlm' are not modelled"),
        ({"quantization_config": {"quant_method": "fp8"}}, {"quantize": "nf4"}, "already"),
    ],
)
def test_mistakes_get_a_message(more, flags, message):
    with pytest.raises(BookError, match=message):
        report(LLAMA | more, **flags)
