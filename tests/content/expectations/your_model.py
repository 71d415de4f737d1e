from distortions import bend

PRINTS = {
    "your_model/at_the_peak": r"loss +4\.94 GB\ntotal +16\.10 GB",
    "your_model/attention_by_hand": r"itself +0\.04 0\.73 0\.04 0\.18 -> 0\.73 0\.04",
    "your_model/fake_tensors": r"real: (.*)\nfake: \1\nfake, wide: .* peak 1800\d\d\.\d MB",
    "your_model/flop_count": r"1024: +854 MFLOP a token: .* head 27%, scores 13%",
    "your_model/operation_log": r"name='addmm', flops=33554432, moved=1380352",
    "your_model/priced_step": r"GB/s, .* a call\npredicted: [\d.]+ ms\nmeasured: +[\d.]+ ms",
    "your_model/remedies": r"plain: \d+ MB, \d+ ms\n(?s:.*)chunked: \d+ MB, \d+ ms",
    "your_model/second_step": r"1: 14\.3 GB in \w+, which fits\n.*16\.7 GB .* not fit",
    "your_model/token_path": r"\(8, 1024, 50257\) +1647 MB\n124439808 parameters",
}


def slower_than_priced(data):
    data["step"] = [2.1 * sum(data["predicted"].values())]


def functions_like_products(data):
    gap = min(data["measured"]["products"]) / data["predicted"]["products"]
    data["measured"]["functions"] = [0.99 * gap * data["predicted"]["functions"]]


DISTORTIONS = {
    "your_model/priced_step": {
        "within_two": slower_than_priced,
        "functions_underpriced": functions_like_products,
    },
    "your_model/remedies": {
        "peaks_predicted": bend("predicted.chunked", 1.11, of="peak.chunked"),
        "checkpoints_cost_time": bend("seconds.checkpointed", 0.99, of="seconds.plain"),
    },
    "your_model/second_step": {
        "only_the_first_fits": bend("megabytes.0", 1.04),
        "grows_by_the_moments": bend("megabytes.1", 1.01),
    },
}
