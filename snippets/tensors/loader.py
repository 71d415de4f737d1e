"""How fast does a DataLoader deliver MNIST from memory, and do workers help?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch
from torch.utils.benchmark import Timer
from torch.utils.data import DataLoader, TensorDataset

from helpers.images import load_images
from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio, typical

DEVICES = ("cpu",)
MOST_IMAGES = 2048
BATCH_SIZES = [16, 64, 256]
BATCH, WORKERS = 64, 2


def make_loader(dataset: TensorDataset, batch: int, workers: int) -> DataLoader:
    """A spawned worker must import the data set's class: torch's own always can be."""
    return DataLoader(
        dataset, batch, shuffle=True, num_workers=workers, persistent_workers=workers > 0
    )


def sliced(dataset: TensorDataset, batch: int) -> Iterator[Sequence[torch.Tensor]]:
    """Shuffled batches with no loader: one indexing call a tensor, not one an image."""
    for indices in torch.randperm(len(dataset)).split(batch):
        yield [tensor[indices] for tensor in dataset.tensors]


def label_total(batches: Iterable[Sequence[torch.Tensor]]) -> int:
    return sum(int(labels.sum()) for _, labels in batches)


def time_passes(dataset: TensorDataset, batch: int) -> dict[str, list[float]]:
    rivals: dict[str, Callable[[], object]] = {
        "sliced": lambda: label_total(sliced(dataset, batch)),
        "no_workers": partial(label_total, make_loader(dataset, batch, 0)),
        "two_workers": partial(label_total, make_loader(dataset, batch, WORKERS)),
    }
    for one_pass in rivals.values():  # this pass also starts the workers
        assert one_pass() == int(dataset.tensors[1].sum())
    return time_rivals(rivals, torch.device("cpu"), samples=5)


def main() -> None:
    dataset = TensorDataset(torch.rand(MOST_IMAGES, 784), torch.randint(10, (MOST_IMAGES,)))
    ways: dict[str, Callable[[], int]] = {
        "indexing": lambda: label_total(sliced(dataset, BATCH)),
        "no workers": partial(label_total, make_loader(dataset, BATCH, 0)),
        f"{WORKERS} workers": partial(label_total, make_loader(dataset, BATCH, WORKERS)),
    }
    for name, one_pass in ways.items():
        seconds = Timer("one_pass()", globals={"one_pass": one_pass}).timeit(3).median
        print(f"{name}: {len(dataset) / seconds:.0f} images a second")


def measure(device: torch.device) -> Data:
    train, _ = load_images("mnist", device)
    # A slice would hand the storage of the whole data set to every spawned worker.
    dataset = TensorDataset(*(tensor[:MOST_IMAGES].clone() for tensor in train))
    return {
        "images": len(dataset),
        "image_bytes": train.images[0].nbytes,
        "batches": BATCH_SIZES,
        "seconds": [time_passes(dataset, batch) for batch in BATCH_SIZES],
    }


def images_per_second(data: Data, seconds: list[float]) -> list[float]:
    return [data["images"] / reading for reading in seconds]


def handover(data: Data, batch: int) -> Value:
    """What a batch from the workers takes beyond its predicted share of the loading."""
    seconds = data["seconds"][data["batches"].index(batch)]
    pairs = zip(seconds["two_workers"], seconds["no_workers"], strict=True)
    return duration([(two - none / WORKERS) * batch / data["images"] for two, none in pairs])


def summary(data: Data) -> dict[str, Value]:
    batch = min(data["batches"], key=lambda timed: abs(timed - BATCH))
    seconds = data["seconds"][data["batches"].index(batch)]
    rate = images_per_second(data, seconds["no_workers"])
    return {
        "images": Value(data["images"]),
        "batch": Value(batch),
        "images_per_second": typical(rate),
        "rate": typical(rate, "MB/s", data["image_bytes"] / 1e6),
        "per_image": typical(seconds["no_workers"], "µs", 1e6 / data["images"]),
        "per_batch": duration([s * batch / data["images"] for s in seconds["no_workers"]]),
        "handover": handover(data, batch),
        "small_handover": handover(data, min(data["batches"])),
        "slicing_speedup": ratio(seconds["no_workers"], seconds["sliced"]),
        "workers_time": ratio(seconds["two_workers"], seconds["no_workers"]),
    }


def claims(data: Data) -> Claims:
    sizes = [{name: median(s) for name, s in one.items()} for one in data["seconds"]]
    return {
        "slicing_wins": all(
            1.5 * one["sliced"] < min(one["no_workers"], one["two_workers"]) for one in sizes
        ),
        "workers_lose": sizes[0]["two_workers"] > 1.5 * sizes[0]["no_workers"],
    }


TEXT = {
    "vi": {
        "caption": "Một lượt duyệt qua {} ảnh MNIST đã nằm sẵn trong bộ nhớ, có xáo trộn. "
        "Không tính lượt đầu, lúc các tiến trình con (worker) khởi động lần thứ nhất.",
        "alt": "Số ảnh mỗi giây theo kích thước batch, với ba cách tạo batch.",
        "batch": "kích thước batch",
        "rate": "số ảnh mỗi giây",
        "sliced": "lấy theo chỉ số",
        "no_workers": "bộ nạp, 0 worker",
        "two_workers": "bộ nạp, {} worker",
    },
    "en": {
        "caption": "One shuffled pass over {} MNIST images that are already in memory. "
        "The first pass, in which the workers first start, is not counted.",
        "alt": "Images a second against batch size, for three ways of making batches.",
        "batch": "batch size",
        "rate": "images a second",
        "sliced": "indexing the tensors",
        "no_workers": "loader, no workers",
        "two_workers": "loader, {} workers",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for name in ("sliced", "no_workers", "two_workers"):
        rates = [images_per_second(data, seconds[name]) for seconds in data["seconds"]]
        plot_samples(axes, data["batches"], rates, label=text[name].format(WORKERS))
    logarithmic(axes)
    axes.set(xlabel=text["batch"], ylabel=text["rate"])
    axes.set_xticks(data["batches"], map(str, data["batches"]))
    axes.set_xticks([], minor=True)
    legend_above(figure)
    return Result(text["caption"].format(data["images"]), figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
