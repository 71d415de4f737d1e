"""When loading a batch is slow, how much of the wait do workers hide?"""

import time
from typing import Any

import torch
from torch.utils.data import DataLoader

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, duration, median, ratio

DEVICES = ("cpu",)
LOAD_SECONDS, STEP_SECONDS = 0.010, 0.005


def predicted_period(load: float, step: float, workers: int) -> float:
    return max(step, load / workers) if workers else load + step


def finish_times(workers: int, batches: int = 32) -> list[float]:
    """Both loading and training are sleeps, so that the number of cores plays no part."""
    waits: Any = [LOAD_SECONDS] * batches  # a list is a data set too
    sleep: Any = time.sleep  # with batch_size=None, the loader calls it on each item
    finished = []
    for _ in DataLoader(waits, batch_size=None, collate_fn=sleep, num_workers=workers):
        time.sleep(STEP_SECONDS)
        finished.append(time.perf_counter())
    return finished


def main() -> None:
    for workers in (0, 1, 2):
        marks = finish_times(workers)[7:]  # the first batches wait for the workers to start
        measured = (marks[-1] - marks[0]) / (len(marks) - 1) * 1e3
        predicted = predicted_period(LOAD_SECONDS, STEP_SECONDS, workers) * 1e3
        print(f"{workers} workers: {measured:.1f} ms a batch, predicted {predicted:.1f} ms")


def measure(device: torch.device) -> Data:
    periods = []
    for workers in (0, 1, 2):
        marks = finish_times(workers)[7::4]  # the first batches wait for the workers to start
        periods.append([(b - a) / 4 for a, b in zip(marks, marks[1:], strict=False)])
    return {"load": LOAD_SECONDS, "step": STEP_SECONDS, "periods": periods}


def summary(data: Data) -> dict[str, Value]:
    return {
        "load": Value(round(data["load"] * 1e3), "ms", modelled=True),
        "step": Value(round(data["step"] * 1e3), "ms", modelled=True),
        "speedup": ratio(data["periods"][0], data["periods"][2]),
    }


def claims(data: Data) -> Claims:
    periods = [median(readings) for readings in data["periods"]]
    predicted = [predicted_period(data["load"], data["step"], w) for w in range(len(periods))]
    return {
        "workers_win": periods[0] > 2 * periods[2],
        "near_prediction": all(
            0.9 < a / b < 1.5 for a, b in zip(periods, predicted, strict=True)
        ),
    }


TEXT: Data = {
    "vi": {
        "caption": "Thời gian cho mỗi batch khi việc nạp dữ liệu lâu gấp đôi bước huấn luyện. "
        "Cả hai đều được mô phỏng bằng `time.sleep`; riêng bộ nạp dữ liệu thì chạy thật.",
        "header": ["số tiến trình con", "dự đoán", "đo được"],
    },
    "en": {
        "caption": "Time per batch when loading takes twice as long as the training step. "
        "Both are simulated with `time.sleep`; the loader is real.",
        "header": ["workers", "predicted", "measured"],
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list[list[Value | int]] = []
    for workers, periods in enumerate(data["periods"]):
        predicted = round(predicted_period(data["load"], data["step"], workers) * 1e3)
        rows.append([workers, Value(predicted, "ms", modelled=True), duration(periods)])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
