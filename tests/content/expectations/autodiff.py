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
SAYS = {
    "autodiff/relu_chain": ["x: tensor(6.) w1: tensor(3.) w2: tensor(2.)"],
    "autodiff/reverse_links": ["PowBackward0 MulBackward0 AccumulateGrad"],
    "autodiff/higher_derivatives": [
        "first 1.9726, second -5.1478",
        "(f)): -5.1478",
        "H @ v: True",
    ],
    "autodiff/pure_function": [
        "grad: None",
        "tape: True",
        "(32, 1, 10)",
        "batch's: True",
        "loss: True",
    ],
    "autodiff/adam_state": [
        "exp_avg: 4 bytes a parameter exp_avg_sq: 4 bytes",
        "True, same weights: True",
        "False, same weights: False",
    ],
    "autodiff/retain_graph": [
        "True: activation alive: True",
        "alive: False Trying to backward",
    ],
    "autodiff/accumulation": ["properly: 1.000", "forgotten: 2.000", "divided: 64.000"],
    "autodiff/custom_function": [
        "[3.0, 2.0, 1.0], gradcheck passed: True",
        "[2.0, 3.0, 1.0], gradcheck passed: False",
    ],
    "autodiff/gradient_hooks": [
        "[[0.5, 10.0]] and left tensor([0.5000, 1.0000])",
        "steps: 5050",
    ],
    "autodiff/detach": [
        "frozen.grad: None",
        "modified by an inplace operation",
        "data: tensor(0.)",
    ],
    "autodiff/autocast_step": [
        "524288: skipped",
        "updated",
        "logits: torch.float16 loss: torch.float32",
        "weight: torch.float32 gradient: torch.float32",
    ],
    "autodiff/training_memory": [
        "weights = 102.4 MB",
        "optimizer = 204.8 MB",
        "total_low = 8.4 GB",
        "total_high = 12.4 GB",
        "times_low = 82×",
        "times_high = 121×",
    ],
    "autodiff/large_models": [
        "weights_7b = 14 GB",
        "adam_7b = 56 GB",
        "with_adam_7b = 70 GB",
        "complete_7b = 112 GB",
        "weights_175b = 350 GB",
    ],
    "autodiff/administrative_tax": ["activations = 6.7 GB", "tax = 16.7 GB", "total = 18.7 GB"],
    "autodiff/batch_pitfall": [
        "free = 66 GB",
        "batch_8 = 53.1 GB",
        "batch_32 = 212 GB",
        "largest_batch = 9",
        "with_dropout = 81.0 GB",
        "gpt2_layers = 4.8 GB",
        "gpt2_dropout = 3.8 GB",
        "gpt2_loss = 2.5 GB",
    ],
    "autodiff/float_formats": ["least_normal = 6.10×10⁻⁵", "least_subnormal = 5.96×10⁻⁸"],
    "autodiff/tape": ["through_square = 3.6372"],
    "autodiff/resnet_activations": ["per_image = 85.9 MB"],
}


def peak_late(data):
    run = data["plain"]
    run["bytes"][run["turn"] + 24] = max(run["bytes"]) + 1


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
        "reverse_wins_on_inputs": bend("inputs.-1.forward", 3.9, of="inputs.-1.reverse"),
        "gap_grows": gap_as_at_first,
        "forward_wins_on_outputs": bend("outputs.-1.forward", 0.8, of="outputs.-1.reverse"),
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
