"""What an experiment shows, and how it is shown in a terminal or a notebook."""

import random
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.figure import Figure

from helpers.device import Needs, Skip, best_device, device_for
from helpers.values import Claims, Data, Value

REPORT_WORDS = {
    "vi": {
        "measuring": "Đang đo trên {}, với torch {}",
        "skipped": "Bỏ qua: {}",
        "figures": "Các con số:",
        "missing": "Không thể so sánh với sách, vì lần chạy này thiếu: {}",
        "differs": "Số liệu của lần chạy này không khớp với các nhận định sau trong bài:",
        "holds": "Nhận định {}: đúng",
        "fails": "Nhận định {}: không đúng trên máy này",
    },
    "en": {
        "measuring": "Measuring on {} with torch {}",
        "skipped": "Skipped: {}",
        "figures": "In numbers:",
        "missing": "Comparing with the book needs something that this run lacks: {}",
        "differs": "This run's numbers do not bear out these sentences of the text:",
        "holds": "claim {}: holds",
        "fails": "claim {}: did not hold on this machine",
    },
}
NEEDS_IN_VIETNAMESE = {
    "compiler": "cần trình biên dịch C++",
    "headers": "cần các tệp header của Python (gói python3-dev trên Debian và Ubuntu)",
    "compiling": "cần trình biên dịch chạy được; bản trên máy báo lỗi: {}",
    "package": "cần gói {}",
    "device": "cần có thiết bị {}",
    "capability": "cần GPU có compute capability từ {} trở lên",
    "mps": "cần tính năng mà MPS không có: {}",
}


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Value | float | str | None]]

    def cells(self) -> list[list[str]]:
        return [
            [str(c if isinstance(c, Value) else Value(c)) for c in row] for row in self.rows
        ]

    def __str__(self) -> str:
        lines = [[c.replace("`", "") for c in row] for row in [self.header, *self.cells()]]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


class Result:
    def __init__(self, caption: str, *parts: Figure | Table) -> None:
        self.caption = caption
        self.parts = parts


def seed_everything() -> None:
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)


def say(text: object) -> None:
    """Print, even on a console that has no µ or no Vietnamese."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "replace").decode(encoding))


def reason_in(lang: str, reason: Skip) -> str:
    if lang == "vi" and isinstance(reason, Needs):
        return NEEDS_IN_VIETNAMESE[reason.code].format(" hoặc ".join(reason.arguments))
    return str(reason)


def measure_where_possible(
    device: torch.device, measure: Callable[[torch.device], Data], lang: str = "en"
) -> Data:
    say(REPORT_WORDS[lang]["measuring"].format(device, torch.__version__))
    seed_everything()
    try:
        return measure(device)
    except Needs as reason:
        if device.type == "cpu" or reason.code != "device" or "CPU" not in reason.arguments:
            raise
    return measure_where_possible(torch.device("cpu"), measure, lang)


def show_result(result: Result) -> None:
    for number, part in enumerate(result.parts, 1):
        if isinstance(part, Table):
            say(f"{part}\n")
        elif plt.get_backend().lower() == "agg":  # no screen
            part.savefig(f"figure-{number}.png", dpi=150)
            say(f"saved figure-{number}.png")
            plt.close(part)
        else:
            plt.show(block=False)
    say(result.caption.replace("`", ""))


def report(
    show: Callable[[Data, str], Result],
    summary: Callable[[Data], Mapping[str, Value]] = lambda data: {},
    claims: Callable[[Data], Claims] = lambda data: {},
    measure: Callable[[torch.device], Data] | None = None,
    devices: tuple[str, ...] | None = None,
    lang: str = "en",
    said: Mapping[str, str] | None = None,
) -> None:
    """Measure on the best device, then show the result, its values and its claims.

    A lab gives what it `said`: its sentence for each claim, with <name> where a value goes.
    """
    words, data = REPORT_WORDS[lang], {}
    seed_everything()
    try:
        if measure:
            data = measure_where_possible(device_for(best_device(), devices), measure, lang)
    except Skip as reason:
        say(words["skipped"].format(reason_in(lang, reason)))
        return
    show_result(show(data, lang))
    try:
        if values := summary(data):
            say("\n  ".join([f"\n{words['figures']}", *(f"{n} = {values[n]}" for n in values)]))
        verdicts = {} if said == {} else claims(data)
    except LookupError as missing:  # an edit took away a size that the book quotes
        say("\n" + words["missing"].format(missing))
        verdicts = {}
    checked = {name: held for name, held in verdicts.items() if held is not None}
    if said is None:
        for name, held in checked.items():
            say(words["holds" if held else "fails"].format(name))
    elif failed := [said[name] for name in said if not checked.get(name, True)]:
        lines = [re.sub("<([a-z0-9_]+)>", lambda m: str(values[m[1]]), s) for s in failed]
        say("\n  ".join([f"\n{words['differs']}", *lines]))
    if plt.get_fignums():  # their windows would close with the program
        plt.show()
