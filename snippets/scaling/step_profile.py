"""Which operations does the time of a training step go to, and when?"""

from collections import Counter
from collections.abc import Callable

import torch
from torch import nn
from torch.profiler import profile

from helpers.plots import BLUE, GREY, ORANGE, chart
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value, duration
from shared.gpt_timing import gpt_and_loss, training_step

DEVICES = ("cpu", "cuda")
PHASES = ("forward", "backward", "update")
PRODUCTS = ("mm", "addmm")


def profiled(step: Callable[[], None]) -> profile:
    for _ in range(2):  # the first steps make the optimizer's state and fill caches
        step()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()  # or their kernels would run into the profile
    with profile() as profiler:
        step()
    return profiler


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Your model, input and loss here.
    model = nn.TransformerEncoderLayer(256, 4, 1024, dropout=0, batch_first=True).to(device)
    x = torch.randn(4, 128, 256, device=device)  # batch, tokens, width
    profiler = profiled(training_step(model, lambda: model(x).square().mean()))
    order = "self_cpu_time_total" if device == "cpu" else "self_device_time_total"
    print(profiler.key_averages().table(sort_by=order, row_limit=8))
    profiler.export_chrome_trace("step.json")
    print("saved the timeline as step.json")


def measure(device: torch.device) -> Data:
    with cpu_threads(1):
        step = training_step(*gpt_and_loss(device))
        tries = [profiled(step) for _ in range(3)]
    profiler = min(tries, key=lambda p: p.events().self_cpu_time_total)  # the least disturbed
    host = [e for e in profiler.events() if e.device_type.name == "CPU"]
    origin = min(e.time_range.start for e in host)
    spans: Data = {phase: [] for phase in (*PHASES, "products", "others")}
    calls: Counter[str] = Counter()
    micros: Counter[str] = Counter()
    for event in host:
        span = [round(event.time_range.start - origin), round(event.time_range.elapsed_us())]
        name = event.name.removeprefix("aten::")
        if name in PHASES:
            spans[name].append(span)
        elif name != event.name:
            on_cpu = device.type == "cpu"
            calls[name] += 1
            micros[name] += (
                event.self_cpu_time_total if on_cpu else event.self_device_time_total
            )
            if name in PRODUCTS or event.self_cpu_time_total > 20:
                spans["products" if name in PRODUCTS else "others"].append(span)
    operations = [[name, calls[name], spent] for name, spent in micros.most_common()]
    return {"operations": operations, "spans": spans}  # in microseconds


def share(data: Data, chosen: Callable[[str], bool]) -> float:
    total = sum(spent for _, _, spent in data["operations"])
    return sum(spent for name, _, spent in data["operations"] if chosen(name)) / total


def summary(data: Data) -> dict[str, Value]:
    return {
        "products": Value(100 * share(data, PRODUCTS.__contains__), "%", digits=2),
        "attention": Value(100 * share(data, lambda name: "attention" in name), "%", digits=2),
        "gelu": Value(100 * share(data, lambda name: "gelu" in name), "%", digits=2),
        "calls": Value(sum(calls for _, calls, _ in data["operations"])),
    }


def claims(data: Data) -> Claims:
    (_, forward), (_, backward) = data["spans"]["forward"][0], data["spans"]["backward"][0]
    return {
        "products_lead": data["operations"][0][0] in PRODUCTS,
        "backward_is_longer": backward > forward,
    }


TEXT = {
    "vi": {
        "caption": "Bước nhanh nhất trong ba bước đã ghi lại. Dòng thời gian vẽ các lời gọi ở "
        "phía CPU, bỏ qua những lời gọi rất ngắn. Bảng liệt kê tám phép toán có thời gian "
        "riêng lớn nhất.",
        "alt": "Dòng thời gian của ba giai đoạn, các phép nhân ma trận và các phép toán khác.",
        "lanes": "lượt xuôi|lượt ngược|cập nhật|nhân ma trận|phép toán khác",
        "time": "thời gian (ms)",
        "header": "phép toán|số lần gọi|thời gian riêng|tỷ lệ",
    },
    "en": {
        "caption": "The quickest of three profiled steps. The timeline draws the CPU's calls, "
        "without the briefest. The table lists the eight operations with the most self time.",
        "alt": "A timeline of the three phases, the matrix products and other operations.",
        "lanes": "forward|backward|update|products|others",
        "time": "time (ms)",
        "header": "operation|calls|self time|share",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], height=2.2)
    lanes = {**dict.fromkeys(PHASES, GREY), "products": BLUE, "others": ORANGE}
    for lane, (name, colour) in enumerate(lanes.items()):
        bars = [(start / 1e3, length / 1e3) for start, length in data["spans"][name]]
        axes.broken_barh(bars, (lane - 0.35, 0.7), color=colour, linewidth=0)
    axes.set_yticks(range(len(lanes)), text["lanes"].split("|"))
    axes.set(xlabel=text["time"], ylim=(len(lanes) - 0.5, -0.5))
    rows = [
        (
            f"`{name.removeprefix('_scaled_dot_product_')}`",
            calls,
            duration(spent / 1e6),
            Value(100 * share(data, name.__eq__), "%", digits=2),
        )
        for name, calls, spent in data["operations"][:8]
    ]
    return Result(text["caption"], figure, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
