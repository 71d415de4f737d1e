PRINTS = {
    "primer/train_mnist": r"epoch 10: loss 0\.0\d+, test loss 0\.\d+, 9\d\.\d%",
    "primer/train_mnist main_loader": r"\d+ batches: [89]\d\.\d% of test images",
    "primer/autocast_memory": r"batch 64: 3\.5 MB in float32, 3\.4 MB mixed\n"
    r"batch 16384: 72\.2 MB in float32, 38\.\d MB mixed",
}


def set_epoch(curve, epoch, value):
    def distort(data):
        data[curve][epoch] = value(data)

    return distort


DISTORTIONS = {
    "primer/train_mnist": {
        "accurate": set_epoch(
            "accuracy", -1, lambda d: 97.4 if d["train_images"] == 60_000 else 89.9
        ),
        "first_epoch_does_most": set_epoch("accuracy", 0, lambda d: 50),
        "test_loss_starts_lower": set_epoch("loss", 0, lambda d: d["train_loss"][0]),
        "curves_cross": set_epoch("loss", -1, lambda d: d["train_loss"][-1]),
        "training_loss_falls": set_epoch("train_loss", -1, lambda d: d["train_loss"][4]),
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
