"""What readers do to the labs' cells, and what a cell must then print."""

from typing import NamedTuple

END = ""  # in place of the text to replace: add lines at the end of the cell


class Edit(NamedTuple):
    snippet: str  # the last part of its id
    changes: dict[str, str]
    prints: tuple[str, ...]  # regular expressions
    stale: str | None = None  # one that must no longer match


def edit(snippet, changes, *prints, stale=None):
    return Edit(snippet, changes, prints, stale)


def added(snippet, lines, *prints):
    return Edit(snippet, {END: lines}, prints)


ZIPPED = "return [[sum(x * y for x, y in zip(row, c)) for c in zip(*b)] for row in a]\n    "
CONVERT = (
    '    if impulse.unit == "lbf*s":\n'
    "        return speed_change(impulse.amount * NEWTONS_PER_LBF)\n"
    "    if impulse.unit !="
)
TWO_RESHAPES = 'results = {"p": a[:, :3].reshape(12), "q": a[:, ::2].reshape(12),'
NEW_HEAD = """new.head = nn.Linear(8, 3)
try:
    new.load_state_dict({"head.bias": state["fc.bias"]}, strict=False)
except RuntimeError as error:
    print(error)"""
OWN_MODEL = """def my_step():
    model, x = nn.LSTM(512, 512), torch.randn(16, 128, 512)
    return training(model, lambda: model(x)[0].square().mean())


@cache
"""

