from distortions import level

PRINTS = {
    "deployment/choices": r"trial run of 300 steps: 15.0 s eager, 40.5 s compiled\n"
    r"final run of 200000 steps: 10000.0 s eager, 7030.0 s compiled\n"
    r"eager server: 60 workers, too late\ncompiled server: 40 workers, in time\n"
    r"exported server: 25 workers, in time",
    "deployment/keyword_spotter": r"64 channels, INT8: 22604 B of flash, 16000 B of RAM: fits\n"
    r"320 channels, FP32: 1762608 B of flash, 320000 B of RAM: does not fit\n",
    "deployment/micro_runtime": r"22604 parameters, 44\d\d\d bytes of file\n"
    r"a logit is off by 0\.0[1-4]\d on average",
    "deployment/quantise": r"fp32 +94\d kB, logits off by 0\.0%\n"
    r"int8 +24\d kB, logits off by \d\.\d%\n"  # about 6 without VNNI
    r"wrong +24\d kB, logits off by ([5-9]|1\d)\d\.\d%",
}
DISTORTIONS = {
    "deployment/quantise": {
        "quarter_size": level("int8.bytes", 1 / 3.6, "fp32.bytes"),
        "accuracy_kept": level("int8.correct", 0.985, "fp32.correct"),
        "logits_move": level("int8.difference", 90, "fp32.difference"),
        "miscalibration_hurts": level("miscalibrated.correct", 0.55, "fp32.correct"),
    },
    "deployment/micro_runtime": {
        "outputs_follow": level("small.error", 0.22, "small.variation"),
        "activations_exact": level("wide.head", 1.001, "wide.live_values"),
        "file_nearly_doubles": level("small.file", 1.7, "small.weights"),
        "channels_explain_growth": level("wide.total", 1.003, "wide.total"),
        "wide_still_fits": lambda d: d["wide"].update(total=256_001),
        "arena_is_needed": lambda d: d["refusals"].update(too_small=""),
        "operator_is_missing": lambda d: d["refusals"].update(top_k=""),
    },
}
