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
