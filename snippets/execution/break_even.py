"""After how many examples has a compilation paid for itself, on hypothetical rates?"""

import math

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.repayment import HYPOTHETICAL, break_even, resnet_seconds


def main() -> None:
    compile_seconds, eager_rate, compiled_rate = 30, 1450, 2150  # rates in images a second
    images = break_even(compile_seconds, 1 / eager_rate, 1 / compiled_rate)
    print(f"repaid after {images:.0f} images, or {images / eager_rate:.0f} s of eager running")


def whole(examples: float) -> Value:
    return Value(round(examples) if math.isfinite(examples) else "∞")


def summary(data: Data) -> dict[str, Value]:
    compile_seconds, eager, compiled = resnet_seconds()
    images = break_even(compile_seconds, eager, compiled)
    gains = [row[1] / row[0] for row in HYPOTHETICAL.values()]
    engine_gains = [row[2] / row[0] for row in HYPOTHETICAL.values()]
    return {
        "compile_time": Value(compile_seconds, "s"),
        "eager_image": Value(eager * 1e6, "µs"),
        "compiled_image": Value(compiled * 1e6, "µs"),
        "gain": Value(100 * (eager / compiled - 1), "%"),
        "images": whole(images),
        "images_rounded": Value(images, digits=3),
        "payback_time": Value(images * eager, "s", digits=2),
        "least_speedup": Value(min(gains), "×", digits=2),
        "most_speedup": Value(max(gains), "×", digits=2),
        "least_tensorrt": Value(min(engine_gains), "×", digits=2),
        "most_tensorrt": Value(max(engine_gains), "×", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Số liệu giả định, không phải số đo: số mẫu mỗi giây trên A100, batch 32. "
        "Điểm hoà vốn tính bằng số mẫu, với thời gian biên dịch dài nhất.",
        "header": "mô hình|chạy tức thời|đã biên dịch|TensorRT|thời gian biên dịch (s)|"
        "điểm hoà vốn",
    },
    "en": {
        "caption": "Hypothetical, not measured: examples a second on an A100, batch 32. "
        "The break-even is in examples, for the longest compile time.",
        "header": "model|eager|compiled|TensorRT|compile (s)|break-even",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list[list[Value | float | str | None]] = []
    for name, (eager, compiled, engine, least, most) in HYPOTHETICAL.items():
        examples = whole(break_even(most, 1 / eager, 1 / compiled))
        rows.append([name, eager, compiled, engine, f"{least}–{most}", examples])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
