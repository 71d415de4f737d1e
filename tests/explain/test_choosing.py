"""The table of cards, and the search for a plan that fits."""

import argparse
import json
import shlex
from dataclasses import replace
from itertools import product

import pytest
import torch

from book import explain
from book.errors import BookError
from book.predictor import command
from book.predictor.advice.cards import Interpolated, Job, compare
from book.predictor.hardware.catalogue import GPUS
from book.predictor.render.cards import Cards
from book.predictor.report import Report
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.predictor.workloads.module import ModuleStep
from book.predictor.workloads.script import ScriptStep

pytest.importorskip("transformers")

WIDE = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "dtype": "bfloat16"}
WIDE |= {"num_hidden_layers": 2, "max_position_embeddings": 8192}
HUGE = WIDE | {"hidden_size": 16384, "intermediate_size": 53248, "num_attention_heads": 128}


@pytest.fixture
def run_explain(capsys, tmp_path):
    def run(settings, flags):
        (tmp_path / "config.json").write_text(json.dumps(settings))
        command.add_arguments(parser := argparse.ArgumentParser())
        command.run(parser.parse_args([str(tmp_path), *shlex.split(flags)]))
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in flags else printed

    return run


@pytest.fixture
def traces(monkeypatch):
    made, trace = [], ModuleStep.trace
    monkeypatch.setattr(ModuleStep, "trace", lambda *given: made.append(1) or trace(*given))
    return made


def test_the_table_agrees_with_each_cards_report_and_traces_little(run_explain, traces):
    rows = run_explain(WIDE, "--train --machine t4,l4,rtx4090,a100-80,h200 --json")
    for_all = len(traces)
    for name in ("t4", "h200"):
        traces.clear()
        alone = run_explain(WIDE, f"--train --machine {name} --json")
        row = next(row for row in rows if row["machine"]["name"] == name)
        for key in ("verdict", "largest_batch", "peak_bytes", "seconds"):
            assert row[key] == alone[key]
        assert for_all <= 3 * len(traces)
        full = run_explain(WIDE, f"--train --machine {name} --batch {row['batch']} --json")
        assert row["examples_per_second"] == pytest.approx(
            row["batch"] / full["seconds"], rel=0.01
        )


def test_hours_and_cost_are_for_every_device_and_only_at_the_readers_prices(run_explain):
    flags = "--train --batch 2 --accumulate 3 --devices 4 --machine 'Tesla T4,l4,h100'"
    flags += " --examples 240000 --price H100=3.00"
    _, unpriced, row = run_explain(WIDE, f"{flags} --json")
    assert row["examples_per_second"] == pytest.approx(24 / row["seconds"])
    assert (
        row["hours"][0] <= 10_000 * row["seconds"] / 3600 * 1.0001 <= row["hours"][1] * 1.0002
    )
    assert row["cost"] == pytest.approx([4 * 3 * hours for hours in row["hours"]])
    assert unpriced["cost"] is None
    assert run_explain(WIDE, flags).split()[:2] == ["Card", "Fits"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--examples 9 --price h100=3,50", "as h100=3.00"),
        ("--examples 9 --price h100=nan", "as h100=3.00"),
        ("--examples 9 --price l4=1", "--machine does not name"),
        ("--price h100=3", "add --examples"),
        ("--examples 0", "1 or more"),
    ],
)
def test_mistakes_get_a_message(run_explain, flags, message):
    with pytest.raises(BookError, match=message):
        run_explain(WIDE, f"--machine t4,h100 {flags}")


def test_the_plan_is_the_fastest_of_all_that_fit():
    whole = hugging_face_step(WIDE, Recipe(train=True, batch=6, length=4096))

    def report(step, card=GPUS["rtx3060"]):
        return Report(step, card, step.trace(card))

    reports = [
        report(whole.changed(checkpointing=saving).split(parts))
        for saving, parts in product((False, True), (1, 2, 3, 6))
    ]
    fitting = [each.seconds for each in reports if each.fits]
    plan = reports[0].plans[0]
    assert 1 < len(fitting) < 8 and not plan.change
    assert plan.seconds == pytest.approx(min(fitting))


