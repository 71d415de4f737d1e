from distortions import level

TIME = r" +[\d.]+ µs\n"
PRINTS = {
    "platforms/runtimes": rf"(batch    1, \D+{TIME}){{4}}(batch 1024, \D+{TIME}){{4}}",
    "platforms/tf_runtimes": "".join(
        f"batch {batch:4}, {mode}{TIME}"
        for batch in (1, 1024)
        for mode in ("eager", "graph", "xla")
    ),
}


def gap_stays(data):
    """Eager TensorFlow is as far behind PyTorch at the large batch as at the small one."""
    data["large"]["steady"] = data["small"]["steady"]


def gap_narrows_a_little(data):
    small = data["small"]["steady"]
    fastest = min(min(readings) for readings in small.values())
    data["large"]["steady"] = {n: [t + fastest / 2 for t in small[n]] for n in small}


DISTORTIONS = {
    "platforms/runtimes": {
        "one_thread": lambda d: d["cores"].update(jax_jit=1.15),
        "first_call_compiles": level("small.first.jax_jit", 90, "small.steady.jax_jit"),
        "new_shape_compiles": level("large.first.jax_jit", 9, "large.steady.jax_jit"),
        "jit_helps": level("small.steady.jax_eager", 1.9, "small.steady.jax_jit"),
        "onnx_beats_eager": level("small.steady.torch_eager", 1.9, "small.steady.onnx"),
        "compile_gains_little": level(
            "large.steady.torch_compiled", 0.7, "large.steady.torch_eager"
        ),
        "gap_narrows": gap_narrows_a_little,
    },
    "platforms/tf_runtimes": {
        "one_thread": lambda d: d["cores"].update(graph=1.3),
        "eager_costs_more": level("small.steady.eager", 1.9, "small.steady.torch"),
        "graphs_gain_little": level("small.steady.xla", 1 / 3.2, "small.steady.eager"),
        "entry_is_costly": level("small.steady.empty", 0.95, "small.steady.torch"),
        "gap_narrows": gap_stays,
    },
}
