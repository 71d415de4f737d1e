"""What does each floating-point format give up?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value

# Bits of exponent and of mantissa, and the bytes that a stored value takes.
FORMATS = {"FP32": (8, 23, 4), "TF32": (8, 10, 4), "FP16": (5, 10, 2), "BF16": (8, 7, 2)}


def format_limits(exponent: int, mantissa: int) -> dict[str, float]:
    bias = 2 ** (exponent - 1) - 1
    return {
        "epsilon": 2.0**-mantissa,
        "least_normal": 2.0 ** (1 - bias),
        "least_subnormal": 2.0 ** (1 - bias - mantissa),
        "largest": (2 - 2.0**-mantissa) * 2.0**bias,
    }


def summary(data: Data) -> dict[str, Value]:
    half = format_limits(5, 10)
    return {
        "least_normal": Value(half["least_normal"]),
        "least_subnormal": Value(half["least_subnormal"]),
        "largest": Value(int(half["largest"])),
    }


TEXT = {
    "vi": {
        "caption": "Bốn định dạng. Số bit mũ quyết định miền giá trị; số bit định trị quyết "
        "định khoảng cách giữa hai số liền nhau.",
        "header": "Định dạng|Byte|Số bit mũ + định trị|Số chuẩn nhỏ nhất|Lớn nhất|"
        "Khoảng cách từ 1 tới số kế tiếp",
    },
    "en": {
        "caption": "Four formats. Exponent bits set the range; mantissa bits set the gap "
        "between neighbouring numbers.",
        "header": "Format|Bytes|Exponent + mantissa bits|Least normal|Largest|Gap after 1",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for name, (exponent, mantissa, size) in FORMATS.items():
        limits = format_limits(exponent, mantissa)
        largest = int(limits["largest"]) if name == "FP16" else limits["largest"]
        bits = f"{exponent} + {mantissa}"
        rows.append((name, size, bits, limits["least_normal"], largest, limits["epsilon"]))
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
