"""What does one more compilation cost, in a process that has compiled before?"""

import shutil
import time
from functools import partial

import torch

from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_once, time_rivals
from helpers.values import Claims, Data, Value, duration, median
from shared.compiling import COMPILER, QUICK_SETUP, compile_checked, eight_operations
from shared.repayment import calls_to_repay

DEVICES = ("cpu",)


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    from torch._inductor.utils import fresh_cache

    x = torch.randn(10**6)
    compiled = torch.compile(eight_operations, options=QUICK_SETUP)
    compiled(x)  # the set-up that a process pays only once
    with fresh_cache():  # nothing on disk to reuse, as after an edit
        for call, y in {"same input": x, "float64 input": x.double()}.items():
            start = time.perf_counter()
            compiled(y)
            print(f"{call}: {(time.perf_counter() - start) * 1e3:.0f} ms")


def measure(device: torch.device) -> Data:
    from torch._inductor.utils import fresh_cache

    x = torch.randn(10**7, device=device)
    compile_checked(eight_operations, x)  # the set-up that a process pays only once
    torch.compiler.reset()
    compiled = torch.compile(
        eight_operations, fullgraph=True, dynamic=True, options=QUICK_SETUP
    )
    rivals = {"eager": partial(eight_operations, x), "compiled": partial(compiled, x)}
    with fresh_cache(), cpu_threads(1):  # nothing to reuse, as after an edit
        first = time_once(rivals["compiled"], device)
        return {"first": first, **time_rivals(rivals, device, samples=5)}


def summary(data: Data) -> dict[str, Value]:
    return {
        "first": Value(data["first"], "s", digits=2),
        "compiled": duration(data["compiled"]),
        "eager": duration(data["eager"]),
        "break_even": calls_to_repay(data, "first"),
    }


def claims(data: Data) -> Claims:
    return {"slower_than_eager": data["first"] > 5 * median(data["eager"])}


TEXT = {
    "vi": {
        "caption": "Biên dịch lại chuỗi phép toán, trên CPU. Lần gọi đầu chỉ được đo một lần.",
        "header": "lần gọi đầu|các lần sau|chạy tức thời|hoà vốn sau (lần gọi)",
    },
    "en": {
        "caption": "The chain of operations, compiled again on the CPU. "
        "The first call is timed once.",
        "header": "first call|later calls|eager|repaid after (calls)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    return Result(
        text["caption"], Table(text["header"].split("|"), [list(summary(data).values())])
    )


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
