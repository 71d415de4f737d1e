"""The GPU's experiment, small and on the CPU, with a stand-in for CUDA's allocator."""

import json

import torch

from explain import gpu_check


def once(rivals, device, samples=1):
    for work in rivals.values():
        work()
    return {name: [1e-3] for name in rivals}


def test_the_experiment_records_only_measurements_and_draws_predictions(monkeypatch):
    for name, answer in [
        ("reset_peak_memory_stats", None),
        ("max_memory_allocated", 3 * 10**9),
        ("memory_allocated", 10**9),
        ("get_device_name", "A new GPU"),
        ("get_device_capability", (8, 9)),
    ]:
        monkeypatch.setattr(torch.cuda, name, lambda _, answer=answer: answer)
    monkeypatch.setattr(gpu_check, "has_native_bf16", lambda _: True)
    monkeypatch.setattr(gpu_check, "require_compiler", lambda _: None)
    monkeypatch.setattr(gpu_check, "time_rivals", once)
    monkeypatch.setattr(gpu_check.gc, "collect", lambda *_: 0)
    monkeypatch.setattr(gpu_check, "MEASURED_WIDTH", 64)
    monkeypatch.setattr(gpu_check, "MEASURED_BATCH", 1)
    precision = torch.backends.cudnn.conv.fp32_precision
    with monkeypatch.context() as patch:
        patch.setattr(torch, "compile", lambda model: model)  # Inductor would take minutes
        data = json.loads(json.dumps(gpu_check.measure(torch.device("cpu"))))
    assert gpu_check.prediction.cache_info().currsize == 0
    assert len(data["steps"]) == 4 * len(gpu_check.NETWORKS) + 2 and len(data["constants"]) == 5
    compiled = gpu_check.prediction("compiled_decoder", "fp16", (64, 1), "t4")
    assert any(op.cost.kind == "fused" for op in compiled.trace.operations)
    assert gpu_check.claims(data) == {"memory_within_a_quarter": False}
    for step in data["steps"]:  # as if the allocator had agreed
        step["peak"] = step["left"] + 2e9 * (1 + gpu_check.errors(data, step)[1])
    assert gpu_check.claims(data) == {"memory_within_a_quarter": True}
    assert gpu_check.summary(data)["bf16_memory_error"].number < 1e-3
    assert "AdamW" in gpu_check.show(data, "vi").caption
    assert torch.backends.cudnn.conv.fp32_precision == precision
    assert torch.backends.cudnn.allow_tf32  # the older setting can still be read


def test_the_measured_sizes_fit_the_smallest_gpu_that_readers_have():
    sizes = gpu_check.MEASURED_WIDTH, gpu_check.MEASURED_BATCH
    reports = [gpu_check.prediction(name, "fp32", sizes, "t4") for name in gpu_check.NETWORKS]
    assert max(report.peak_bytes for report in reports) < 10e9
    assert 9 * sum(report.seconds for report in reports) < 60  # nine steps of each
