"""Section 8 compares runtimes on equal terms, and its claims follow from the readings."""

import importlib.util
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from platforms import runtimes

# In a process of its own: JAX's threads start once, and must not outlive the test.
JAX_PROGRAM = """
import json, time
import numpy as np, torch
from platforms.runtimes import WIDTH, as_function, jax_on_one_thread, small_mlp

torch.set_grad_enabled(False)
torch.set_num_threads(1)
jax, model, x = jax_on_one_thread(), small_mlp(), torch.randn(4096, WIDTH)
layers = jax.device_put([(m.weight.T.numpy(), m.bias.numpy()) for m in model[::2]])
run, batch = jax.jit(as_function), jax.device_put(x.numpy())
error = float(np.abs(np.asarray(run(layers, batch)) - model(x).numpy()).max())
process, thread = time.process_time(), time.thread_time()
for _ in range(60):
    run(layers, batch).block_until_ready()
share = (time.thread_time() - thread) / (time.process_time() - process)
print(json.dumps([error, share, jax.default_backend()]))
"""


def test_jax_computes_the_same_model_on_the_calling_thread_of_the_cpu():
    if importlib.util.find_spec("jax") is None:
        pytest.skip("needs the package jax")
    snippets = str(Path(runtimes.__file__).parents[1])
    output = subprocess.check_output(
        [sys.executable, "-c", JAX_PROGRAM], env=os.environ | {"PYTHONPATH": snippets}
    )
    error, share_of_the_work, backend = json.loads(output)
    assert error < 1e-5
    assert share_of_the_work > 0.9
    assert backend == "cpu"


def readings(**small):
    """Every runtime takes one second for everything, unless `small` says otherwise."""
    ones = dict.fromkeys(runtimes.NAMES, 1.0)
    data = {"export": 9.0, "loading": 2.0, "difference": 0.0, "flop": 1, "cores": dict(ones)}
    for size, seconds in [("small", ones | small), ("large", ones)]:
        steady = {name: [time] * 3 for name, time in seconds.items()}
        data[size] = {"batch": 1, "first": ones, "steady": steady}
    return data


def test_break_even_charges_onnx_for_export_loading_and_its_first_call():
    values = runtimes.summary(readings(torch_eager=4.0))
    assert values["onnx_first"].number == 3
    assert values["onnx_break_even"].number == (9 + 2 + 1) / (4 - 1)


def test_a_runtime_that_is_not_faster_never_breaks_even():
    assert runtimes.summary(readings())["onnx_break_even"].number is None
    assert not runtimes.claims(readings())["onnx_beats_eager"]


def test_a_second_busy_core_fails_the_claim_of_equal_threads():
    data = readings()
    assert runtimes.claims(data)["one_thread"]
    data["cores"]["jax_jit"] = 1.8
    assert not runtimes.claims(data)["one_thread"]


def test_overhead_is_not_counted_as_a_gap_between_kernels():
    data = readings(jax_eager=3.0)
    assert runtimes.kernel_gap(data) is None
    small = data["small"]["steady"]
    data["large"]["steady"] = {name: [times[0] + 10] * 3 for name, times in small.items()}
    assert runtimes.gap(data, "large") == 13 / 11
    assert runtimes.kernel_gap(data) == 1


@pytest.mark.parametrize(
    "name",
    [
        "platforms.runtimes",
        "platforms.tf_runtimes",
        "deployment.quantise",
        "deployment.micro_runtime",
    ],
)
def test_a_short_program_says_in_one_line_which_package_it_lacks(name, monkeypatch, capsys):
    snippet = importlib.import_module(name)
    monkeypatch.setattr(snippet, "find_spec", lambda package: None)
    snippet.main()
    assert re.fullmatch(r"This needs the packages? .*\.\n", capsys.readouterr().out)


@pytest.fixture
def printed_on_the_page(results_of):
    def printed(name):
        newest = min(results_of(name).available(name), key=lambda outcome: outcome.is_earlier)
        return newest.record.data["output"]

    return printed


def test_three_frameworks_find_the_gradient_worked_by_hand(printed_on_the_page):
    output = printed_on_the_page("platforms/three_gradients")
    assert output.count("[[4.0, 0.0], [8.0, 0.0]]") == 3
    assert "None and None" in output and "the tape again: A non-persistent" in output
    assert re.search(r"_:f32\[\] = sin a.*= cos a.*= mul.*Sin .*Cos Mul", output, re.DOTALL)


def test_the_static_graph_loses_its_dead_node_and_its_constants(printed_on_the_page):
    built, run = (
        dict(re.findall(r"(\w+) += (.*)", part))
        for part in printed_on_the_page("platforms/tf_graph")
        .split("as built:")[1]
        .split("as run:")
    )
    assert len(built) == 7
    assert built.keys() - run.keys() == {"x", "two", "three", "forgotten"}
    assert (built["six"], run["six"]) == ("Mul(two, three)", "Const(6.0)")


def test_the_three_tools_answer_as_the_page_says(printed_on_the_page):
    output = printed_on_the_page("platforms/three_tracers")
    assert re.findall(r"^  \d\..*: +(.*)", output, re.MULTILINE) == [
        *["1", "2.0", "[6.0, -4.0]", "4", "4"],  # tf.function
        *["3", "100.0", "[6.0, -4.0]", "2", "1"],  # torch.compile
        *["1", "2.0", "TracerBoolConversionError", "4", "0"],  # jax.jit
    ]
    assert "StatelessIf" in output
