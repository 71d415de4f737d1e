"""What is alive at the peak of GPT-2's training step, by a sum on paper?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

PARAMETERS, LAYERS, WIDTH, HEADS, VOCABULARY = 124_439_808, 12, 768, 12, 50257
BATCH, LENGTH = 8, 1024


def alive_at_the_peak() -> dict[str, int]:
    """In FP32, with attention written out. No weight has a gradient yet."""
    tokens = BATCH * LENGTH
    numbers = {
        "weights": PARAMETERS,
        "moments": 2 * PARAMETERS,
        "blocks": tokens * LAYERS * 16 * WIDTH,
        "shares": tokens * LAYERS * HEADS * LENGTH,
        "loss": tokens * 3 * VOCABULARY,
    }
    return {part: 4 * count for part, count in numbers.items()}


def main() -> None:
    parts = alive_at_the_peak()
    for part, size in [*parts.items(), ("total", sum(parts.values()))]:
        print(f"{part:8} {size / 1e9:5.2f} GB")


def summary(data: Data) -> dict[str, Value]:
    parts = alive_at_the_peak()
    return {
        "total": byte_size(sum(parts.values())),
        "state": byte_size(16 * PARAMETERS, 2),
        "one_table": byte_size(parts["loss"] / 3),
    }


TEXT = {
    "vi": {
        "caption": "Những gì GPT-2 giữ vào lúc dùng nhiều bộ nhớ nhất ({} × {} token, FP32, "
        "AdamW).",
        "header": "Khoản|Số giá trị|Bộ nhớ",
        "parts": "trọng số|hai mô-men của AdamW|giá trị kích hoạt của các khối|"
        "các trọng số attention|ba bảng của hàm mất mát",
    },
    "en": {
        "caption": "What GPT-2 holds at its peak: {} × {} tokens, FP32, AdamW.",
        "header": "Part|Numbers|Memory",
        "parts": "weights|AdamW's two moments|the blocks' activations|attention's shares|"
        "the loss's three tables",
    },
}


def show(data: Data, lang: str) -> Result:
    text, sizes = TEXT[lang], map(byte_size, alive_at_the_peak().values())
    formulas = ["P", "2 P", "16 n B S d", "n B h S²", "3 B S V"]
    rows = list(zip(text["parts"].split("|"), formulas, sizes, strict=True))
    caption = text["caption"].format(BATCH, LENGTH)
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
