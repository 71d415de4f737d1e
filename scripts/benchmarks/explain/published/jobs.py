"""Published runs of generating, of adapters and of FSDP, each as the command's recipe."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.run import Run
from book.predictor.hardware.catalogue import GPUS
from book.predictor.passes.fuse import fused
from book.predictor.trace import MODEL, Operation, Trace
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


def recipe_step(settings: dict[str, Any], recipe: Recipe) -> Trace:
    return hugging_face_step(settings, recipe).trace(GPUS["a100-80"])


def with_old_cat(trace: Trace) -> Trace:
    """Older torch joined 16-bit tensors element by element, and worked out each place in
    the result. That is the price of a copy with the result's strides."""

    def strided(op: Operation) -> Operation:
        strides = op.writes[0].strides
        reads = (t._replace(strides=strides) if t.elements else t for t in op.reads)
        return replace(op, reads=tuple(reads))

    operations = [strided(op) if op.name == "cat" else op for op in trace.operations]
    return replace(trace, operations=operations)


def llama_runs(folder: Path) -> Iterator[Run]:
    """For a token, that release of `transformers` launched today's kernels and two more in each
    layer. It held two copies of the cache, so only its times count."""
    for row in read_rows(folder / "llama.csv"):
        attention = (
            "eager" if row["attention"] == "eager" else "sdpa"
        )  # both run flash attention
        flags: dict[str, Any] = {"batch": int(row["batch"]), "length": int(row["shape"])}
        flags |= {"dtype": "float16", "attention": attention}
        if row["metric"] == "time_of_100_steps" and row["adapters"] != "none":
            is_packed, seconds = row["quantization"] != "none", float(row["value"]) / 100
            flags |= {"train": True, "lora": 8, "lora_targets": ("q_proj", "v_proj")}
            kind, flags["quantize"] = ("QLoRA", "nf4") if is_packed else ("llama, LoRA", None)
        elif (row["mode"], row["metric"]) == ("generate", "latency"):
            kind, seconds = "generating", float(row["value"])
            flags["generate"] = int(row["new_tokens"])
        else:
            continue
        make = partial(recipe_step, LLAMA_7B, recipe := Recipe(**flags))
        name = f"{row['attention']} {recipe.flags()}"
        run = Run(kind, "llama", name, "a100-80", make, seconds)
        yield replace(run, after=with_old_cat) if recipe.generate else run


def gpt_fast(folder: Path) -> Iterator[Run]:
    """The library's Llama stands in for its own. It makes 200 tokens from a prompt of 5.
    No other runs multiply by packed weights, so the 70B models are a family of their own."""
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
            family = "llama 70b" if "70B" in name else "llama"
            yield Run("generating, compiled", family, name, "a100-80", make, seconds)


def with_fused_loss(trace: Trace) -> Trace:
    """llm-foundry's cross-entropy is one kernel each way, on the logits in 16 bits."""

    def is_loss(op: Operation) -> bool:
        return op.module == MODEL and op.phase != "update" and bool(op.reads and op.writes)

    operations = [replace(op, compiled=is_loss(op)) for op in trace.operations]
    kernels = fused(replace(trace, operations=operations))
    eager = [replace(op, compiled=False) for op in kernels.operations]
    return replace(kernels, operations=eager)


def mpt(folder: Path) -> Iterator[Run]:
    """GPT-2 stands in for it: the same blocks, a tied head, and no dropout. Its layer norms
    stay in 16 bits too, which autocast would widen, so the whole step is traced in 16 bits."""
    for row in read_rows(folder / "mpt.csv"):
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
            dtype="bfloat16",
            checkpointing=row["checkpointing"] == "yes",
            accumulate=passes,
            devices=devices,
            sharding="fsdp",
        )
        make = partial(recipe_step, settings | {"vocab_size": int(row["vocab_size"])}, recipe)
        card, name = row["gpu"][:-2].replace("_", "-"), f"{row['model']} {batch} × {length}"
        seconds = batch * length * passes * devices / float(row["value"])
        yield Run("FSDP on eight GPUs", "mpt", name, card, make, seconds, after=with_fused_loss)


def runs(folder: Path) -> Iterator[Run]:
    for source in (llama_runs, gpt_fast, mpt):
        yield from source(folder / "gpu-steps")
