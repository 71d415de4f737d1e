from distortions import bend

PRINTS = {
    "primer/train_mnist": r"epoch 10: loss 0\.0\d+, test loss 0\.\d+, 9\d\.\d%",
    "primer/train_mnist main_loader": r"\d+ batches: [89]\d\.\d% of test images",
    "primer/autocast_memory": r"batch 64: 3\.5 MB in float32, 3\.4 MB mixed\n"
    r"batch 16384: 72\.2 MB in float32, 38\.\d MB mixed",
}
SAYS = {
    "primer/eager": ["result: tensor([1., 2.])", "x is Proxy(x)", "control flow"],
    "primer/rounding": ["1.000977 inf 0", "3.140625 1 70144"],
    "primer/reshaping": ["error: view size", "change: [99, 1,", "not: [0, 3, 1, 4, 2, 5]"],
    "primer/broadcasting": ["(3, 3): loss 1.33", "(3,): loss 0.00"],
    "primer/autograd_leaves": ["after backward: tensor([5., 7., 9.])"],
    "primer/autograd_adds_up": [
        "tensor([10., 14., 18.])",
        "clearing: tensor([5., 7., 9.])",
        "error",
    ],
    "primer/autograd_no_grad": ["error: a leaf", "tensor([-1.5000, -1.5000, -1.5000])"],
    "primer/module_registration": [
        "gain (1,) hidden.weight (16, 2) hidden.bias (16,) output.weight"
    ],
    "primer/device_moves": ["x: cpu error:"],
    "primer/mixed_precision": ["524288: skipped scale 262144", "updated logits: torch.float16"],
    "primer/save_load": ["1.running_mean", "training mode: True", "same outputs: True"],
    "primer/load_errors": ["Weights only load failed", "size mismatch"],
    "primer/resume": ["optimizer: different", "random: different", "nothing: identical"],
}


DISTORTIONS = {
    "primer/train_mnist": {
        "accurate": lambda d: d["accuracy"].append(
            97.4 if d["train_images"] == 60_000 else 89.9
        ),
        "first_epoch_does_most": bend("accuracy.0", 0.5),
        "test_loss_starts_lower": bend("loss.0", of="train_loss.0"),
        "curves_cross": bend("loss.-1", of="train_loss.-1"),
        "training_loss_falls": bend("train_loss.-1", of="train_loss.4"),
        "better_on_training_set": lambda d: d.update(train_accuracy=d["accuracy"][-1]),
        "confidently_wrong": lambda d: d["misread"][0].update(confidence=0.8),
        "four_bytes_each": lambda d: d.update(file_bytes=4.5 * d["parameters"]),
        "reload_is_exact": lambda d: d.update(reload_difference=1e-7),
    },
    "primer/autocast_memory": {
        "no_saving_when_small": lambda d: d["rows"][0].update(full=d["weights"]),
        "near_half_when_large": lambda d: d["rows"][1].update(
            mixed=d["rows"][1]["full"] * 0.62
        ),
    },
}
