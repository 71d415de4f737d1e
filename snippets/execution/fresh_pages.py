"""How much of a large operation's time goes on the fresh memory of its result?"""

import math
import sys
from collections.abc import Callable
from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio, typical
from shared.compiling import compile_checked, eight_operations
from shared.repayment import break_even

NUMBERS = 10**7


def eight_in_buffers(x: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """The same kernels and the same bytes, written to memory that exists already."""
    torch.mul(x, 2.0, out=a)
    torch.add(a, 1.0, out=b)
    torch.clamp_min(b, 0, out=a)
    torch.sub(a, 3.0, out=b)
    torch.abs(b, out=a)
    torch.mul(a, 0.5, out=b)
    torch.sub(b, 1.0, out=a)
    return torch.clamp_min(a, 0, out=b)


def page_faults(work: Callable[[], object]) -> int | None:
    if sys.platform == "win32":  # which has no getrusage
        return None
    from resource import RUSAGE_SELF, getrusage

    before = getrusage(RUSAGE_SELF).ru_minflt
    work()
    return getrusage(RUSAGE_SELF).ru_minflt - before


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    x, a, b = torch.randn(3, NUMBERS, device=device)
    ways = {"fresh": partial(eight_operations, x), "reused": partial(eight_in_buffers, x, a, b)}
    for name, work in ways.items():
        seconds = Timer("work()", globals={"work": work}).timeit(2).median
        print(f"{name:6} memory: {seconds * 1e3:6.2f} ms, page faults: {page_faults(work)}")


def measure(device: torch.device) -> Data:
    x, a, b, out = (torch.randn(NUMBERS, device=device) for _ in range(4))
    torch.testing.assert_close(eight_in_buffers(x, a, b), eight_operations(x))
    fused, _ = compile_checked(eight_operations, x)
    fused_in_buffer, _ = compile_checked(lambda x: out.copy_(eight_operations(x)), x)
    torch.testing.assert_close(fused_in_buffer(x), eight_operations(x))
    rivals: dict[str, Callable[[], object]] = {
        "fresh_eager": partial(eight_operations, x),
        "fresh_compiled": partial(fused, x),
        "reused_eager": partial(eight_in_buffers, x, a, b),
        "reused_compiled": partial(fused_in_buffer, x),
    }
    seconds = time_rivals(rivals, device, samples=7)
    faults = {name: page_faults(rivals[name]) for name in ("fresh_eager", "reused_eager")}
    return {"device": device.type, "seconds": seconds, "faults": faults}


def calls_a_second(data: Data, memory: str) -> float:
    """Calls that repay one second of compiling."""
    eager, compiled = (median(data["seconds"][f"{memory}_{m}"]) for m in ("eager", "compiled"))
    return break_even(1, eager, compiled)


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    values: dict[str, Value] = {}
    for memory in ("fresh", "reused"):
        eager, compiled = seconds[f"{memory}_eager"], seconds[f"{memory}_compiled"]
        calls = calls_a_second(data, memory)
        values |= {
            f"{memory}_faults": Value(data["faults"][f"{memory}_eager"]),
            f"{memory}_eager": duration(eager),
            f"{memory}_compiled": duration(compiled),
            f"{memory}_speedup": ratio(eager, compiled),
            f"{memory}_calls": Value(calls, digits=2) if math.isfinite(calls) else Value("∞"),
        }
    pairs = zip(seconds["fresh_eager"], seconds["reused_eager"], strict=True)
    values["fresh_share"] = typical([1 - reused / fresh for fresh, reused in pairs], "%", 100)
    return values


def claims(data: Data) -> Claims:
    time = {name: median(readings) for name, readings in data["seconds"].items()}
    on_cpu = data["device"] == "cpu"  # on a GPU, PyTorch keeps freed memory and reuses it
    later = calls_a_second(data, "reused") > 2 * calls_a_second(data, "fresh")
    return {
        "pages_dominate": time["fresh_eager"] > 2 * time["reused_eager"] if on_cpu else None,
        "fusion_still_wins": time["reused_eager"] > 3 * time["reused_compiled"],
        "repaid_later": later if on_cpu else None,
    }


TEXT = {
    "vi": {
        "caption": "Tám phép toán trên mười triệu số, ghi kết quả vào vùng nhớ mới hoặc có "
        "sẵn.",
        "header": "vùng nhớ|mới cấp|dùng lại",
        "faults": "số lỗi trang khi chạy tức thời",
        "eager": "tức thời",
        "compiled": "đã biên dịch",
        "speedup": "mức tăng tốc",
        "calls": "số lần gọi để bù một giây biên dịch",
    },
    "en": {
        "caption": "Eight operations on ten million numbers, writing to fresh or old memory.",
        "header": "memory|fresh|reused",
        "faults": "page faults, eager",
        "eager": "eager",
        "compiled": "compiled",
        "speedup": "speed-up",
        "calls": "calls to repay a second of compiling",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    rows = [
        (text[row], values[f"fresh_{row}"], values[f"reused_{row}"])
        for row in ("faults", "eager", "compiled", "speedup", "calls")
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
