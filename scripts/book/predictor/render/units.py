"""Quantities in three digits, each with its unit."""


def scaled(number: float, units: list[str]) -> str:
    for unit in units:
        if number < 999.5 or unit == units[-1]:
            break
        number /= 1000
    return f"{number:.3g} {unit}" if number < 999.5 else f"{number:.0f} {unit}"


def size(count: float) -> str:
    return scaled(count, ["B", "kB", "MB", "GB", "TB"])


def duration(seconds: float) -> str:
    return scaled(seconds * 1e6, ["µs", "ms", "s"])


def work(flops: float) -> str:
    return scaled(flops, [f"{prefix}FLOP" for prefix in ("", *"kMGTP")])


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:.3g}" if value >= 0.01 else "<0.01"
