"""Section 6: its worked numbers, and its teaching code against torch."""

import contextlib
import itertools
import json
import multiprocessing
import runpy

import pytest
import torch
from torch.utils.data import TensorDataset

from helpers.device import Skip
from shared import copies
from shared.copies import pipelined_time
from tensors import (
    all_reduce,
    int8,
    loader,
    mixed_devices,
    pinned_copy,
    ring_cost,
    sharding,
    stream_overlap,
    transfer_paths,
)
from tensors.prefetch import predicted_period

CPU = torch.device("cpu")


def test_strides_by_hand_find_every_element():
    listing = runpy.run_module("tensors.strides")
    storage = torch.arange(120)
    block = storage.view(2, 3, 4, 5)
    assert listing["row_major_strides"](block.shape) == block.stride()
    for x in (block.permute(3, 0, 2, 1), block[1, 1:, ::2], block[:, :1].expand(2, 7, 4, 5)):
        for index in itertools.product(*map(range, x.shape)):
            assert storage[listing["position"](x, index)] == x[index]


def test_which_results_are_copies():
    listing = runpy.run_module("tensors.views")
    storage = listing["a"].untyped_storage()
    copies = {n for n, x in listing["results"].items() if x.untyped_storage() is not storage}
    assert copies == {"a[[1, 2]]", "a.T.reshape(24)", "a.T.contiguous()", "a + 0"}


def test_tiled_product_with_ragged_tiles():
    a, b = torch.randint(9, (7, 5)), torch.randint(9, (5, 11))
    assert torch.equal(runpy.run_module("tensors.im2col")["tiled_product"](a, b, 4), a @ b)


@pytest.mark.parametrize(("spread", "centre"), [(1, 0), (1e-3, 0), (1, 9), (1, -9), (0, 3)])
def test_int8_keeps_its_bound_and_matches_torch(spread, centre):
    x = centre + spread * torch.randn(5000, generator=torch.Generator().manual_seed(1))
    q, scale, zero_point = int8.quantise(x)
    restored = int8.dequantise(q, scale, zero_point)
    assert -128 <= zero_point <= 127
    assert (restored - x).abs().max() <= 1.001 * scale / 2
    reference = torch.fake_quantize_per_tensor_affine(x, scale, zero_point, -128, 127)
    # torch multiplies by 1 / scale, so a value on a boundary may round the other way.
    assert torch.isclose(restored, reference).float().mean() > 0.999


@pytest.mark.parametrize("values", [[0.0, 0.0], [0.0, -0.3, 0.77]])
def test_int8_stores_zero_exactly(values):
    assert int8.dequantise(*int8.quantise(torch.tensor(values)))[0] == 0


def test_fit_recovers_a_path_whose_middle_is_bent_by_a_cache():
    sizes = copies.COPY_BYTES
    seconds = [2e-6 + size / (50e9 if 1e3 < size < 1e7 else 10e9) for size in sizes]
    assert copies.fit_path(sizes, seconds) == pytest.approx((2e-6, 10e9), rel=1e-2)


@pytest.mark.parametrize(("copy", "compute"), [(1, 3), (3, 1), (2, 2)])
def test_overlap_formula_matches_a_simulation(copy, compute):
    finished = 0
    for piece in range(1, 9):
        finished = max(finished, piece * copy) + compute
    assert pipelined_time(8, copy, compute) == finished


