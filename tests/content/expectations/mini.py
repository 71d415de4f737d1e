PRINTS = {
    "mini/circle": r"epoch  1: loss 0\.67\n(.*\n){19}95\.3% of new points right",
    "mini/circle main_adam": r"step 1: -0\.100 -0\.100\n.*\nstep 3: -0\.300 -0\.300",
    "mini/circle main_loader": r"(epoch \d: \[\[\d, \d\], \[\d, \d\], \[\d\]\]\s*){2}",
    "mini/circle main_modes": r"Dropout in evaluation: \[10\.0, 20\.0, 30\.0, 40\.0\]\n"
    r"BatchNorm in training: \[-1\.34, -0\.45, 0\.45, 1\.34\]\n.* \[-1\.16,",
    "mini/descent": r"with ReLU: 9\d\.\d% .*\nwithout ReLU: [56]\d\.\d% ",
    "mini/descent main_linear": r"y: \[\[2\.0\]\]\n.* x: \[\[-8\.0\]\]\n.* w: \[-16\.0\]",
    "mini/descent main_loss": r"0\.69, gradient \+0\.50 -0\.50\n"
    r".* 0\.05, gradient \+0\.05 -0\.05\n.* 3\.05, gradient \+0\.95 -0\.95",
    "mini/on_mnist": r"one step: [\d.]+ s; ten epochs: [\d.]+ hours",
    "mini/speed": r"(width \d+, batch \d+: mini \d+ µs, PyTorch \d+ µs\s*){3}",
}


def set_times(row, name, like, other, factor):
    """Makes `name` in one row take `factor` times as long as `other` in the row `like`."""

    def distort(data):
        rows = data["rows"]
        rows[row][name] = [factor * seconds for seconds in rows[like][other]]

    return distort


DISTORTIONS = {
    "mini/circle": {"learns": lambda d: d.update(accuracy=0.85)},
    "mini/descent": {
        "learns": lambda d: d["bent"].update(accuracy=0.85),
        "straight_fails": lambda d: d["straight"].update(accuracy=0.7),
    },
    "mini/on_mnist": {"hours": lambda d: d.update(mini=[0.3])},
    "mini/speed": {
        "python_wins_when_tiny": set_times(0, "mini", 0, "torch", 1.05),
        "torch_wins_when_large": set_times(-1, "mini", -1, "torch", 5),
        "torch_grows_far_less": set_times(-1, "torch", 0, "torch", 100),
        "grows_less_than_batch": set_times(-1, "mini", -3, "mini", 24),
    },
}
