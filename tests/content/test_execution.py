"""Section 4 and lab 2: the worked numbers, and the graph passes against torch."""

import math
import operator

import pytest
import torch
from torch import fx
from torch.profiler import ProfilerActivity, profile

from execution import (
    async_timer,
    call_cost,
    compile_benefit,
    compile_time,
    cuda_graphs,
    fusion_speedup,
    fusion_traffic,
    rates_by_size,
)
from execution.dead_code import remove_dead_code
from execution.graph_nodes import read_nodes
from execution.roofline import product_workload, roofline_seconds
from helpers.device import Skip
from shared import compiling, repayment
from shared.fx_graphs import (
    Block,
    capture_block,
    fusion_groups,
    live_block,
    operations_of,
)

CPU = torch.device("cpu")


def group_names(graph):
    return [[node.name for node in group] for group in fusion_groups(graph)]


@pytest.mark.parametrize("compiled", [1.0, 2.0])
def test_no_saving_never_breaks_even(compiled):
    assert repayment.break_even(30, 1.0, compiled) == math.inf


def test_benefit_is_one_when_every_compilation_is_repaid():
    assert repayment.break_even(30, 0.5, 0.25) == 120
    assert compile_benefit.benefit(3 * 120, 2, 30, 0.5, 0.25) == 1


def test_roofline_takes_the_slower_resource():
    weights, peak, bandwidth = 4096**2, 19.5e12, 2039e9
    microseconds = [
        1e6 * roofline_seconds(2 * weights * batch, 4 * weights, peak, bandwidth)
        for batch in (1, 19, 20)
    ]
    assert microseconds == pytest.approx([32.9, 32.9, 34.4], abs=0.05)


def test_square_product_has_intensity_n_over_six():
    x = torch.rand(12, 12)
    call, flop, moved = product_workload(x, x)
    assert flop / moved == 2
    torch.testing.assert_close(call(), x @ x)


def test_removing_dead_code_keeps_the_result():
    block, x = Block(8), torch.randn(3, 8)
    module = fx.symbolic_trace(block)
    assert remove_dead_code(module) == ["mean", "abs_1"]
    assert not module.graph.eliminate_dead_code()
    torch.testing.assert_close(module(x), block(x))


def test_nodes_are_read_with_their_shapes():
    rows = {row[0]: row[1:] for row in read_nodes(capture_block(), torch.zeros(5, 256))}
    assert rows["mul"] == ["call_function", "first, gain", "(5, 256)"]
    assert rows["gain"] == ["get_attr", "", "(256,)"]


def test_linear_layers_end_fusion_groups():
    graph = live_block().graph
    assert len(operations_of(graph)) == 7
    assert group_names(graph) == [
        ["first"],
        ["mul", "sub", "relu"],
        ["second"],
        ["tanh", "add"],
    ]


def test_unconnected_operations_are_not_grouped():
    graph = fx.symbolic_trace(lambda x, y: (x * 2, y + 1)).graph
    assert group_names(graph) == [["mul"], ["add"]]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize(
    ("chain", "k"), [(fusion_traffic.add_relu, 2), (compiling.eight_operations, 8)]
)
def test_chain_traffic_is_2knb_then_2nb(chain, k, dtype):
    nb = 100 * dtype.itemsize
    counted = fusion_traffic.traffic(chain, torch.zeros(100, dtype=dtype))
    assert counted == {"eager": (k, 2 * k * nb), "fused": (1, 2 * nb)}


def test_an_intermediate_that_is_returned_must_be_written():
    counted = fusion_traffic.traffic(lambda x: (y := x * 2, operator.add(y, 1)), torch.zeros(1))
    assert counted["fused"] == (1, 12)


def test_kernels_are_counted_by_call_and_not_by_definition():
    source = """
cpp_fused_mul_0 = async_compile.cpp_pybinding(['float*'], '')
def triton_poi_fused_add_1(in_ptr0): ...
def call(args):
    extern_kernels.addmm(a, b, c, out=buf0)
    buf1 = extern_kernels.convolution(a, b)
    cpp_fused_mul_0(buf0)
    triton_poi_fused_add_1.run(buf0, 8, stream=stream0)
"""
    assert compiling.count_kernels(source) == {"generated": 2, "library": 2}


