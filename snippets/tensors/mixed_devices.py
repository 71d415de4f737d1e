"""What happens when one operation is given tensors from two devices?"""

from collections.abc import Callable

import torch

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value

DEVICES = ("cuda",)


def attempts(device: torch.device) -> dict[str, Callable[[], torch.Tensor]]:
    cpu, gpu = torch.ones(3), torch.ones(3, device=device)
    model = torch.nn.Linear(3, 2).to(device)
    return {
        "gpu + cpu": lambda: gpu + cpu,
        "model(cpu)": lambda: model(cpu),
        "gpu + cpu.to(device)": lambda: gpu + cpu.to(device),
        "gpu + cpu.sum()": lambda: gpu + cpu.sum(),
        "gpu[cpu.long()]": lambda: gpu[cpu.long()],
    }


def main() -> None:
    if not torch.cuda.is_available():
        print("This needs a CUDA GPU.")
        return
    for code, attempt in attempts(torch.device("cuda")).items():
        try:
            print(f"{code}: a tensor on {attempt().device}")
        except RuntimeError as error:
            print(f"{code}: {error}")


def measure(device: torch.device) -> Data:
    outcomes = []
    for code, attempt in attempts(device).items():
        try:
            outcomes.append({"code": code, "device": attempt().device.type, "error": None})
        except RuntimeError as error:
            outcomes.append({"code": code, "device": None, "error": str(error).splitlines()[0]})
    return {"device": device.type, "outcomes": outcomes}


def summary(data: Data) -> dict[str, Value]:
    return {"errors": Value(sum(bool(outcome["error"]) for outcome in data["outcomes"]))}


def claims(data: Data) -> Claims:
    add, call, _, scalar, index = data["outcomes"]
    return {
        "mixing_raises": all("device" in (one["error"] or "") for one in (add, call)),
        "scalars_and_indices_pass": scalar["device"] == index["device"] == data["device"],
    }


TEXT: Data = {
    "vi": {
        "caption": "Năm biểu thức dùng tensor từ hai thiết bị. `model` nằm trên GPU.",
        "header": ["biểu thức", "kết quả"],
        "ran": "một tensor trên `{}`",
    },
    "en": {
        "caption": "Five expressions that mix two devices. `model` is on the GPU.",
        "header": ["expression", "outcome"],
        "ran": "a tensor on `{}`",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        [f"`{one['code']}`", one["error"] or text["ran"].format(one["device"])]
        for one in data["outcomes"]
    ]
    return Result(text["caption"], Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
