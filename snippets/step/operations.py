"""Which operations does PyTorch really dispatch in one training step?"""

from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.step_costs import ASSUMED_LAUNCHES, paper_costs
from shared.training_step import TrainingStep


class CallLog(TorchDispatchMode):
    """Sees every call on its way from the dispatcher to a kernel."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[dict[str, Any]] = []

    def __torch_dispatch__(
        self, op: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        out = op(*args, **(kwargs or {}))
        if op.namespace == "aten":
            name = op.overloadpacket.__name__
            touched = (*args, *out) if isinstance(out, tuple) else (*args, out)
            moved = sum(t.nbytes for t in touched if torch.is_tensor(t))
            call = {"name": name, "view": op.is_view, "bytes": moved, "flops": 0}
            if name in ("mm", "addmm"):  # 2mkn; the last argument is (k, n)
                call["flops"] = 2 * out.numel() * args[-1].shape[0]
            self.calls.append(call)
        return out


def main() -> None:
    step = TrainingStep(torch.device("cpu"))
    with CallLog() as log:
        step()  # or any code of your own
    working = [call for call in log.calls if not call["view"]]
    for call in working:
        print("{name:28}{flops:9} FLOP{bytes:9} B".format(**call))
    print(f"{len(working)} working operations in {len(log.calls)} calls")


def measure(device: torch.device) -> Data:
    step = TrainingStep(device)
    with CallLog() as forward:
        loss = step.loss()
    with CallLog() as backward:
        loss.backward()
    with CallLog() as update:
        step.optimiser.step()
    return {"forward": forward.calls, "backward": backward.calls, "update": update.calls}


PHASES = ("forward", "backward", "update")


def tally(data: Data, *phases: str) -> dict[str, int]:
    """A view only relabels memory: it is a call, but it computes and moves nothing."""
    calls = [call for phase in phases for call in data[phase]]
    working = [call for call in calls if not call["view"]]
    return {
        "calls": len(calls),
        "working": len(working),
        "flops": sum(call["flops"] for call in working),
        "bytes": sum(call["bytes"] for call in working),
    }


def summary(data: Data) -> dict[str, Value]:
    forward, backward, update = (tally(data, phase) for phase in PHASES)
    step = tally(data, *PHASES)
    return {
        "calls": Value(step["calls"]),
        "pass_calls": Value(forward["calls"] + backward["calls"]),
        "working": Value(step["working"]),
        "views": Value(step["calls"] - step["working"]),
        "flops": Value(step["flops"] / 1e6, "MFLOP"),
        "backward_ratio": Value(backward["flops"] / forward["flops"], "×"),
        "bytes": byte_size(step["bytes"], digits=2),
        "update_bytes": byte_size(update["bytes"], digits=2),
        "update_share": Value(100 * update["bytes"] / step["bytes"], "%", digits=2),
    }


def claims(data: Data) -> Claims:
    forward, backward, update = (tally(data, phase) for phase in PHASES)
    return {
        "backward_like_forward": 1 <= backward["flops"] / forward["flops"] < 1.1,
        "more_than_assumed": tally(data, *PHASES)["working"] > ASSUMED_LAUNCHES,
        "update_moves_most": update["bytes"] > max(forward["bytes"], backward["bytes"]),
    }


TEXT = {
    "vi": {
        "caption": "Bảng trên so sánh ước lượng trên giấy với kết quả đếm; bảng dưới liệt kê "
        "các phép toán làm việc thật. Khi đếm FLOP, ta chỉ tính các phép nhân ma trận.",
        "compare": ["Đại lượng", "Trên giấy", "Đếm được"],
        "list": ["Giai đoạn", "Các phép toán làm việc thật", "Số lần gọi tạo view"],
        "forward": "Lượt xuôi",
        "backward": "Lượt ngược",
        "update": "Cập nhật",
        "bytes": "dữ liệu",
        "working": "Số phép toán làm việc thật",
        "calls": "Tổng số lần gọi",
    },
    "en": {
        "caption": "The paper model beside the real counts, then the working operations. "
        "Counted FLOPs are those of matrix products.",
        "compare": ["Quantity", "On paper", "Counted"],
        "list": ["Phase", "Working operations", "View calls"],
        "forward": "Forward",
        "backward": "Backward",
        "update": "Update",
        "bytes": "data",
        "working": "Working operations",
        "calls": "All calls",
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    paper, step = paper_costs(), tally(data, *PHASES)
    compared: list[list[Any]] = []
    for phase in PHASES[:2]:
        compared.append([f"{text[phase]}, FLOP", paper[phase][0], tally(data, phase)["flops"]])
    for phase in PHASES:
        assumed = byte_size(paper[phase][1]) if phase in paper else None
        counted = byte_size(tally(data, phase)["bytes"])
        compared.append([f"{text[phase]}, {text['bytes']}", assumed, counted])
    compared += [[text[count], ASSUMED_LAUNCHES, step[count]] for count in ("working", "calls")]
    listed = []
    for phase in PHASES:
        names = Counter(call["name"] for call in data[phase] if not call["view"])
        cells = [f"`{name}`" + (f" ×{n}" if n > 1 else "") for name, n in names.items()]
        listed.append([text[phase], ", ".join(cells), len(data[phase]) - names.total()])
    return Result(
        text["caption"], Table(text["compare"], compared), Table(text["list"], listed)
    )


if __name__ == "__main__":
    report(show, summary, claims, measure)
