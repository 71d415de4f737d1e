"""Does the compiler generate as many kernels as the graph has fusion groups?"""

import shutil
from collections.abc import Callable

import torch
from torch import fx

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.compiling import COMPILER, compile_checked, count_kernels, eight_operations
from shared.fx_graphs import Block, fusion_groups, operations_of


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    from torch._inductor.utils import run_and_get_code

    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    x = torch.randn(10**6, device=device)
    _, (source,) = run_and_get_code(torch.compile(eight_operations), x)
    print("kernels:", count_kernels(source))  # print(source) shows the kernel itself


def measure(device: torch.device) -> Data:
    cases: dict[str, tuple[Callable, torch.Tensor]] = {
        "eight_operations": (eight_operations, torch.randn(10**7, device=device)),
        "Block": (
            Block().requires_grad_(False).to(device),
            torch.randn(32, 256, device=device),
        ),
    }
    programs = {}
    for name, (program, x) in cases.items():
        graph = fx.symbolic_trace(program).graph
        written = len(operations_of(graph))
        graph.eliminate_dead_code()
        _, kernels = compile_checked(program, x)
        programs[name] = {"written": written, "groups": len(fusion_groups(graph)), **kernels}
    return {"device": device.type, "programs": programs}


def summary(data: Data) -> dict[str, Value]:
    block, chain = data["programs"]["Block"], data["programs"]["eight_operations"]
    return {
        "block_generated": Value(block["generated"]),
        "block_library": Value(block["library"]),
        "chain_generated": Value(chain["generated"]),
    }


def claims(data: Data) -> Claims:
    cases = data["programs"].values()
    return {"as_predicted": all(c["generated"] + c["library"] == c["groups"] for c in cases)}


TEXT = {
    "vi": {
        "caption": "Số nhóm đếm từ đồ thị, và số lời gọi trong mã do `torch.compile` sinh ra.",
        "header": "chương trình|số phép toán trong mã|số nhóm dự đoán|số kernel sinh ra|"
        "số lời gọi thư viện",
    },
    "en": {
        "caption": "Groups counted from the graph, and the calls that `torch.compile` wrote.",
        "header": "program|operations written|groups predicted|new kernels|library calls",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = [
        [f"`{name}`", case["written"], case["groups"], case["generated"], case["library"]]
        for name, case in data["programs"].items()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
