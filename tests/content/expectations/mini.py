from distortions import bend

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


DISTORTIONS = {
    "mini/circle": {"learns": lambda d: d.update(accuracy=0.85)},
    "mini/descent": {
        "learns": lambda d: d["bent"].update(accuracy=0.85),
        "straight_fails": lambda d: d["straight"].update(accuracy=0.7),
    },
    "mini/on_mnist": {"hours": lambda d: d.update(mini=[0.3])},
    "mini/speed": {
        "python_wins_when_tiny": bend("rows.0.mini", 1.05, of="rows.0.torch"),
        "torch_wins_when_large": bend("rows.-1.mini", 5, of="rows.-1.torch"),
        "torch_grows_far_less": bend("rows.-1.torch", 100, of="rows.0.torch"),
        "grows_less_than_batch": bend("rows.-1.mini", 24, of="rows.-3.mini"),
    },
}
