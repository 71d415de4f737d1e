import os
import shutil

from distortions import level


def with_gpu(pattern):
    return pattern + r"|^This needs a CUDA GPU\.\n$"


def with_compiler(pattern):
    found = shutil.which(os.environ.get("CXX", "c++"))
    return pattern if found else r"^This needs a C\+\+ compiler\.\n$"


def one_more_kernel(data):
    data["programs"]["Block"]["generated"] += 1


def dearer_calls(data):
    data["seconds"] = [[21e-6 * calls] for calls in data["calls"]]


def tiny_near_the_roof(data):
    tiny, copy = data["operations"]["tiny"], data["operations"]["copy"]
    tiny["seconds"] = [
        9 * seconds * tiny["bytes"] / copy["bytes"] for seconds in copy["seconds"]
    ]


def busier_relu(data):
    relu, large = data["operations"]["relu"], data["operations"]["large"]
    relu["seconds"] = [
        9 * seconds * relu["flop"] / large["flop"] for seconds in large["seconds"]
    ]


def little_help_from_caches(data):
    data["copies"][:-1] = [[1.9 * rate for rate in data["copies"][-1]]] * len(
        data["sizes"][:-1]
    )


def smaller_saving_lost(data):
    for mode in ("eager", "compiled"):
        level(f"reused_{mode}.-1", 0.55, f"{mode}.-1")(data)


