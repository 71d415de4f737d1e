"""Published runs of generating, of adapters and of FSDP, each as the command's recipe."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.run import Run
from book.predictor.hardware.catalogue import GPUS
from book.predictor.trace import Trace
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step

LLAMA_7B = {"model_type": "llama"}  # the library's defaults
THIRD = {"vocab_size": 128256, "num_key_value_heads": 8}
WIDE = {"hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80}
WIDE |= {"num_attention_heads": 64, "num_key_value_heads": 8}
LLAMAS: dict[str, dict[str, Any]] = {
    "Llama-2-7B": LLAMA_7B,
    "Llama-2-70B": LLAMA_7B | WIDE,
    "Llama-3.1-8B": LLAMA_7B | THIRD | {"intermediate_size": 14336},
    "Llama-3.1-70B": LLAMA_7B | THIRD | WIDE,
}
EVERY = 7  # of MPT's hundred rows, which are much alike


def recipe_step(settings: dict[str, Any], recipe: Recipe) -> Trace:
    return hugging_face_step(settings, recipe).trace(GPUS["a100-80"])


def llama_runs(folder: Path) -> Iterator[Run]:
    """That release of `transformers` held more while generating, so only its times count."""
    for row in read_rows(folder / "llama.csv"):
        attention = row["attention"].partition("(")[0]
        flags: dict[str, Any] = {"batch": int(row["batch"]), "length": int(row["shape"])}
        flags |= {"dtype": "float16", "attention": attention}
        is_generation = (row["mode"], row["metric"]) == ("generate", "latency")
        if row["metric"] == "time_of_100_steps" and row["adapters"] != "none":
            is_packed, seconds = row["quantization"] != "none", float(row["value"]) / 100
            flags |= {"train": True, "lora": 8, "lora_targets": ("q_proj", "v_proj")}
            kind, flags["quantize"] = ("QLoRA", "nf4") if is_packed else ("llama, LoRA", None)
        elif is_generation and attention == (
            "eager" if flags["batch"] in (2, 8, 32) else "sdpa"
        ):
            kind, seconds = "generating", float(row["value"])
            flags["generate"] = int(row["new_tokens"])
        else:
            continue
        make = partial(recipe_step, LLAMA_7B, recipe := Recipe(**flags))
        yield Run(kind, "llama", recipe.flags(), "a100-80", make, seconds)


def gpt_fast(folder: Path) -> Iterator[Run]:
    """The library's Llama stands in for its own. It makes 200 tokens from a prompt of 5."""
    groups_of_32 = {"quant_method": "gptq", "bits": 4, "group_size": 32}
    for row in read_rows(folder / "gpt_fast.csv"):
        if row["metric"] == "throughput":
            settings, bits = LLAMAS[row["model"]], row["quantization"][0]
            settings = settings | ({"quantization_config": groups_of_32} if bits == "4" else {})
            quantize = "int8" if bits == "8" else None
            recipe = Recipe(
                generate=200, length=5, dtype="bfloat16", quantize=quantize, compile=True
            )
            name, seconds = f"{row['model']} {row['quantization']}", 200 / float(row["value"])
            make = partial(recipe_step, settings, recipe)
            yield Run("generating, compiled", "llama", name, "a100-80", make, seconds)


def mpt(folder: Path) -> Iterator[Run]:
    """GPT-2 stands in for it: the same blocks, a tied head, and no dropout."""
    for row in read_rows(folder / "mpt.csv")[::EVERY]:
        batch, length, passes, devices = (
            int(row[key]) for key in ("batch", "shape", "grad_accum", "n_gpus")
        )
        settings = {"model_type": "gpt2", "activation_function": "gelu", "n_positions": length}
        settings |= dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0.0)
        names = {"n_embd": "d_model", "n_head": "n_heads", "n_layer": "n_layers"}
        settings |= {ours: int(row[theirs]) for ours, theirs in names.items()}
        recipe = Recipe(
            train=True,
            batch=batch,
            length=length,
            autocast="bfloat16",
            checkpointing=row["checkpointing"] == "yes",
            accumulate=passes,
            devices=devices,
            sharding="fsdp",
        )
        make = partial(recipe_step, settings | {"vocab_size": int(row["vocab_size"])}, recipe)
        card, name = row["gpu"][:-2].replace("_", "-"), f"{row['model']} {batch} × {length}"
        seconds = batch * length * passes * devices / float(row["value"])
        yield Run("FSDP on eight GPUs", "mpt", name, card, make, seconds)


def runs(folder: Path) -> Iterator[Run]:
    for source in (llama_runs, gpt_fast, mpt):
        yield from source(folder / "gpu-steps")