def test_answers_to_the_problems():
    y = torch.arange(8 * 3072).view(8, 3, 32, 32).permute(0, 2, 3, 1)
    assert (y.stride(), y[1, 2, 3, 1]) == ((3072, 32, 1, 1024), 4163)
    assert y.reshape(8, 1024, 3).data_ptr() == y.data_ptr() != y.reshape(8, 3072).data_ptr()
    q, scale, zero_point = int8.quantise(torch.tensor([-1, 0.333, 4.1]))
    assert (q[1], scale, zero_point) == (-61, pytest.approx(0.02), -78)
    apart, joined = (transfer_paths.transfer_seconds(n, 32e9, 10e-6) for n in (4e3, 4e6))
    assert (1000 * apart, joined) == pytest.approx((10.125e-3, 135e-6))
    assert (pipelined_time(8, 1, 3), pipelined_time(8, 0.5, 3)) == (25, 24.5)
    assert [predicted_period(320, 64, w) for w in (0, 4, 5, 8)] == [384, 80, 64, 64]
    assert round(0.4 / (0.05 + ring_cost.ring_seconds(2e9, 8, 300e9)), 1) == 6.5
    assert ring_cost.ring_seconds(1, 64, 1) / ring_cost.ring_seconds(1, 8, 1) == 1.125


def test_spawned_workers_deliver_every_example_once():
    dataset = TensorDataset(torch.zeros(50, 2), torch.arange(50))
    spawned = loader.make_loader(dataset, 16, workers=1)
    spawned.multiprocessing_context = multiprocessing.get_context("spawn")
    for batches in (spawned, loader.sliced(dataset, 16)):
        assert sorted(torch.cat([labels for _, labels in batches]).tolist()) == list(range(50))


def test_two_processes_arrive_at_the_gradient_of_the_whole_batch():
    try:
        data = all_reduce.measure(CPU)
    except Skip as reason:
        pytest.skip(str(reason))
    assert all_reduce.claims(data) == {"equals_whole_batch": True, "replicas_identical": True}


def test_sharding_sends_one_all_reduce_or_half_as_much_again():
    all_reduced = ring_cost.ring_seconds(2 * 13e9, 8, bandwidth=1)
    found = [sharding.held_and_sent(scheme, 13e9, 8) for scheme in sharding.SCHEMES]
    assert found == [(208e9, all_reduced), (71.5e9, all_reduced), (26e9, 1.5 * all_reduced)]


class LoggedStream:
    """Stands in for a CUDA stream, and notes what it is asked to do."""

    def __init__(self, log):
        self.log = log

    def wait_stream(self, other):
        self.log.append("wait for earlier work")

    def record_event(self):
        self.log.append("record")

    def wait_event(self, event):
        self.log.append("wait")


def test_each_computation_waits_for_its_copy(monkeypatch):
    log = []
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: LoggedStream(log))
    monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)

    def compute(piece):
        log.append("compute")
        return 2 * piece

    host, landing = torch.rand(2, 3), torch.zeros(2, 3)
    results = stream_overlap.copy_and_compute(host, landing, compute, LoggedStream(log))
    assert torch.equal(torch.stack(results), 2 * host)
    assert log == ["wait for earlier work", *2 * ["record", "wait", "compute"]]


@pytest.mark.parametrize("experiment", [pinned_copy, stream_overlap, mixed_devices])
def test_gpu_experiments_give_a_real_records_fields_on_stand_ins(
    experiment, monkeypatch, results_of
):
    monkeypatch.setattr(torch.Tensor, "pin_memory", torch.Tensor.clone)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: LoggedStream([]))
    monkeypatch.setattr(torch.cuda, "Stream", lambda device: LoggedStream([]))
    monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)
    for module in (copies, pinned_copy):
        monkeypatch.setattr(module, "COPY_BYTES", [16, 2**22])
    monkeypatch.setattr(stream_overlap, "ROWS", 8)
    monkeypatch.setattr(stream_overlap, "WIDTH", 8)
    data = json.loads(json.dumps(experiment.measure(CPU), allow_nan=False))
    name = experiment.__name__.replace(".", "/")
    values = experiment.summary(data)
    for on_a_gpu in results_of(name).available(name):
        assert values.keys() == on_a_gpu.values.keys()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_mixed_devices_on_a_real_gpu():
    assert all(mixed_devices.claims(mixed_devices.measure(torch.device("cuda"))).values())
