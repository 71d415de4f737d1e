"""What is published about each card: its data sheet, and rates that others have measured."""

import csv
from pathlib import Path
from typing import NamedTuple


class Sheet(NamedTuple):
    """0 where a card has no such part."""

    full_name: str
    capability: float
    mebibytes: float  # as nvidia-smi reports it
    multiprocessors: float
    megahertz: float  # with boost
    cache: float  # MiB of L2
    bandwidth: float  # GB/s
    flops: float  # this and the next three in TFLOP/s: dense, and summing in float32
    tf32_flops: float
    half_flops: float
    double_flops: float
    pcie: float  # GB/s, one way
    nvlink: float


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


SHEETS = {
    card: Sheet(name, *(float(cell or 0) for cell in cells))
    for card, name, *cells in map(
        dict.values, read_rows(Path(__file__).with_name("data_sheets.csv"))
    )
}

# TFLOP/s of large products in float32 and in float16, from the reports that users sent to
# zzc0721/torch-performance-test-data. The T4 and the L4 slow down at their limit of power, so
# theirs are the sustained rates. The A100's, 248 to 259, are short bursts and are left out.
USERS = {
    "t4": (None, 24),
    "l4": (None, 55),
    "l40s": (47, None),
    "rtx3090": (25, 76),
    "rtx4060": (8.3, 33),
    "rtx4090": (54, 166),
    "rtx5090": (68, 228),
    "b200": (66, 1628),
}
# A rate that nobody measured is the data sheet's, times the share that this relative reaches
# of its own; without a relative, the median share of all cards.
RELATIVES = {
    "v100-16": "v100",
    "a100-40": "a100-80",
    "a10g": "rtx3090",
    "rtx3060": "rtx3090",
    "h100-pcie": "h100",
    "h200": "h100",
}
# The names in the published tables.
CARD_OF = {
    "A100": "a100-80",
    "A100 80GB": "a100-80",
    "A100-80GB": "a100-80",
    "A100-SXM4-80GB": "a100-80",
    "B200": "b200",
    "GeForce RTX 3090": "rtx3090",
    "GeForce RTX 4090": "rtx4090",
    "H100 80GB HBM3": "h100",
    "H200": "h200",
    "L40S": "l40s",
    "RTX 3090": "rtx3090",
    "RTX 4090": "rtx4090",
    "RTX 5090": "rtx5090",
    "V100": "v100",
}
