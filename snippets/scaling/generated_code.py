"""What code does the compiler write for an addition followed by GELU?"""

import re
import shutil

import torch

from helpers.device import require_compiler
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.bias_gelu import bias_gelu
from shared.compiling import COMPILER, QUICK_SETUP, count_kernels

DEVICES = ("cpu", "cuda")


def generated_source(device: str) -> str:
    from torch._inductor.utils import run_and_get_code

    x, bias = torch.randn(512, 1024, device=device), torch.randn(1024, device=device)
    result, sources = run_and_get_code(torch.compile(bias_gelu, options=QUICK_SETUP), x, bias)
    torch.testing.assert_close(result, bias_gelu(x, bias), rtol=1e-4, atol=1e-4)
    return "\n".join(sources)


def loop_body(source: str) -> list[str]:
    return [line.strip() for line in source.splitlines() if re.search(r"\btmp\d+\b", line)]


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    source = generated_source("cuda" if torch.cuda.is_available() else "cpu")
    print(*loop_body(source), sep="\n")  # print(source) shows all of it


def measure(device: torch.device) -> Data:
    require_compiler(device)
    with cpu_threads(1):
        source = generated_source(str(device))
    return {"lines": loop_body(source), "kernels": count_kernels(source)["generated"]}


def accesses(data: Data) -> tuple[int, int]:
    lines = data["lines"]
    return sum("in_ptr" in line for line in lines), sum("out_ptr" in line for line in lines)


def summary(data: Data) -> dict[str, Value]:
    loads, stores = accesses(data)
    return {"lines": Value(len(data["lines"])), "loads": Value(loads), "stores": Value(stores)}


def claims(data: Data) -> Claims:
    return {"one_pass": data["kernels"] == 1 and accesses(data) == (2, 1)}


TEXT = {
    "vi": {
        "caption": "Thân vòng lặp của kernel do trình biên dịch sinh ra, đã lược bỏ tên kiểu "
        "và phép đổi kiểu.",
        "header": "lệnh",
    },
    "en": {
        "caption": "The body of the generated kernel's loop, without its types and casts.",
        "header": "statement",
    },
}


def without_types(line: str) -> str:
    line = re.sub(r"static_cast<\w+>\(([^()]*)\)", r"\1", line)
    return re.sub(r"auto |at::vec::|<float>|(?<=\d)L\b|;", "", line)


def show(data: Data, lang: str) -> Result:
    rows = [[f"`{without_types(line)}`"] for line in data["lines"]]
    return Result(TEXT[lang]["caption"], Table([TEXT[lang]["header"]], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
