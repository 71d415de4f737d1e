"""How much slower is a short session that keeps recompiling, on hypothetical rates?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.repayment import resnet_seconds

# Images in all, and compilations.
SESSIONS = {"once": (10_000, 10), "eleven": (10_000, 11), "each_run": (100_000, 10)}


def session_seconds(images: int, compilations: int) -> tuple[float, float]:
    """The whole session run eagerly, and run compiled with its compilations paid for."""
    compiling, eager, compiled = resnet_seconds()
    return images * eager, images * compiled + compilations * compiling


def one_decimal(number: float, unit: str) -> Value:
    return Value(number, unit, digits=len(str(int(number))) + 1)


def summary(data: Data) -> dict[str, Value]:
    values = {}
    for name, session in SESSIONS.items():
        eager, compiled = session_seconds(*session)
        values[f"{name}_eager"] = one_decimal(eager, "s")
        values[f"{name}_compiled"] = one_decimal(compiled, "s")
        values[f"{name}_slowdown"] = one_decimal(compiled / eager, "×")
    return values


TEXT = {
    "vi": {
        "caption": "Thời gian của một buổi sửa mã ResNet-50, tính cho từng trường hợp "
        "theo số liệu giả định.",
        "header": "tổng số ảnh|số lần biên dịch|chạy tức thời|có biên dịch|lâu gấp",
    },
    "en": {
        "caption": "An editing session with the hypothetical ResNet-50, "
        "counted in several ways.",
        "header": "images in all|compilations|eager|compiled|slower by",
    },
}


def show(data: Data, lang: str) -> Result:
    values = summary(data)
    rows: list[list[Value | int]] = [
        [*session, *(values[f"{name}_{key}"] for key in ("eager", "compiled", "slowdown"))]
        for name, session in SESSIONS.items()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