def test_what_changes_the_learning_stands_apart_and_its_flags_work(run_explain):
    found = run_explain(HUGE, "--train --batch 4 --machine rtx3060 --json")
    assert [plan["change"] for plan in found["plans"]] == ["qlora"]
    (flags,) = found["plans"][0]["instructions"]
    pasted = run_explain(HUGE, f"{flags} --machine rtx3060 --json")
    assert pasted["fits"] and pasted["peak_bytes"] == found["plans"][0]["peak_bytes"]


def test_a_module_gets_code():
    with torch.device("meta"):
        blocks = [
            torch.nn.Sequential(torch.nn.Linear(4096, 4096), torch.nn.GELU()) for _ in "abcd"
        ]
        model, x = torch.nn.Sequential(*blocks), torch.empty(64, 4096, 4096)
    report = explain(model, x, torch.mean, torch.optim.AdamW, machine="t4")
    (plan,) = report.plans
    assert not report.fits and plan.peak_bytes < report.machine.room_bytes
    assert all(line in str(report) for line in plan.instructions)
    assert "torch.float16" in plan.instructions[0] and "batch.chunk(" in plan.instructions[-1]


@pytest.mark.parametrize(
    ("norm", "loss", "change"),
    [
        (torch.nn.InstanceNorm1d(64), torch.mean, ""),
        (torch.nn.BatchNorm1d(64).eval(), torch.mean, ""),
        (torch.nn.BatchNorm1d(64), torch.mean, "parts"),
        (torch.nn.Identity(), lambda y: (y[:, 0] @ y[:, 1].T).mean(), "parts"),
    ],
)
def test_a_plan_keeps_the_optimizer_and_says_when_parts_change_the_result(norm, loss, change):
    model = torch.nn.Sequential(torch.nn.Linear(8, 2**18), norm, torch.nn.GELU())
    report = explain(model, torch.ones(512, 64, 8), loss, torch.optim.SGD, machine="t4")
    (plan,) = report.plans
    assert plan.change == change and "batch.chunk(" in plan.instructions[-1]
    assert "torch.optim.SGD(" in plan.instructions[1]
    assert ("only the rounding" in str(report)) == (not change)


def test_a_model_with_no_layers_to_adapt_gets_its_other_plans(run_explain):
    resnet = {"model_type": "resnet", "depths": [1, 1], "hidden_sizes": [256, 512]}
    found = run_explain(resnet, "--train --batch 2048 --machine t4 --json")
    assert [plan["change"] for plan in found["plans"]] == ["parts"]


def test_experts_that_nf4_passes_over_are_named_and_int4_is_offered(run_explain):
    experts = {"model_type": "mixtral", "dtype": "bfloat16", "num_hidden_layers": 6}
    found = run_explain(experts, "--quantize nf4 --machine t4 --json")
    assert found["verdict"] == "no" and "unquantized" in found["assumed"]
    assert found["plans"][0]["instructions"][0].endswith("--quantize int4")


def test_an_image_may_be_larger_than_the_configurations(run_explain):
    vit = {"model_type": "vit", "num_hidden_layers": 1}
    small, large = (
        run_explain(vit, f"--image-size {n} --machine t4 --json") for n in (224, 448)
    )
    assert 4 < large["product_flops"] / small["product_flops"] < 5


def test_the_table_follows_each_cards_way_of_running_experts():
    experts = {"model_type": "mixtral", "dtype": "bfloat16", "num_hidden_layers": 1}
    experts |= {"vocab_size": 512}
    step = hugging_face_step(experts, Recipe(generate=2, length=8))
    shared = Interpolated(step)
    for card, is_grouped in (("a100-80", False), ("l4", True)):
        decode = [op for op in shared.trace(GPUS[card]).operations if op.phase == "decode"]
        assert any(op.name == "grouped_mm" for op in decode) == is_grouped
    many = shared.trace(GPUS["a100-80"], 64)
    assert many.peak_bytes == step.trace(GPUS["a100-80"], 64).peak_bytes
    packed = step.changed(quantize="int4").trace(GPUS["a100-80"]).operations
    assert any(op.name == "grouped_mm" and op.phase == "decode" for op in packed)


