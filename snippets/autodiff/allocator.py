"""Why does a GPU look full when few tensors are alive?"""

from collections.abc import Iterator

import torch

from helpers.plots import BLUE, GREY, chart, legend_above
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, median, ratio

DEVICES = ("cuda",)
PIECE = 2**24  # bytes


def allocate(size: int, device: torch.device) -> torch.Tensor:
    return torch.empty(size, dtype=torch.uint8, device=device)


def fragment_memory(device: torch.device) -> Iterator[str]:
    """Allocate and free in an awkward order, pausing after each stage."""
    tensors = [allocate(64 * PIECE, device)]
    yield "one_large"
    tensors.clear()
    yield "freed"
    tensors = [allocate(PIECE, device) for _ in range(64)]
    yield "many_small"
    del tensors[::2]
    yield "holes"
    tensors.append(allocate(16 * PIECE, device))  # larger than any hole
    yield "medium"
    tensors.clear()
    torch.cuda.empty_cache()
    yield "emptied"


def memory_counters(device: torch.device) -> tuple[int, int]:
    return torch.cuda.memory_allocated(device), torch.cuda.memory_reserved(device)


def allocate_from_driver(device: torch.device) -> None:
    allocate(PIECE, device)
    torch.cuda.empty_cache()


def main() -> None:
    if not torch.cuda.is_available():
        print("This needs a CUDA GPU.")
        return
    for stage in fragment_memory(torch.device("cuda")):
        allocated, reserved = torch.cuda.memory_allocated(), torch.cuda.memory_reserved()
        print(
            f"{stage:10} allocated {allocated / 1e6:5.0f} MB, reserved {reserved / 1e6:5.0f} MB"
        )


def measure(device: torch.device) -> Data:
    allocate_from_driver(device)  # starts CUDA, and leaves nothing cached
    before = memory_counters(device)
    stages = {}
    for stage in fragment_memory(device):
        allocated, reserved = memory_counters(device)
        stages[stage] = {"allocated": allocated - before[0], "reserved": reserved - before[1]}
    # Not in turns: emptying the cache for one rival would slow the other.
    seconds = time_rivals({"cached": lambda: allocate(PIECE, device)}, device)
    seconds |= time_rivals({"driver": lambda: allocate_from_driver(device)}, device)
    return {"device": device.type, "piece": PIECE, "stages": stages, "seconds": seconds}


def summary(data: Data) -> dict[str, Value]:
    stages, seconds = data["stages"], data["seconds"]
    return {
        "kept": byte_size(stages["freed"]["reserved"]),
        "holes": byte_size(stages["holes"]["reserved"] - stages["holes"]["allocated"]),
        "request": byte_size(16 * data["piece"]),
        "cached": duration(seconds["cached"]),
        "driver": duration(seconds["driver"]),
        "speedup": ratio(seconds["driver"], seconds["cached"]),
    }


def claims(data: Data) -> Claims:
    reserved = {stage: counters["reserved"] for stage, counters in data["stages"].items()}
    seconds = data["seconds"]
    return {
        "freed_stays_reserved": data["stages"]["freed"]["allocated"] <= 0 < reserved["freed"],
        "blocks_are_reused": reserved["many_small"] <= reserved["one_large"],
        "fragments": reserved["medium"] > reserved["holes"],
        "cache_is_faster": median(seconds["driver"]) > 5 * median(seconds["cached"]),
    }


TEXT = {
    "vi": {
        "caption": "Bộ nhớ đang cấp phát cho tensor và bộ nhớ PyTorch giữ chỗ, qua sáu chặng.",
        "alt": "Các cặp thanh cho thấy phần giữ chỗ không giảm khi giải phóng tensor.",
        "allocated": "đang cấp phát (allocated)",
        "reserved": "giữ chỗ (reserved)",
        "one_large": "1. một tensor lớn",
        "freed": "2. giải phóng nó",
        "many_small": "3. 64 tensor nhỏ",
        "holes": "4. giải phóng xen kẽ",
        "medium": "5. thêm tensor cỡ vừa",
        "emptied": "6. xoá hết, empty_cache",
        "header": "Cấp rồi trả một tensor nhỏ|Thời gian",
        "cached": "dùng khối có sẵn",
        "driver": "xin trình điều khiển (driver)",
    },
    "en": {
        "caption": "Memory allocated to tensors and reserved by PyTorch, through six stages.",
        "alt": "Pairs of bars: reserved memory does not fall when tensors are freed.",
        "allocated": "allocated",
        "reserved": "reserved",
        "one_large": "1. one large tensor",
        "freed": "2. free it",
        "many_small": "3. 64 small tensors",
        "holes": "4. free every other one",
        "medium": "5. add a medium one",
        "emptied": "6. free all, empty_cache",
        "header": "Allocating and freeing a small tensor|Time",
        "cached": "through the cache",
        "driver": "through the driver",
    },
}


def show(data: Data, lang: str) -> Result:
    text, stages = TEXT[lang], data["stages"]
    order = sorted(stages, key=text.__getitem__)  # the labels are numbered
    figure, axes = chart(text["alt"], 3.3)
    for counter, color, shift in [("allocated", BLUE, -0.19), ("reserved", GREY, 0.19)]:
        sizes = [stages[stage][counter] / 1e6 for stage in order]
        rows = [row + shift for row in range(len(stages))]
        axes.barh(rows, sizes, 0.38, color=color, label=text[counter])
    axes.set_yticks(range(len(stages)), [text[stage] for stage in order])
    axes.invert_yaxis()
    axes.set(xlabel="MB")
    axes.locator_params(axis="x", nbins=4)
    legend_above(figure)
    times = [(text[route], duration(data["seconds"][route])) for route in ("cached", "driver")]
    return Result(text["caption"], figure, Table(text["header"].split("|"), times))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
