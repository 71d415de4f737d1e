"""Five blocks and a pass give what tracing every block gives."""

from collections import Counter

import pytest

from book.predictor.hardware.catalogue import GPUS
from book.predictor.pricing.timing import seconds_of

pytest.importorskip("transformers")

from book.predictor.workloads.hugging_face import Recipe, hugging_face_step  # noqa: E402

SMALL = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 8}
SMALL |= {
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "vocab_size": 512,
    "dtype": "float16",
}
LLAMA = {"model_type": "llama", **SMALL}
T4 = GPUS["t4"]


def work_of(trace):
    work = Counter()
    for op in trace.operations:
        work[op.phase, op.module] += op.repeats * (op.cost.bytes + op.cost.flops)
    return work


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (LLAMA, {"train": True, "accumulate": 2, "devices": 4, "sharding": "fsdp"}),
        (LLAMA, {"train": True, "lora": 4, "quantize": "nf4", "checkpointing": True}),
        (LLAMA, {"generate": 2, "compile": True}),
        ({"model_type": "bert", **SMALL}, {"train": True, "optimizer": "adam", "devices": 2}),
        ({"model_type": "gpt2", **SMALL}, {"train": True, "optimizer": "adamw_8bit"}),
    ],
)
def test_it_is_the_trace_of_every_block(settings, flags):
    short, whole = (hugging_face_step(settings, Recipe(length=32, **flags)) for _ in "ab")
    whole.built(T4).stacks.clear()
    ours, theirs = short.trace(T4), whole.trace(T4)
    assert list(short.built(T4).stacks.values()) == [8]
    assert ours.modules == theirs.modules
    assert work_of(ours) == pytest.approx(work_of(theirs), rel=1e-3)
    passes = sum(op.phase != "update" for op in theirs.operations)
    assert ours.live_bytes[:passes] == theirs.live_bytes[:passes]
    assert ours.peak_bytes == pytest.approx(theirs.peak_bytes, rel=1e-3)
    seconds = seconds_of(theirs.operations, T4)
    assert seconds_of(ours.operations, T4) == pytest.approx(seconds, rel=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"model_type": "gemma3_text", "sliding_window": 8},  # every sixth block sees it all
        {"model_type": "qwen3_moe", "mlp_only_layers": [7], "num_experts": 8},
        {"model_type": "mixtral", "output_router_logits": True},
    ],
)
def test_blocks_that_differ_or_share_a_loss_are_all_traced(settings):
    step = hugging_face_step(SMALL | settings, Recipe(length=16))
    assert "model.layers.7.self_attn" in {op.module for op in step.trace(T4).operations}
    assert not step.built(T4).stacks