@pytest.mark.parametrize(("kind", "quantize"), [("qwen3_moe", "int4"), ("llama", "nf4")])
def test_the_table_follows_kernels_that_change_with_the_batch(kind, quantize):
    model = {"model_type": kind, "dtype": "bfloat16", "num_hidden_layers": 1, "vocab_size": 512}
    step = hugging_face_step(model, Recipe(generate=8, length=2, quantize=quantize))
    (row,) = compare(step, [card := GPUS["a100-80"]], Job(examples=200))
    traced = Report(step, card, step.trace(card, row.batch))
    assert row.examples_per_second == pytest.approx(row.batch / traced.seconds, rel=0.005)


def test_a_scripts_table_is_for_its_own_batch(monkeypatch):
    step = explain(torch.nn.Linear(8, 8), torch.ones(8, 8), torch.sum, machine="t4").trace
    seen = replace(step, assumed=step.assumed | {"examples": "8"})
    monkeypatch.setattr(ScriptStep, "traced", lambda *_: seen)
    job = Job(examples=4)
    rows = compare(ScriptStep(("train.py",), 1), [GPUS["t4"], GPUS["h100"]], job)
    assert [row.batch for row in rows] == [8, 8] and all(row.hours for row in rows)
    text = Cards(rows, job).in_language("en")
    assert "the script's own batch: 8 examples" in text and "largest" not in text


@pytest.mark.parametrize("kind", ["mixtral", "qwen3_moe"])
def test_the_library_is_asked_again_what_a_trace_would_choose(kind):
    model = {"model_type": kind, "dtype": "bfloat16", "num_hidden_layers": 1, "vocab_size": 512}
    step = hugging_face_step(model, Recipe(length=1))
    for card in ("t4", "l4"):  # in float16, and in bfloat16
        step.trace(GPUS[card])
    seen = set()
    for card, batch in product(["t4", "l4", "a100-80", "b200"], [1, 4, 32]):
        (answer,) = step.kernels(GPUS[card], batch)
        trace = replace(step, kept={}).trace(GPUS[card], batch)
        assert any("grouped_mm" in op.name for op in trace.operations) == (
            answer == "grouped_mm"
        )
        seen.add(answer)
    assert seen == {"batched_mm", "grouped_mm"}


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        ("qwen3_moe", {"generate": 8}),
        ("qwen3_moe", {"generate": 8, "quantize": "int4"}),
        ("qwen3_moe", {"train": True}),
        ("llama", {"generate": 8, "quantize": "nf4"}),
        ("llama", {}),
    ],
)
def test_a_batch_that_was_not_traced_costs_what_its_trace_would(kind, flags):
    model = {"model_type": kind, "dtype": "bfloat16", "num_hidden_layers": 1, "vocab_size": 512}
    step = hugging_face_step(model, Recipe(length=2, **flags))
    shared = Interpolated(step, with_costs=True)
    for batch, name in product([1, 2, 400, 5, 12, 50, 200], ["l4", "a100-80"]):
        card = GPUS[name]
        drawn, traced = (Report(step, card, w.trace(card, batch)) for w in (shared, step))
        assert drawn.seconds == pytest.approx(traced.seconds, rel=0.005)
        assert drawn.bytes == pytest.approx(traced.bytes, rel=0.005)
        assert drawn.peak_bytes == pytest.approx(traced.peak_bytes, rel=0.005)


@pytest.mark.parametrize("kind", ["llama", "qwen3_moe"])
def test_a_table_of_all_cards_takes_few_traces(kind, traces):
    model = {"model_type": kind, "dtype": "bfloat16", "num_hidden_layers": 2, "vocab_size": 512}
    step = hugging_face_step(model, Recipe(generate=2))
    rows = compare(step, list(GPUS.values()), Job())
    assert 3 <= len(traces) <= 12
    for row in rows[::6]:
        card = row.report.machine
        alone = Report(step, card, step.trace(card)).largest_batch
        assert row.batch == pytest.approx(alone, rel=0.02)


def test_no_line_is_drawn_through_the_smallest_batches():
    model = {"model_type": "gpt2", "vocab_size": 256, "n_embd": 384, "n_layer": 2, "n_head": 6}
    step, card = hugging_face_step(model, Recipe(train=True, length=1024)), GPUS["l4"]
    shared = Interpolated(step)
    for batch in (1, 2, 3, 200):
        assert shared.trace(card, batch).live_bytes == step.trace(card, batch).live_bytes
