from distortions import bend

PRINTS = {
    "scaling/utilisation": r"(b?float\d\d: roof \d+ GFLOP/s, step \d+ ms, \d+%\n){2}",
    "scaling/step_profile": r"Self CPU %(?s:.*)aten::mm .* 8 *\n(?s:.*)as step.json",
    "scaling/three_faults": r"load .* 0 of item\ncompute .*\nclip .* 19 of item\nupdate ",
    "scaling/compile_modes": r"eager: [\d.]+ ms a call\ndefault: [\d.]+ ms .*\nfirst call: \d",
    "scaling/compile_loss": r"eager: 5\d MB, .*\nmodel: 5\d MB, .*\nloss: 2\d MB, ",
    "scaling/ddp_buckets": r"alone: 16\.\d .*\nddp: 20\.\d .* \[8, 16, 24, 32\]\nviews: 16\.",
    "scaling/generated_code": r"(?s)in_ptr0.*in_ptr1.*0\.044715.*tanh.*out_ptr0",
    "scaling/triton_gelu": r"This needs the package triton|PyTorch on \w+: \d\.\de-0[67]",
    "scaling/cached_generation": r"by \de(-0[67]|\+00)\n.* 2048 bytes a token",
    "scaling/decode": r"(batch \d+: [\d.]+ ms; .* of calls\n){2}",
    "scaling/distilgpt2": r"This needs `pip install transformers`"
    r"|32 bits: .* language is to learn it from the experience .*\n 4 bits: ",
    "scaling/serving": r"batch  1, 32 KV heads,   16 bits: 15\.1 GB, 52 tokens a second, 113 ",
    "scaling/sharded_step": r"(rank [01], \w+: off by \de-0[5-8]\n){4}",
    "scaling/ddp_or_fsdp": r"DDP holds 140 GB, FSDP 14 GB\nNVLink: 0\.08 s .* 778 tokens",
}


def add_attention_to_the_top(data):
    data["operations"].insert(0, ["attention", 1, data["operations"][0][2] + 1])


def step_follows_the_roof(data):
    bend("seconds.bfloat16_product", 0.25, of="seconds.float32_product")(data)
    bend("seconds.bfloat16_step", 0.24, of="seconds.float32_step")(data)


def a_quarter_of_the_roof(data):
    least = data["step_flop"] / data["product_flop"]
    bend("seconds.float32_step", 4 * least, of="seconds.float32_product")(data)


def as_the_count_says(data):
    share = data["passed"]["cached"] / data["passed"]["afresh"]
    bend("seconds.cached", 1.2 * share, of="seconds.afresh")(data)


def twice_the_prediction(data):
    read, calls = data["seconds"]["read"], data["seconds"]["calls"]
    data["seconds"]["1"] = [2.1 * (max(read) + max(calls))] * len(read)


def products_as_predicted(data):
    for batch in data["batches"]:
        data["seconds"][f"products {batch}"] = [s / 2 for s in data["seconds"][str(batch)]]


def sends(scheme, trips):
    def distort(data):
        for rank in data["ranks"]:
            rank[scheme]["sent"] = trips * data["weight_bytes"] / 2

    return distort


DISTORTIONS = {
    "scaling/utilisation": {
        "within_three": a_quarter_of_the_roof,
        "higher_roof_lower_share": step_follows_the_roof,
    },
    "scaling/step_profile": {
        "products_lead": add_attention_to_the_top,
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
        "replay_wins": lambda d: d.update({"reduce-overhead": d["default"]}),
        "cache_helps": bend("default.warm", 0.51, of="default.cold"),
        "piece_loses": bend("piece.compiled", 0.99, of="piece.eager"),
    },
    "scaling/compile_loss": {
        "model_saves_nothing": bend("peak.model", 0.8),
        "two_tables_go": bend("peak.loss", 0.7, of="peak.eager"),
    },
    "scaling/ddp_buckets": {
        "sends_early": bend("ddp.sent_after.0", 1, of="layers"),
        "second_copy": bend("ddp.bytes", 1.1, of="alone.bytes"),
        "views_save_it": bend("views.bytes", 1.05, of="alone.bytes"),
    },
    "scaling/generated_code": {"one_pass": lambda d: d["lines"].append(d["lines"][-1])},
    "scaling/triton_gelu": {"beats_eager": bend("seconds.triton", 1.01, of="seconds.eager")},
    "scaling/cached_generation": {
        "same_output": lambda d: d.update(same_tokens=False),
        "alone_is_dearer": as_the_count_says,
    },
    "scaling/decode": {
        "products_explain": products_as_predicted,
        "bytes_predict": twice_the_prediction,
        "prefill_is_cheap": bend("seconds.prefill", 64 / 4.9, of="seconds.1"),
        "batching_pays": bend("seconds.64", 64 / 2.9, of="seconds.1"),
    },
    "scaling/distilgpt2": {
        "eight_is_close": lambda d: d["8"].update(moved=0.021),
        "four_is_not": lambda d: d["4"].update(moved=9.9 * d["8"]["moved"]),
    },
    "scaling/sharded_step": {
        "same_network": lambda d: d["ranks"][1]["by_hand"].update(error=2e-4),
        "autocast_sends_32": sends("autocast", 2),
        "policy_sends_16": sends("policy", 4),
        "ring_predicts": sends("replicated", 2.2),
        "one_trip_more": sends("by_hand", 2.8),
    },
}
