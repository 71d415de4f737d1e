"""Does a keyword spotter fit a microcontroller with 256 kB of RAM and 1 MB of flash?"""

from helpers.plots import BLUE, ORANGE, RED, chart, legend_above
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.ds_cnn import SMALL, WIDE, ds_cnn, layer_costs

FLASH_LIMIT, RAM_LIMIT = 1_000_000, 256_000  # bytes
BYTES_PER_VALUE = {"FP32": 4, "INT8": 1}


def footprint(
    parameters: int,
    live_values: int,
    bytes_per_value: int,
) -> tuple[int, int]:
    """Bytes of flash, for the weights, and of RAM, for the activations."""
    return parameters * bytes_per_value, live_values * bytes_per_value


def fits(flash: int, ram: int, flash_limit: int, ram_limit: int) -> bool:
    return flash <= flash_limit and ram <= ram_limit


def totals(channels: int) -> tuple[int, int]:
    """Parameters add up over the layers; live values do not, since a buffer is reused."""
    costs = layer_costs(ds_cnn(channels))
    return sum(c.parameters for c in costs), max(c.live_values for c in costs)


def main() -> None:
    for channels in (SMALL, WIDE):
        for dtype, size in BYTES_PER_VALUE.items():
            flash, ram = footprint(*totals(channels), size)
            verdict = "fits" if fits(flash, ram, FLASH_LIMIT, RAM_LIMIT) else "does not fit"
            print(
                f"{channels} channels, {dtype}: {flash} B of flash, {ram} B of RAM: {verdict}"
            )


def footprints() -> dict[tuple[int, str], tuple[int, int]]:
    return {
        (channels, dtype): footprint(*totals(channels), size)
        for channels in (SMALL, WIDE)
        for dtype, size in BYTES_PER_VALUE.items()
    }


def summary(data: Data) -> dict[str, Value]:
    values, sizes = {"wide_channels": Value(WIDE)}, footprints()
    for prefix, channels in [("", SMALL), ("wide_", WIDE)]:
        parameters, live_values = totals(channels)
        work = sum(c.multiply_adds for c in layer_costs(ds_cnn(channels)))
        values[f"{prefix}parameters"] = Value(parameters)
        values[f"{prefix}live_values"] = Value(live_values)
        values[f"{prefix}multiply_adds"] = Value(work)
        for dtype in BYTES_PER_VALUE:
            flash, ram = sizes[channels, dtype]
            for part, size in [("flash", flash), ("ram", ram), ("total", flash + ram)]:
                values[f"{prefix}{dtype.lower()}_{part}"] = Value(size, "B")
    return values


def claims(data: Data) -> Claims:
    fit = {key: fits(*size, FLASH_LIMIT, RAM_LIMIT) for key, size in footprints().items()}
    return {
        "small_fits": fit[SMALL, "FP32"] and fit[SMALL, "INT8"],
        "wide_needs_int8": fit[WIDE, "INT8"] and not fit[WIDE, "FP32"],
    }


TEXT = {
    "vi": {
        "caption": "Các tầng của DS-CNN-S, kèm lượng flash và RAM mà mạng này và một biến thể "
        "rộng hơn cần dùng. Số liệu được tính từ hình dạng các tensor của mô-đun, không phải "
        "đo trên vi điều khiển.",
        "alt": "Flash và RAM của hai mô hình ở FP32 và INT8, theo phần trăm so với giới hạn.",
        "layers": "tầng|đầu ra|số tham số|số phép nhân-cộng|số giá trị trong RAM",
        "verdicts": "số kênh|kiểu dữ liệu|flash|mức RAM cao nhất|có vừa bộ nhớ không",
        "answers": "không|vừa",
        "channels": "kênh",
        "share": "phần trăm so với giới hạn",
        "flash": "flash (giới hạn {})",
        "ram": "RAM (giới hạn {})",
    },
    "en": {
        "caption": "DS-CNN-S layer by layer, then the flash and RAM that it and a wider "
        "variant need. Derived from the module's shapes, not run on a microcontroller.",
        "alt": "Flash and RAM of two models in FP32 and INT8, as a percentage of the limit.",
        "layers": "layer|output|parameters|multiply-adds|values in RAM",
        "verdicts": "channels|type|flash|peak RAM|fits?",
        "answers": "no|yes",
        "channels": "channels",
        "share": "percentage of the limit",
        "flash": "flash (limit {})",
        "ram": "RAM (limit {})",
    },
}


def show(data: Data, lang: str) -> Result:
    text, sizes = TEXT[lang], footprints()
    layers: list[list[str | int]] = [
        [f"`{name}`", "×".join(map(str, shape)), parameters, work, live]
        for name, shape, parameters, work, live in layer_costs(ds_cnn(SMALL))
    ]
    verdicts: list[list[Value | float | str]] = []
    for (channels, dtype), (flash, ram) in sizes.items():
        answer = text["answers"].split("|")[fits(flash, ram, FLASH_LIMIT, RAM_LIMIT)]
        verdicts.append([channels, dtype, Value(flash, "B"), Value(ram, "B"), answer])
    figure, axes = chart(text["alt"], 2.9)
    memories = [("flash", FLASH_LIMIT, BLUE), ("ram", RAM_LIMIT, ORANGE)]
    for index, (memory, limit, color) in enumerate(memories):
        rows = [row + 0.38 * (index - 0.5) for row in range(len(sizes))]
        shares = [100 * size[index] / limit for size in sizes.values()]
        label = text[memory].format(byte_size(limit))
        bars = axes.barh(rows, shares, 0.36, color=color, label=label)
        axes.bar_label(bars, fmt="%.0f%%", padding=3, size=8.5)
    axes.axvline(100, color=RED, linestyle="--")
    axes.set_yticks(range(len(sizes)), [f"{c} {text['channels']}, {t}" for c, t in sizes])
    axes.set(xlabel=text["share"])
    axes.margins(x=0.15)
    axes.invert_yaxis()
    legend_above(figure)
    by_layer = Table(text["layers"].split("|"), layers)
    return Result(
        text["caption"], by_layer, Table(text["verdicts"].split("|"), verdicts), figure
    )


if __name__ == "__main__":
    report(show, summary, claims)