# The edits that each item's "Try" box asks for.
TRIES = {
    "L1.1": [
        edit("matmul", {"product = [[0.0]": ZIPPED + "product = [[0.0]"}, "torch_speedup = ")
    ],
    "L1.2": [edit("dispatch_tax", {"KERNEL_US = 100": "KERNEL_US = 1485"}, "tax_large = 1.0%")],
    "L1.3": [
        edit(
            "call_cost",
            {"piece.add_(1.0)": "piece.add_(ONE)", "CALLS =": "ONE = torch.ones(())\nCALLS ="},
            "per_call = ",
        )
    ],
    "L1.4": [
        edit("overhead_law", {"= 2.6": "= 0.26"}, "small_mlp = 346", "Real work +0.26 µs")
    ],
    "L1.5": [edit("many_operations", {"US = 15": "US = 3"}, "balance = 33 333")],
    "L1.6": [
        edit("paper_model", {"= 32, 784": "= 1, 784"}, r" 0\.49\d", "batch 1,"),
        edit("paper_model", {"= 32, 784": "= 4096, 784"}, r" 92\.", "batch 4096,", " 0.125"),
    ],
    "L1.7": [
        edit(
            "operations",
            {"batch, INPUTS,": "batch, INPUTS, requires_grad=True,"},
            "backward_ratio = 2.00×",
            "do not bear out.*\n.*its FLOPs are only 2.00× those",
            stale="backward_like_forward",
        ),
        edit("operations", {"optim.SGD": "optim.Adam"}, "Update .*zeros_like.*addcdiv_"),
    ],
    "L1.8": [edit("width", {"= 32, 784": "= 256, 784"}, "floor = ", r"\[figure]")],
    "L2.1": [added("capture_graph", "print(capture_block().code)", "abs_1 = .*= None")],
    "L2.2": [
        added(
            "graph_nodes",
            "read_nodes(capture_block(), torch.zeros(5, 256))",
            r"\(5, 256\)",
            r"'gain', 'get_attr', '', '\(256,\)'",
        )
    ],
    "L2.3": [edit("dead_code", {"reversed(": "list("}, "removed = 1", "abs_1 +mean +kept")],
    "L2.4": [edit("fusion_groups", {"operator.sub, ": ""}, "groups = 6")],
    "L2.5": [
        edit(
            "fusion_traffic",
            {"10**6": "10**6, dtype=torch.float16"},
            "1 000 000 float16 +8 → 1 +32.0 MB → 4.00 MB",
            stale="FP32|000 float32",
        )
    ],
    "L2.6": [
        edit(
            "branch_compile",
            {"x.sum() > 0": "x.shape[0] > 1"},
            r"graph: \['mul']",
            stale="(?s:new graph.*new graph)",
        )
    ],
    "L2.7": [
        edit(
            "fusion_speedup",
            {"[10, 100, 1000, 10**4, 10**5, 10**6, 10**7]": "[32 * 256, 10**7]"},
            "small_speedup = ",
        )
    ],
    "L2.8": [edit("compile_benefit", {"000, 2)": "000, 861)"}, "861 +1.0\n", "training = 1.0")],
    "L2.9": [added("break_even", "break_even(1.2, 12e-6, 21e-6)", "inf$")],
    "L2.10": [
        edit(
            "compile_fallacy", {'"once": (10_000': '"once": (1_340_000'}, "once_slowdown = 1.0×"
        )
    ],
    "L3.1": [edit("dual_rules", {'{"x": x,': '{"x * x * x": x * x * x,'}, r"\* x +27.0 +27.0")],
    "L3.2": [
        edit(
            "tape_entries",
            {"w * x + x * x": "(w + x) * x"},
            "entries = 4\n  dy_dx = 8.00\n  dy_dw = 3.00",
        )
    ],
    "L3.3": [
        edit(
            "dual_numbers", {"Dual(at, 1.0)": "Dual(at, 2.0)"}, "derivative = 3.9452", "x′ = 2 "
        )
    ],
    "L3.4": [
        added(
            "against_torch",
            'three_gradients([("relu", 0, 0)], [0.0])',
            r"'dual': \[0.0], 'tape': \[0.0], 'torch': \[0.0]",
        )
    ],
    "L3.5": [edit("mode_cost", {"SHAPES = [": "SHAPES = [(20, 5), "}, "20 +5 +24 +480 +144")],
    "L3.6": [edit("grad_vs_jacfwd", {"64, 256, 1024, 2048]": "64]"}, "largest = 64\n")],
    "L3.7": [edit("reverse_links", {"** 2": "** 3"}, ": 6.0", r"tensor\(324\.\)")],
    "L3.8": [
        edit("memory_wave", {"16, 2048,": "16, 4096,"}, r" peak = 3[56]\.", "left = 1.06 MB")
    ],
    "L3.9": [
        edit(
            "checkpoint_segments",
            {"= 36, 2048": "= 16, 2048", "3, 6, 12, 18, 36": "4, 8, 16"},
            "best_segments = 4",
            "of 16 layers",
        )
    ],
    "L3.10": [
        edit(
            "resnet_activations",
            {"= 64, 224": "= 181, 224"},
            "total = 16.0 GB",
            "batch 181,",
            stale="do not bear out",
        )
    ],
    "L3.11": [
        edit(
            "adam_state",
            {
                "Adam(model.parameters())": "Adam(model.parameters(), amsgrad=True)",
                END: "optimizer.state[model.weight].keys()",
            },
            "'step', 'exp_avg', 'exp_avg_sq', 'max_exp_avg_sq'",
        )
    ],
    "L3.12": [
        edit("large_models", {"RECIPES = {": 'RECIPES = {"sgd": (2, 2, 4),'}, "sgd +8 +56 GB")
    ],
    "L3.13": [
        edit("frozen_budget", {"FROZEN_BYTES = 2": "FROZEN_BYTES = 1"}, "\n1% +201 GB +3\n")
    ],
    "L3.14": [
        edit(
            "administrative_tax",
            {"LAYER = 1\n": "LAYER = 10\n"},
            "tax = 77.1 GB",
            "1024 × 10 × 2 +67 GB",
            "assumed: 10",
        )
    ],
    "L3.15": [
        edit(
            "batch_pitfall",
            {"LAYER = 16, 1": "LAYER = 16, 0"},
            "batch_32 = 144 GB",
            "largest_batch = 14",
            "and 0 of attention scores",
        )
    ],
    "L3.16": [
        edit("custom_function", {"[2.0, 3.0,": "[2.0, 2.0,"}, "Swapped: .* passed: True")
    ],
    "L3.17": [
        added("pure_function", "each.flatten(1).norm(dim=1).argmax()", r"tensor\(\d+\)$")
    ],
    "L4.1": [
        edit(
            "orbiter",
            {
                "    if impulse.unit !=": CONVERT,
                END: 'checked_speed_change(Impulse(10, "lbf*s"))',
            },
            r"0\.0741\d+$",
            stale="expected N",
        )
    ],
    "L4.2": [added("nhwc", "conv(nhwc[:, :3, :3]).shape", r"Size\(\[1, 8, 1, 1]\)")],
    "L4.3": [
        edit(
            "metadata",
            {"examples = {": 'examples = {"a batch": torch.zeros(64, 3, 224, 224),'},
            "= 38535168 bytes",
        )
    ],
    "L4.4": [
        edit(
            "strides", {"views = {": 'views = {"mine": a[:, ::2], '}, r"mine: strides \(3, 2\)"
        )
    ],
    "L4.5": [
        edit(
            "views",
            {"results = {": TWO_RESHAPES},
            "p +new memory",
            "q +view",
        )
    ],
    "L4.6": [edit("transposing_copy", {"1024, 2048]": "1024, 2056]"}, "side = 2056")],
    "L4.7": [edit("int8", {"OUTLIER = 5.0": "OUTLIER = 50.0"}, "outlier = 50\n", "levels = 4")],
    "L4.8": [edit("fp16_underflow", {"LAYERS = 7": "LAYERS = 9"}, "first of 9 sigmoid")],
    "L4.9": [
        added(
            "transfer_paths",
            "transfer_seconds(MATRIX_BYTES, 32e9, ASSUMED_LATENCY)",
            r"0\.000135",
        ),
        added(
            "transfer_paths",
            "1000 * transfer_seconds(MATRIX_BYTES / 1000, 32e9, ASSUMED_LATENCY)",
            r"0\.01012",
        ),
    ],
    "L4.10": [edit("copy_cost", {"4, 29": "4, 19"}, "bandwidth = ")],
    "L4.11": [
        edit(
            "pipeline_rate",
            {"= 1000": "= 8000", "SIDE = 224": "SIDE = 448"},
            "uint8_rate = 4817",
            "8000 colour images of 448 × 448",
        )
    ],
    "L4.12": [
        edit(
            "loader",
            {"persistent_workers=workers > 0": "persistent_workers=False"},
            "workers_time = ",
            stale="Starting the workers is not",
        )
    ],
    "L4.13": [
        added(
            "plain_list",
            "    print(list(model.state_dict()))",
            r"\['head.weight', 'head.bias']",
        )
    ],
    "L4.14": [
        edit(
            "modes",
            {"for training in": "model.requires_grad_(False)\nfor training in"},
            "True +True +False +True +False\n",
            stale="True\n",
        )
    ],
    "L4.15": [added("renamed_key", NEW_HEAD, "size mismatch for head.bias")],
    "L4.16": [
        edit("keyword_spotter", {"64, 320": "64, 488"}, "488 +INT8 +999 924 B .* yes"),
        edit("keyword_spotter", {"64, 320": "64, 489"}, "489 +INT8 .* no", "do not bear out"),
    ],
    "L5.1": [edit("operation_log", {"= 64, 256": "= 1, 256"}, "intensity = 0.50")],
    "L5.2": [
        edit(
            "fake_tensors",
            {"optim.AdamW": "optim.SGD"},
            "peak = 80.0 GB",
            "with SGD",
            stale="Adam",
        )
    ],
    "L5.3": [edit("priced_step", {"max(op.flops / rate,": "(op.flops / rate +"}, "gap = ")],
    "L5.4": [
        edit("at_the_peak", {"= 8, 1024": "= 2, 4096"}, "total = 30.6 GB", "2 × 4096 tokens")
    ],
    "L5.5": [
        edit(
            "own_network",
            {"= 64, 224": "= 299, 224"},
            "later_peak = 15.5 GB",
            stale="not trust",
        ),
        edit("own_network", {"@cache\n": OWN_MODEL}, "flops = 21.5 GFLOP", stale="not trust"),
    ],
}

