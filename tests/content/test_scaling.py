"""Pages 4 to 7 of "Your own model": their teaching code against torch, and their arithmetic."""

import os
from dataclasses import replace

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from helpers.device import Skip
from scaling import (
    cached_generation,
    ddp_or_fsdp,
    decode,
    distilgpt2,
    serving,
    three_faults,
    triton_gelu,
    utilisation,
)
from shared import kv_cache
from shared.bias_gelu import bias_gelu
from shared.gpt import GPT, Config, next_token_loss
from shared.instrument import Log
from tensors import sharding

TINY = Config(vocabulary=50, context=64, width=32, layers=2, heads=4)
CPU = torch.device("cpu")


def test_the_flop_behind_the_utilisation_are_those_that_torch_counts():
    model, tokens = GPT(replace(TINY, width=128, fused=False)), torch.randint(50, (3, 64))
    with FlopCounterMode(display=False) as counter:
        next_token_loss(model(tokens), tokens).backward()
    counted = counter.get_total_flops()  # the formula also charges for biases and norms
    assert counted <= utilisation.model_flop(model, 3, 64) < 1.01 * counted


@pytest.mark.parametrize("scale", [0.01, 10])
@pytest.mark.parametrize("clip", [three_faults.clip, three_faults.mended_clip])
def test_both_ways_of_clipping_agree_with_torch(clip, scale):
    gradients = [scale * torch.randn(shape) for shape in [(3, 4), (5,)]]
    weights = [torch.zeros_like(gradient) for gradient in gradients]
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.clone()
    torch.nn.utils.clip_grad_norm_(weights, 1)
    clip(gradients)
    torch.testing.assert_close(gradients, [weight.grad for weight in weights])


def test_the_mended_loader_gives_the_same_batch():
    slow = next(three_faults.batches())
    torch.manual_seed(0)
    assert torch.equal(next(three_faults.mended_batches()), slow)


@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize(("batch", "length", "count"), [(1, 1, 5), (3, 7, 9), (2, 63, 1)])
def test_the_cache_changes_no_logit_and_leaves_the_model_as_it_was(fused, batch, length, count):
    model, prompt = GPT(replace(TINY, fused=fused)), torch.randint(50, (batch, length))
    cached = kv_cache.generate(model, prompt, count)
    torch.testing.assert_close(cached, cached_generation.generate_afresh(model, prompt, count))


def test_the_cache_refuses_what_it_would_get_wrong():
    model, tokens = GPT(TINY), torch.randint(50, (1, 4))
    with kv_cache.caching(model, kv_cache.empty_caches(model, 1, 4)):
        kv_cache.last_logits(model, tokens[:, :2])
        with pytest.raises(ValueError, match="one token at a time"):
            kv_cache.last_logits(model, tokens[:, 2:], 2)
    with kv_cache.caching(model, kv_cache.empty_caches(model, 1, 4)):
        kv_cache.last_logits(model, tokens)
        with pytest.raises(ValueError, match="room"):
            kv_cache.last_logits(model, tokens[:, :1], 4)


def test_the_hollow_network_makes_the_same_calls():
    def calls(config):
        run = decode.passes(GPT(config), 1, 1)
        with torch.profiler.profile() as profiler:
            run()
        return [event.name for event in profiler.events() if event.cpu_parent is None]

    assert (
        calls(replace(decode.CONFIG, vocabulary=500, width=128, heads=2))
        == calls(decode.HOLLOW)
        != []
    )


def test_the_formula_gives_the_bytes_of_a_real_cache_of_7b_shape():
    with torch.device("meta"):
        model = GPT(Config(32000, 2048, 4096, 32, 32)).bfloat16()
    caches = kv_cache.empty_caches(model, 3, 2048)
    assert sum(c.keys.nbytes + c.values.nbytes for c in caches) == serving.cache_bytes(6144, 32)


