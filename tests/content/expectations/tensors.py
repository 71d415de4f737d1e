from distortions import bend

NEEDS_CUDA = r"This needs a CUDA GPU\.\n|"
PRINTS = {
    "tensors/all_reduce": r"(rank [01]: off by 103% before .*, \de-0[78] after\n){2}",
    "tensors/copy_cost": r"(.* µs\n){4}latency [\d.]+ µs, bandwidth [\d.]+ GB/s",
    "tensors/int8": r"200704 bytes, .* (0\.00\d+), bound 0\.00\d+\n.* 0\.010\d+, bound 0\.010",
    "tensors/kernel_choice": r"(torch\.\w+, random, .*\n.* binary, .* [\d.]+ GFLOP/s\n){2}",
    "tensors/loader": r"indexing: \d+ images a second\nno workers: \d+ .*\n2 workers: \d+ ",
    "tensors/mixed_devices": NEEDS_CUDA + r"gpu \+ cpu: Expected all tensors",
    "tensors/pinned_copy": NEEDS_CUDA + r"pinned: [\d.]+ GB/s, Python waits [\d.]+ ms",
    "tensors/prefetch": r"0 workers: .* 15\.0 ms\n1 .* 10\.0 ms\n2 .* predicted 5\.0 ms",
    "tensors/stream_overlap": NEEDS_CUDA + r"one stream: [\d.]+ ms\ntwo streams: [\d.]+ ms",
    "tensors/transposing_copy": r"plain_copy of 16\.8 MB: [\d.]+ ms\ntransposing_copy of 16\.8",
}
SAYS = {
    "tensors/metadata": ["1048576 x 4 = 4194304 bytes"],
    "tensors/transfer_paths": [
        "pcie3 = 0.254 ms",
        "pcie4 = 0.125 ms",
        "nvlink = 0.013 ms",
        "hbm = 0.002 ms",
        "hbm_over_pcie4 = 63.7×",
        "gigabyte = 31.25 ms",
        "half_size = 320 kB",
    ],
    "tensors/pipeline_rate": [
        "uint8_rate = 150.5 MB/s",
        "float32_batch = 38.5 MB",
        "float32_copy = 1.2 ms",
        "batches_ahead = 8",
    ],
    "tensors/operation_costs": ["resnet = 8.2 GFLOP", "five_passes = 1 GB", "fused = 200 MB"],
    "tensors/ring_cost": ["fastest = 7.78 ms", "slowest = 560 ms"],
    "tensors/sharding": ["nothing = 112 GB", "optimiser = 38.5 GB", "everything = 14.0 GB"],
}
IDEA_INSIDE_MEASURE = {
    "tensors/copy_cost": "the idea is one call of copy_, made inside the book's timer",
    "tensors/pinned_copy": "the idea is one call of copy_, made inside the book's timer",
}


def speed_follows_width(data):
    seconds, widths = data["seconds"], {"16": 0.5, "32": 1, "64": 2}
    seconds.update({n: [widths[n[-2:]] * s for s in seconds["float32"]] for n in seconds})


DISTORTIONS = {
    "tensors/all_reduce": {
        "equals_whole_batch": lambda d: d.update(mean=[1e-4, 1e-4]),
        "replicas_identical": lambda d: d.update(identical=False),
    },
    "tensors/copy_cost": {
        "small_is_flat": bend("seconds.3", 2.1, of="seconds.0"),
        "large_grows": bend("seconds.12", 29, of="seconds.9"),
    },
    "tensors/int8": {
        "within_bound": bend("plain.worst", 1.01),
        "outlier_hurts": bend("outlier.worst", 2, of="plain.worst"),
    },
    "tensors/kernel_choice": {
        "kernels_differ": speed_follows_width,
        "within_a_quarter": bend("random.float32", 1.3, of="seconds.float32"),
    },
    "tensors/loader": {
        "slicing_wins": bend("seconds.1.sliced", of="seconds.1.no_workers"),
        "workers_lose": bend("seconds.0.two_workers", 1.1, of="seconds.0.no_workers"),
    },
    "tensors/mixed_devices": {
        "mixing_raises": lambda d: d["outcomes"][1].update(error=None),
        "scalars_and_indices_pass": lambda d: d["outcomes"][4].update(device=None),
    },
    "tensors/pinned_copy": {
        "pinned_is_faster": bend("pinned.seconds", 0.98, of="pageable.seconds"),
        "only_pinned_returns_early": bend("pinned.held", 0.3, of="pageable.held"),
    },
    "tensors/prefetch": {
        "workers_win": bend("periods.2", 0.6, of="periods.0"),
        "near_prediction": bend("periods.1", 1.5),
    },
    "tensors/stream_overlap": {
        "one_adds": bend("seconds.one", 0.8),
        "two_overlap": bend("seconds.two", 0.8, of="seconds.one"),
    },
    "tensors/transposing_copy": {
        "view_is_flat": bend("view.-1", 3, of="view.0"),
        "order_matters": bend("turned.-1", 1.9, of="plain.-1"),
    },
}
