from distortions import bend

PRINTS = {
    "modules/checkpoint_size": r"814120 .* 81\d{4} .*\n.* 407060 .* 4[01]\d{4} ",
    "modules/forgotten_eval": r"shuffled: ([89]\d\.\d%) with .*\nsorted: \1 .*, [12]\d\.",
    "modules/freezing": r"all: 125\.8 .*\n.*last: 8\.4 .* 262 kB.*\n.*first: 67\.1 .* 262 kB",
    "modules/tree": r"block\.linear\.weight \(8, 8\)\n(.*\n){6}head\.bias \(2,\)",
}
SAYS = {
    "modules/discovery": [
        "buffer mean: torch.float64 attribute scale: torch.float32",
        "saved: ['temperature', 'mean', 'hidden.weight', 'hidden.bias']",
    ],
}
DISTORTIONS = {
    "modules/checkpoint_size": {"numbers_dominate": bend("files.1.bytes", 1.01)},
    "modules/forgotten_eval": {
        "eval_ignores_order": bend("eval_sorted", 0.998),
        "looks_plausible": bend("train_shuffled", 0.89, of="eval_shuffled"),
        "sorted_collapses": bend("train_sorted", 0.75, of="eval_sorted"),
    },
    "modules/freezing": {
        "same_storage": bend("first.bytes", 1.1),
        "position_matters": bend("first.flops", 1.5, of="last.flops"),
    },
}