# Edits that no box asks for, and that readers make.
OTHER_EDITS = {
    "L1.1": [edit("matmul", {"[2, 4, 8, 16, 32, 64, 128, 256]": "[3, 10, 50]"}, "side = 50\n")],
    "L1.3": [
        edit(
            "call_cost",
            {"2**16": "2**10", END: "measure(torch.device('cpu'))['calls']"},
            r" 256, 1024]$",
        )
    ],
    "L1.8": [
        edit(
            "width",
            {"2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096": "3, 100"},
            "widest = 100\n",
        )
    ],
    "L2.8": [
        edit(
            "compile_benefit",
            {"JOBS = {": 'JOBS = {"mine": (10**6, 0),'},
            "mine +1 000 000 +0 +7.5",
        )
    ],
    "L2.9": [
        edit("break_even", {"1450, 2150": "1450, 1400"}, "ResNet-50 .* ∞\n", "images = ∞")
    ],
    "L3.3": [edit("tape", {"AT = 2.0": "AT = 1.0"}, "at x = 1\\.")],
    "L3.7": [edit("reverse_graph", {"784, 256": "100, 50"}, "100 → 50 → 10", stale="784")],
    "L4.9": [
        edit(
            "transfer_paths",
            {"BANDWIDTHS = {": 'BANDWIDTHS = {"USB": 1e9, '},
            "USB .* 4.00 ms",
            "pcie3 = 0.254",
        )
    ],
    "L4.12": [edit("loader", {"[16, 64, 256]": "[32, 128]"}, "batch = 32\n", " rate = ")],
    "L5.3": [edit("priced_step", {"= 2, 128": "= 1, 512"}, "gap = ")],
    "L5.5": [
        edit(
            "own_network",
            {"@cache\n": "def product_flops(*_):\n    return 0\n\n\n@cache\n"},
            "flops = 0 GFLOP",
            "not price .*convolution",
        ),
    ],
}
