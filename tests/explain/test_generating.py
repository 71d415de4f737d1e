"""A whole generation from two traces, against transformers' own `generate`."""

import json

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report

transformers = pytest.importorskip("transformers")

from book.predictor.workloads.hugging_face import Recipe, hugging_face_step  # noqa: E402

SMALL = {
    "hidden_size": 128,
    "intermediate_size": 256,
    "num_hidden_layers": 2,
    "vocab_size": 512,
}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2}
LLAMA = {"model_type": "llama", **SMALL}
T5 = {"model_type": "t5", "num_layers": 2, "d_model": 64, "d_ff": 64, "vocab_size": 512}
T5 |= {"decoder_start_token_id": 0, "num_heads": 2}
WIDE = LLAMA | {"hidden_size": 8192, "intermediate_size": 28672, "num_attention_heads": 64}
WIDE |= {"dtype": "float16"}


def report(settings, card="a100-80", **flags):
    step = hugging_face_step(settings, Recipe(**flags))
    return Report(step, GPUS[card], step.trace(GPUS[card]))


@pytest.mark.parametrize(("settings", "tokens"), [(LLAMA, 1), (LLAMA, 23), (T5, 3)])
def test_the_work_and_the_cache_are_those_of_a_real_generation(settings, tokens):
    config = transformers.AutoConfig.for_model(**settings)
    task = "Seq2SeqLM" if config.is_encoder_decoder else "CausalLM"
    auto = getattr(transformers, f"AutoModelFor{task}")
    model = auto.from_config(config, attn_implementation="eager").eval()
    lengths = {"max_new_tokens": tokens, "min_new_tokens": tokens}
    with FlopCounterMode(display=False) as counter:
        made = model.generate(torch.full((4, 40), 5), return_dict_in_generate=True, **lengths)
    cache = next(value for value in made.values() if isinstance(value, transformers.Cache))
    cache_bytes = sum(t.nbytes for layer in cache for t in layer if torch.is_tensor(t))
    encoded = 4 * 40 * 64 * 4 * config.is_encoder_decoder
    ours = report(settings, generate=tokens, length=40, batch=4, attention="eager")
    assert ours.product_flops == pytest.approx(counter.get_total_flops(), rel=0.003)
    assert ours.generation.cache_bytes == pytest.approx(cache_bytes + encoded, rel=0.005)


def test_a_long_generation_is_no_longer_to_trace():
    short, long = (report(LLAMA, generate=n, length=8) for n in (50, 100_000))
    assert len(long.trace.operations) == len(short.trace.operations)
    assert long.generation.cache_bytes == pytest.approx(100_007 * 2 * 2 * 64 * 4, rel=0.001)


def test_the_first_token_and_the_rate_add_up_to_the_whole():
    found = report(LLAMA, generate=100, length=64, batch=4)
    made = json.loads(found.to_json())["generation"]
    rest = 4 * 99 / made["tokens_per_second"]
    assert made["first_token_seconds"] + rest == pytest.approx(found.seconds, rel=0.01)
    assert made["tokens_per_second_with_graphs"] > 2 * made["tokens_per_second"]
    assert "tokens a second" in str(found).split("\n\n")[0]


def test_one_user_gets_nearly_the_bandwidth_over_the_weights():
    rates = {}
    for quantize, bytes_each in ((None, 2), ("int4", 4.25 / 8)):
        made = report(WIDE, "t4", generate=20, length=8, quantize=quantize).generation
        weights = 2 * 8192 * (2 * 8192 + 2 * 256 + 3 * 28672) * bytes_each
        rates[quantize] = made.tokens_per_second_with_graphs
        assert 0.6 < rates[quantize] * weights / GPUS["t4"].bandwidth < 1.15
    assert rates["int4"] > 2 * rates[None]


def test_the_most_sequences_are_those_whose_cache_fits():
    flags = {"generate": 60_000, "length": 8}
    most = report(WIDE, "t4", **flags).largest_batch
    assert [report(WIDE, "t4", batch=n, **flags).fits for n in (most, most + 1)] == [
        True,
        False,
    ]


def test_a_token_between_the_first_and_the_last_costs_between_theirs():
    """Its cache is as dense as theirs, so no kernel is priced as if it were strided."""
    found = report(WIDE, "t4", generate=100, length=4000, batch=32)
    first = report(WIDE, "t4", generate=2, length=4000, batch=32).by_phase["decode"].seconds
    last = report(WIDE, "t4", generate=2, length=4098, batch=32).by_phase["decode"].seconds
    assert found.by_phase["decode"].seconds / 99 == pytest.approx((first + last) / 2, rel=0.002)
