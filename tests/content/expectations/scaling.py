from distortions import bend

PRINTS = {
    "scaling/utilisation": r"(b?float\d\d: roof \d+ GFLOP/s, step \d+ ms, \d+%\n){2}",
    "scaling/step_profile": r"Self CPU %(?s:.*)aten::mm .* 8 *\n(?s:.*)as step.json",
    "scaling/step_forecast": r"(b?float\d\d: overhead .* memory .* arithmetic [\d.]+ ms\n){2}",
    "scaling/three_faults": r"load .* 0 of item\ncompute .*\nclip .* 19 of item\nupdate ",
    "scaling/compile_modes": r"eager: [\d.]+ ms a call\ndefault: [\d.]+ ms .*\nfirst call: \d",
    "scaling/generated_code": r"(?s)in_ptr0.*in_ptr1.*0\.044715.*tanh.*out_ptr0",
    "scaling/triton_gelu": r"This needs the package triton|PyTorch on \w+: \d\.\de-0[67]",
    "scaling/cached_generation": r"afresh: \d+ ms\ngenerate: \d+ ms\n.* by \de-0[67]",
    "scaling/decode": r"predicted: .* calls\n(decode, .* a second\n){2}prefill, batch 1: ",
    "scaling/distilgpt2": r"This needs `pip install transformers`"
    r"|32 bits: .* language is to learn it from the experience .*\n 4 bits: ",
    "scaling/serving": r"batch  1, 32 KV heads,   16 bits: 15\.1 GB, 54 to 113 tokens a second",
    "scaling/sharded_step": r"(rank [01], \w+: 34\.2 MB, off by \de-0[5-8]\n){4}",
    "scaling/ddp_or_fsdp": r"DDP holds 112 GB, FSDP 14 GB\nNVLink: 0\.08 s .* 778 tokens",
}


def add_attention_to_the_top(data):
    data["operations"].insert(0, ["attention", 1, data["operations"][0][2] + 1])


def leave_only_products(data):
    for row in data["operations"]:
        row[2] *= 1 if row[0] in ("mm", "addmm") else 0.05


def step_follows_the_roof(data):
    bend("seconds.bfloat16_product", 0.25, of="seconds.float32_product")(data)
    bend("seconds.bfloat16_step", 0.24, of="seconds.float32_step")(data)


def above_the_roof(data):
    least = data["step_flop"] / data["product_flop"]
    bend("seconds.float32_step", 0.99 * least, of="seconds.float32_product")(data)


def as_the_count_says(data):
    share = data["passed"]["cached"] / data["passed"]["afresh"]
    bend("seconds.cached", 0.99 * share, of="seconds.afresh")(data)


def decode_against_one(name, factor):
    """`bend` would take the key "1" for an index."""

    def distort(data):
        data["seconds"][name] = [factor * seconds for seconds in data["seconds"]["1"]]

    return distort


def twice_the_prediction(data):
    read, calls = data["seconds"]["read"], data["seconds"]["calls"]
    data["seconds"]["1"] = [2.1 * (max(read) + max(calls))] * len(read)


def sends(scheme, trips):
    def distort(data):
        for rank in data["ranks"]:
            rank[scheme]["sent"] = trips * data["weight_bytes"] / 2

    return distort


DISTORTIONS = {
    "scaling/utilisation": {
        "under_the_roof": above_the_roof,
        "higher_roof_lower_share": step_follows_the_roof,
    },
    "scaling/step_profile": {
        "products_lead": add_attention_to_the_top,
        "the_rest_matters": leave_only_products,
        "backward_is_longer": bend("spans.backward.0.1", 0.99, of="spans.forward.0.1"),
    },
    "scaling/three_faults": {
        "same_losses": bend("losses.mended.2", 1.001),
        "loading_vanishes": bend("faulty.load.seconds", 9.9, of="mended.load.seconds"),
        "no_reads_left": lambda d: d["mended"]["clip"].update(reads=1),
        "fused_is_faster": bend("mended.update.seconds", 0.67, of="faulty.update.seconds"),
    },
    "scaling/compile_modes": {
        "little_to_gain": bend("default.eager", 1.51, of="default.compiled"),
        "modes_alike": lambda d: d["max-autotune"]["kernels"].update(library=3),
        "replay_wins": lambda d: d.update({"reduce-overhead": d["default"]}),
        "cache_helps": bend("default.warm", 0.51, of="default.cold"),
        "piece_loses": bend("piece.compiled", 0.99, of="piece.eager"),
    },
    "scaling/generated_code": {"one_pass": lambda d: d["lines"].append(d["lines"][-1])},
    "scaling/triton_gelu": {"beats_eager": bend("seconds.triton", 1.01, of="seconds.eager")},
    "scaling/cached_generation": {
        "same_output": lambda d: d.update(same_tokens=False),
        "less_than_the_count": as_the_count_says,
    },
    "scaling/decode": {
        "bytes_predict": twice_the_prediction,
        "prefill_is_cheap": decode_against_one("prefill", 64 / 4.9),
        "batching_pays": decode_against_one("64", 64 / 2.9),
    },
    "scaling/distilgpt2": {
        "eight_is_close": lambda d: d["8"].update(moved=0.021),
        "four_is_not": lambda d: d["4"].update(moved=9.9 * d["8"]["moved"]),
    },
    "scaling/sharded_step": {
        "same_network": lambda d: d["ranks"][1]["by_hand"].update(error=2e-4),
        "half_the_state": bend("ranks.1.fully_sharded.held", 1.01),
        "ring_predicts": sends("replicated", 2.2),
        "one_trip_more": sends("by_hand", 2.8),
    },
}
