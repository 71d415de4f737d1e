from distortions import level

PRINTS = {
    "ladder/matmul": r"(side +\d+, (Python|NumPy|PyTorch) *: +[\d.]+ GFLOP/s\n){18}",
}
DISTORTIONS = {
    "ladder/matmul": {
        "libraries_win": level("seconds.numpy 64", 1 / 95, "seconds.python 64"),
        "same_league": level("seconds.torch 64", 3.1, "seconds.numpy 64"),
        "tiny_gains_little": level("seconds.python 2", 3.1, "seconds.torch 2"),
        "size_matters": level("seconds.torch 256", 128**3 / 95, "seconds.torch 2"),
    },
}