def test_an_eager_run_is_never_timed_as_compiled(monkeypatch):
    monkeypatch.setattr(compiling, "require_compiler", lambda device: None)
    monkeypatch.setattr(torch, "compile", lambda program, **options: program)
    with pytest.raises(Skip, match="switched off"):
        compiling.compile_checked(fusion_traffic.add_relu, torch.ones(4))


def test_a_compilation_that_saves_nothing_is_shown_as_never_repaid():
    data = {"device": "cpu", "cold": 20.0, "warm": 2.0, "eager": [0.1], "compiled": [0.2]}
    assert str(compile_time.summary(data)["break_even"]) == "∞"
    assert compile_time.claims(data)["pays_off"] is False


def test_the_timer_waits_before_it_starts_and_before_its_second_reading(monkeypatch):
    now, queued = [0.0], [100.0]

    def work():
        now[0] += 1
        queued.append(50)

    def wait():
        now[0] += sum(queued)
        queued.clear()

    monkeypatch.setattr(async_timer.time, "perf_counter", lambda: now[0])
    assert async_timer.two_readings(work, wait) == (1, 51)


@pytest.mark.parametrize("lang", ["vi", "en"])
def test_gpu_experiments_put_their_figures_in_a_table(lang):
    quick, slow = [[1e-6], [2e-6]], [[4e-6], [8e-3]]
    timer = async_timer.show({"sides": [8, 16], "returned": quick, "finished": slow}, lang)
    assert [cell.number for cell in timer.parts[1].rows[0]] == pytest.approx([2, 8, 4000])
    replay = cuda_graphs.show({"lengths": [8, 16], "eager": slow, "replay": quick}, lang)
    assert [row[-1].number for row in replay.parts[1].rows] == pytest.approx([4, 4000])


def test_lab_answer_on_affordable_recompilations():
    run, resnet = 90 * 1_280_000, repayment.resnet_seconds()
    last, one_more = (compile_benefit.benefit(run, n, *resnet) for n in (861, 862))
    assert last > 1 > one_more


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_cuda_graph_runs_only_when_replayed():
    x = torch.zeros(4, device="cuda")
    graph = cuda_graphs.record_launches(x)
    assert x.tolist() == [0] * 4
    graph.replay()
    assert x.tolist() == [cuda_graphs.LAUNCHES] * 4


def operations_run_by(work):
    with profile(activities=[ProfilerActivity.CPU]) as profiler:
        work()
    return [event.name.removeprefix("aten::") for event in profiler.events()]


def test_each_way_to_add_does_the_extra_job_that_the_page_names():
    ways = call_cost.ways_to_add(CPU)
    assert operations_run_by(ways["no_kernel"]) == []
    assert operations_run_by(ways["bare"]) == ["add_"]
    assert "_to_copy" in operations_run_by(ways["number"])
    assert ways["bare"]() is ways["bare"]()
    assert ways["allocating"]().grad_fn is None
    assert (
        ways["recorded"]().grad_fn.name() == ways["module"]().grad_fn.name() == "AddBackward0"
    )


def test_a_small_tensor_is_recorded_with_the_calls_that_it_really_took(monkeypatch):
    monkeypatch.setattr(call_cost, "ELEMENTS", 2**6)
    monkeypatch.setattr(call_cost, "ways_to_add", lambda device: {})
    data = call_cost.measure(CPU)
    assert data["calls"] == [1, 4, 16, 64] and len(data["seconds"]) == 4


def test_the_buffered_chain_runs_the_same_kernels_to_the_same_result():
    x, a, b = 9 * torch.randn(3, 100)
    assert torch.equal(fusion_speedup.eight_in_buffers(x, a, b), compiling.eight_operations(x))
    run = operations_run_by(lambda: fusion_speedup.eight_in_buffers(x, a, b))
    assert sum(name in ("mul", "add", "sub", "abs", "clamp_min") for name in run) == 8


def test_bandwidth_counts_a_copied_byte_twice():
    copy, moved = rates_by_size.copy_job(1024, CPU)
    assert moved == 2 * copy().nbytes == 2048
