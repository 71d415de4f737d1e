from distortions import bend, scaled

NEEDS_CUDA = r"This needs a CUDA GPU\.\n|"
PRINTS = {
    "autodiff/against_torch": r"our tape: (0\.1152\d+ -0\.3456\d+)\nPyTorch:  \1\n",
    "autodiff/allocator": NEEDS_CUDA + r"freed +allocated +0 MB, reserved +1074 MB",
    "autodiff/batch_pitfall": r"1024:  67 GB, fits\n.* 120 GB, does not.*\n.*\n.* 155 GB, does",
    "autodiff/checkpoint_cost": r"(2048 x 128 .*ms\n){3}(1 x 1 on \w+, \w+: [\d.]+ ms\n){3}",
    "autodiff/checkpoint_segments": r"^ 0 .* peak of 37 (.*\n){4} 6 segments: peak of 12 ",
    "autodiff/dual_numbers": r"y = 3\.6372, dy/dx = 1\.9726",
    "autodiff/fp16_underflow": r"2\^0: [5-9]\d% zeros.*\n.*\n.*: 0% zeros, "
    r"error 0\..*\n.*overflow",
    "autodiff/grad_vs_jacfwd": r"2048 inputs, grad .*\d ms\n 2048 inputs, jacfwd .*\d ms",
    "autodiff/memory_wave": r"forward .*#\nbackward (.*\n)+peak 17\.9 MB; .* 1\.05",
    "autodiff/meta_count": r"real (.*)\nmeta tensors: ([\d.]+) .*, \2 .*\nfake \1\n",
    "autodiff/resnet_activations": r"weights: 0\.10 GB\nsaved for the backward pass: 5\.50 GB",
    "autodiff/reverse_graph": r"MmBackward0 holds 100352 bytes\n +AccumulateGrad w1",
    "autodiff/tape": r"y = 3\.6372, dy/dx = 1\.9726, from 4 entries",
}


def peak_late(data):
    run = data["plain"]
    run["bytes"][run["turn"] + 24] = max(run["bytes"]) + 1


def forward_over_reverse(times, growing="inputs"):
    return lambda d: d[growing][-1].update(forward=scaled(d[growing][-1]["reverse"], times))


def gap_as_at_first(data):
    data["inputs"][-1] = {mode: scaled(s, 2) for mode, s in data["inputs"][0].items()}


def half_unexplained(data):
    kept = data["kept"]
    pairs = zip(kept["checkpointed"], kept["plain"], strict=True)
    kept["checkpointed"] = [plain + 2.3 * (slow - plain) for slow, plain in pairs]


DISTORTIONS = {
    "autodiff/against_torch": {"agree": lambda d: d["errors"]["tape"].append(1e-8)},
    "autodiff/allocator": {
        "freed_stays_reserved": lambda d: d["stages"]["freed"].update(reserved=0),
        "blocks_are_reused": bend("stages.many_small.reserved", 1.02),
        "fragments": bend("stages.medium.reserved", of="stages.holes.reserved"),
        "cache_is_faster": bend("seconds.driver", 3, of="seconds.cached"),
    },
    "autodiff/checkpoint_cost": {
        "two_parts_explain_it": half_unexplained,
        "tiny_layers_suffer": bend("tiny.checkpointed", 1.9, of="tiny.plain"),
    },
    "autodiff/checkpoint_segments": {
        "best_near_root": bend("peaks.4", 0.95, of="peaks.3"),
        "extremes_save_nothing": bend("peaks.0", 0.95),
    },
    "autodiff/fp16_underflow": {
        "underflows": lambda d: d["fp16"][0].update(zeros=0.45),
        "scaling_rescues": lambda d: d["fp16"][8].update(error=0.05),
        "too_much_overflows": lambda d: d["fp16"][-1].update(overflow=False),
        "bf16_needs_no_scale": lambda d: d["bf16"].update(error=0.05),
    },
    "autodiff/grad_vs_jacfwd": {
        "grad_is_overhead": bend("inputs.-1.reverse", 3.1, of="inputs.0.reverse"),
        "reverse_wins_on_inputs": forward_over_reverse(3.9),
        "gap_grows": gap_as_at_first,
        "forward_wins_on_outputs": forward_over_reverse(0.8, "outputs"),
    },
    "autodiff/memory_wave": {
        "peaks_at_the_turn": peak_late,
        "near_prediction": bend("plain.bytes", 1.15),
        "checkpointing_saves": bend("checkpointed.bytes", 0.65, of="plain.bytes"),
        "recomputing_takes_time": bend("checkpointed.seconds", 1.02, of="plain.seconds"),
        "allocator_agrees": bend("plain.allocator", 1.1),
    },
    "autodiff/meta_count": {
        "meta_ignores_autocast": bend("meta.1", 0.95),
        "meta_overcounts": bend("meta.0", 1.9, of="real.0"),
        "fake_is_exact": bend("fake.1", 1.001),
    },
    "autodiff/resnet_activations": {
        "below_assumption": lambda d: d.update(saved=8.1e9),
        "outputs_match_assumption": lambda d: d.update(outputs=7.9e9),
        "activations_dominate": bend("saved", 5 * 16, of="parameters"),
    },
    "autodiff/reverse_graph": {
        "loss_is_two_nodes": lambda d: d.update(name="CrossEntropyBackward0")
    },
}