def test_what_the_page_reads_from_the_table_of_serving():
    def seconds(*case):
        return serving.decode_step(*case)[1]

    assert serving.eager_seconds(seconds(1, 32, 4.5)) == serving.eager_seconds(
        seconds(1, 32, 16)
    )
    assert seconds(1, 32, 16) > 2.9 * seconds(1, 32, 4.5)
    assert seconds(32, 8, 16) < seconds(32, 32, 4.5)


def test_a_layer_of_llama_makes_about_the_launches_that_the_table_assumes():
    transformers = pytest.importorskip("transformers")

    def working_operations(layers):
        config = transformers.LlamaConfig(
            hidden_size=64,
            intermediate_size=64,
            num_attention_heads=4,
            vocab_size=9,
            num_hidden_layers=layers,
        )
        model, token = transformers.LlamaModel(config).bfloat16(), torch.zeros(1, 1).long()
        cache = model(token).past_key_values
        with torch.no_grad(), Log() as log:
            model(token, past_key_values=cache)
        return sum(operation.moved > 0 for operation in log.operations)

    each = working_operations(2) - working_operations(1)
    assert each * serving.LAYERS == pytest.approx(serving.LAUNCHES, rel=0.15)


def test_the_two_pages_on_sharding_agree():
    held, sent = sharding.held_and_sent("everything", 7e9, 8)
    assert ddp_or_fsdp.state_bytes(8) == held
    assert ddp_or_fsdp.traffic_seconds(1) == sent
    assert ddp_or_fsdp.tokens_to_hide(50e9) == pytest.approx(400e12 / 50e9 * 7 / 8)


@pytest.mark.parametrize(("bits", "levels"), [(8, 127), (4, 7)])
def test_rounding_uses_the_levels_that_the_bits_allow(bits, levels):
    weight = torch.cat([torch.randn(7, 64), torch.zeros(1, 64)])
    result = distilgpt2.rounded(weight, bits)
    assert not result[7].any()
    groups, after = weight[:7].view(-1, 32), result[:7].view(-1, 32)
    step = groups.abs().amax(1, keepdim=True) / levels
    torch.testing.assert_close(after / step, (after / step).round(), atol=1e-3, rtol=0)
    assert 0.45 < ((after - groups).abs() / step).max() < 0.501


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("BOOK_DATA", str(tmp_path))
    return tmp_path / "distilgpt2"


def test_without_the_weights_it_says_how_to_get_them(no_weights, capsys):
    with pytest.raises(Skip, match="hf download distilbert/distilgpt2"):
        distilgpt2.measure(CPU)
    distilgpt2.main()
    assert capsys.readouterr().out.startswith("This needs")


def test_the_weights_are_found_in_the_data_folder_once_both_files_are_there(no_weights):
    no_weights.mkdir()
    for name in distilgpt2.FILES:
        assert distilgpt2.find_files() == []
        (no_weights / name).touch()
    assert distilgpt2.find_files() == [str(no_weights / name) for name in distilgpt2.FILES]


@pytest.fixture
def kernel():
    if os.environ.get("TRITON_INTERPRET") != "1":
        pytest.skip("needs triton and TRITON_INTERPRET=1, which .ci/run provides")
    return triton_gelu.fused_bias_gelu()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize("shape", [(1, 1), (2, 1024), (7, 3000), (2, 3, 5)])
def test_the_triton_kernel_gives_torchs_values(kernel, shape, dtype):
    x, bias = (3 * torch.randn(shape)).to(dtype), torch.randn(shape[-1]).to(dtype)
    expected = bias_gelu(x.float(), bias.float()).to(dtype)
    torch.testing.assert_close(kernel(x, bias), expected)


def test_the_triton_kernel_takes_a_view_and_refuses_a_wrong_bias(kernel):
    x, bias = torch.randn(40, 30).t(), torch.randn(80)[::2]
    torch.testing.assert_close(kernel(x, bias), bias_gelu(x, bias))
    with pytest.raises(ValueError, match="one bias for each column"):
        kernel(x, bias[:30])
