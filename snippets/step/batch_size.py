"""How much cheaper does an example become when more of them share one step?"""

import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.training_step import TrainingStep


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for batch in [1, 32, 1024]:
        step = TrainingStep(device, batch=batch)
        seconds = Timer("step()", globals={"step": step}).blocked_autorange().median
        print(f"batch {batch:4} on {device}: {seconds / batch * 1e6:.1f} µs an example")


def measure(device: torch.device) -> Data:
    batches = [2**power for power in range(11 if device.type == "cpu" else 18)]
    rivals = {str(batch): TrainingStep(device, batch=batch) for batch in batches}
    return {"device": device.type, "batches": batches, "seconds": time_rivals(rivals, device)}


def per_example(data: Data, batch: int) -> list[float]:
    return [seconds / batch for seconds in data["seconds"][str(batch)]]


def summary(data: Data) -> dict[str, Value]:
    largest = data["batches"][-1]
    return {
        "workload": Value(f"≤ {Value(largest)}"),
        "largest": Value(largest),
        "alone": duration(per_example(data, 1)),
        "in_32": duration(per_example(data, 32)),
        "in_largest": duration(per_example(data, largest)),
        "gain": ratio(per_example(data, 1), per_example(data, largest)),
    }


def claims(data: Data) -> Claims:
    costs = [median(per_example(data, batch)) for batch in data["batches"]]
    return {"batching_pays": costs[0] > 10 * costs[-1]}


TEXT = {
    "vi": {
        "caption": "Thời gian một bước chia cho số mẫu trong batch, với tầng ẩn rộng 256.",
        "alt": "Thời gian cho mỗi mẫu giảm khi batch lớn lên, rồi chững lại.",
        "batch": "kích thước batch",
        "time": "thời gian mỗi mẫu (µs)",
        "measured": "đo được",
        "free": "nếu việc thêm mẫu không tốn gì",
    },
    "en": {
        "caption": "The time of a step divided by its number of examples, at hidden width 256.",
        "alt": "The time for each example falls as the batch grows, then levels off.",
        "batch": "batch size",
        "time": "time per example (µs)",
        "measured": "measured",
        "free": "if more examples were free",
    },
}


def show(data: Data, lang: str) -> Result:
    text, batches = TEXT[lang], data["batches"]
    figure, axes = chart(text["alt"])
    samples = [per_example(data, batch) for batch in batches]
    plot_samples(axes, batches, samples, scale=1e6, label=text["measured"])
    quickest_step = min(median(seconds) for seconds in data["seconds"].values())
    free = [1e6 * quickest_step / batch for batch in batches]
    axes.plot(batches, free, "--", color=GREY, label=text["free"])
    logarithmic(axes)
    axes.set(xlabel=text["batch"], ylabel=text["time"])
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