PRINTS = {
    "execution/recompile_limit": r"False:( compiled){8} eager eager\n"
    r"fullgraph=True:( compiled){8} FailOnRecompileLimitHit\n",
    "execution/guards": r"^(.*compiled.*\n.*reused.*\n){2}(.*compiled.*\n){3}.*reused.*\n$",
    "execution/async_timer": with_gpu(r"side 8192: returned in [\d.]+ ms, done in [\d.]+ ms"),
    "execution/break_even": r"repaid after 133607 images, or 92 s",
    "execution/call_cost": r" 1 calls .*\n4096 calls .*\n no_kernel (.*\n){5} +module .*\d µs",
    "execution/capture_graph": r"mean <- \[abs_1\]\n(.*\n)+add <- \[tanh, relu\]",
    "execution/compile_time": with_compiler(r"first call [\d.]+ s, .*\nrepaid after \d+ calls"),
    "execution/cuda_graphs": with_gpu(r"256 numbers, replay: +[\d.]+ µs a kernel"),
    "execution/dead_code": r"removed: \['mean', 'abs_1'\]\ndef forward(?!(.|\n)*abs)",
    "execution/fusion_groups": r"kernel 2: \[mul, sub, relu\]\n.*\nkernel 4: \[tanh, add\]",
    "execution/fusion_speedup": with_compiler(
        r"( *10+ numbers: +\d+ µs for (eight_|compiled).*\n){9}"
    ),
    "execution/fusion_traffic": r"eager: 64 MB, launches: 8\nfused: 8 MB, launches: 1",
    "execution/kernel_count": with_compiler(r"'generated': 1, 'library': 0"),
    "execution/rates_by_size": r"(copy of .* [\d.]+ GB/s\n){3}(side .* \d+ GFLOP/s\n){3}",
    "execution/recompile_time": with_compiler(r"same input: \d+ ms\nfloat64 input: \d+ ms"),
    "execution/roofline": r"GB/s, \d+ GFLOP/s\n(batch +\d+: roof [\d.]+ ms, took .* ms\n){3}",
    "execution/warm_start": with_compiler(
        r"imports +[\d.]+ s\nfirst +[\d.]+ s\nagain +[\d.]+ s"
    ),
}
SAYS = {
    "execution/eager_tape": ["2 steps", "5 steps", "modified by an inplace operation"],
    "execution/side_effect": ["captured: [3.0, 3.0]", "pruned: [2.0, 2.0]"],
    "execution/branch_fx": ["TraceError"],
    "execution/branch_export": ["if:", "torch.cond: [2.0, 2.0] [-4.0, -4.0]"],
    "execution/branch_compile": ["['sum', 'gt']", "['mul']", "['sub']", "5.0 result: [10.0"],
    "execution/attention": [
        "word 1 takes 5% 89% 5% -> 21.6",
        "33% 33% 33% -> 30.0",
        "own: True",
    ],
    "execution/export_ir": ["aten.permute", "aten.addmm", "aten.relu.default"],
    "execution/branch_trace": [
        "eager: [2.0, 2.0] [-4.0, -4.0] traced: [2.0, 2.0] [-6.0, -6.0]"
    ],
    "execution/break_even": [
        "images = 133 607",
        "images_rounded = 134 000",
        "gain = 48.3%",
        "least_speedup = 1.4×",
        "most_speedup = 1.5×",
        "least_tensorrt = 2.3×",
        "most_tensorrt = 2.7×",
    ],
    "execution/compile_fallacy": [
        "once_eager = 6.9 s",
        "once_compiled = 304.7 s",
        "each_run_eager = 69.0 s",
        "each_run_compiled = 346.5 s",
        "once_slowdown = 44.2×",
        "eleven_slowdown = 48.5×",
        "each_run_slowdown = 5.0×",
    ],
    "execution/continuum": ["jit_millions = 2.0", "aot_millions = 6.67"],
    "execution/fusion_traffic": ["pair_eager_overhead = 30 µs", "pair_fused_overhead = 15 µs"],
    "execution/dispatch_tax": ["tax_small = 94%", "tax_large = 13%"],
    "execution/overhead_law": [
        "small_mlp = 34.6",
        "overhead_share = 97%",
        "ceiling = 35.6×",
        "gpt3_layer = 0.0005",
    ],
}
DISTORTIONS = {
    "execution/async_timer": {"timer_lies": level("finished.-1", 9, "returned.-1")},
    "execution/call_cost": {
        "microseconds": dearer_calls,
        "splitting_is_slower": level("seconds.-1", 90, "seconds.0"),
        "entering_is_cheap": level("ways.no_kernel", 0.3, "ways.bare"),
        "number_doubles": level("ways.number", 1.9, "ways.bare"),
        "layers_add_up": level("ways.module", 1.9, "ways.bare"),
    },
    "execution/compile_time": {
        "first_call_is_slow": level("cold", 23, "eager"),
        "cache_helps": level("warm", 0.7, "cold"),
        "pays_off": level("compiled", 0.55, "eager"),
    },
    "execution/cuda_graphs": {
        "small_kernels_gain": level("replay.0", 0.3, "eager.0"),
        "large_kernels_do_not": level("replay.-1", 0.89, "eager.-1"),
    },
    "execution/fusion_speedup": {
        "pages_dominate": level("reused_eager.-1", 0.55, "eager.-1"),
        "fusion_still_wins": level("reused_eager.-1", 2.9, "reused_compiled.-1"),
        "repaid_later": smaller_saving_lost,
        "large_gains": level("eager.-1", 2.9, "compiled.-1"),
        "small_gains_little": level("eager.0", 3.1, "compiled.0"),
    },
    "execution/kernel_count": {"as_predicted": one_more_kernel},
    "execution/rates_by_size": {"cache_is_faster": little_help_from_caches},
    "execution/recompile_time": {"slower_than_eager": level("first", 4.9, "eager")},
    "execution/roofline": {
        "relu_wastes_arithmetic": busier_relu,
        "bytes_predict_time": level("operations.relu.seconds", 2.1, "operations.copy.seconds"),
        "batching_helps": level(
            "operations.batch_32.seconds", 32 / 1.9, "operations.batch_1.seconds"
        ),
        "tiny_is_below": tiny_near_the_roof,
    },
    "execution/warm_start": {
        "mostly_fixed": lambda d: d.update(again=0.11 * (d["imports"] + d["first"]))
    },
}
