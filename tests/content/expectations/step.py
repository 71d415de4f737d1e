from distortions import level


def little_gain_from_batching(data):
    largest = data["batches"][-1]
    level(f"seconds.{largest}", largest / 9, "seconds.1")(data)


def barely_grows(data):
    wide, widest = data["widths"][-2:]
    level(f"seconds.{widest}", 0.95 * (widest / wide) ** 0.5, f"seconds.{wide}")(data)


def dearer_backward(data):
    for call in data["backward"]:
        call["flops"] *= 1.1


def twelve_operations(data):
    calls = [call for phase in data.values() for call in phase if not call["view"]]
    for call in calls[12:]:
        call["view"] = True


def update_ties_with_forward(data):
    data["update"] = data["forward"]


PRINTS = {
    "step/batch_size": r"(batch +\d+ on \w+: [\d.]+ µs an example\n){3}",
    "step/floor": r"by_hand .* \d+ µs a step\nautograd .*\nwhole .* \d+ µs a step",
    "step/matmul_precision": r"bf16: \d+ TFLOP/s, error 2\.\de-03|^This needs a CUDA GPU",
    "step/operations": r"^addmm +12845056 FLOP(.*\n)+18 working operations in \d+ calls",
    "step/width": r"(width +\d+ on \w+: [\d.]+ ms a step\n){4}",
}
SAYS = {
    "step/paper_model": [
        "flops = 39.1",
        "compute = 2.0",
        "memory = 2.1",
        "overhead = 180",
        "ratio = 44",
        "ridge = 9.6",
    ],
}
DISTORTIONS = {
    "step/batch_size": {"batching_pays": little_gain_from_batching},
    "step/floor": {
        "real_calls_cost_more": level("seconds.by_hand", 1.4, "seconds.bare_calls"),
        "machinery_doubles": level("seconds.whole", 1.9, "seconds.by_hand"),
    },
    "step/matmul_precision": {
        "faster_when_large": level("seconds.tf32 8192", 1 / 1.9, "seconds.fp32 8192"),
        "little_gain_when_small": level("seconds.fp32 128", 1.3, "seconds.bf16 128"),
        "fewer_bits_more_error": level("errors.bf16", 1, "errors.tf32"),
    },
    "step/operations": {
        "backward_like_forward": dearer_backward,
        "more_than_assumed": twelve_operations,
        "update_moves_most": update_ties_with_forward,
    },
    "step/width": {
        "flat_at_first": level("seconds.16", 1.55, "seconds.2"),
        "grows_later": barely_grows,
        "floor_above_paper": level("seconds.2", 12 * 2.9, "seconds.call"),
        "gpu_still_flat": level("seconds.1024", 1.3, "seconds.2"),
    },
}
