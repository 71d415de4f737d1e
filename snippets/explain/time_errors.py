"""How far is `explain` from published timings, on models that its fit did not see?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.accuracy import percent, recorded

# For each kind of run: the target for its mean error, and its name in each language.
KINDS = {
    "llama, prefill": (0.10, "Llama: prefill", "Llama: prefill"),
    "llama, LoRA": (0.10, "Llama: LoRA", "Llama: LoRA"),
    "QLoRA": (0.15, "Llama: QLoRA", "Llama: QLoRA"),
    "adapters, compiled": (None, "Llama: adapter, đã biên dịch", "Llama: adapters, compiled"),
    "generating": (0.15, "Llama: sinh văn bản", "Llama: generating"),
    "generating, compiled": (
        0.15,
        "Llama: sinh văn bản, đã biên dịch",
        "Llama: generating, compiled",
    ),
    "FSDP on eight GPUs": (0.15, "MPT: FSDP trên tám GPU", "MPT: FSDP on eight GPUs"),
    "transformers, training": (0.15, "Transformer: huấn luyện", "Transformers: training"),
    "transformers, compiled": (None, "Transformer: đã biên dịch", "Transformers: compiled"),
    "vision, inference": (0.10, "Mạng xử lý ảnh: suy luận", "Vision: inference"),
    "vision, training": (0.15, "Mạng xử lý ảnh: huấn luyện", "Vision: training"),
    "vision, compiled": (0.15, "Mạng xử lý ảnh: đã biên dịch", "Vision: compiled"),
    "float32": (0.07, "Transformer ở FP32", "Transformers in FP32"),
    "the book's H100": (None, "MLP nhỏ trên H100 của sách", "A small MLP, on the book's H100"),
    "all": (None, "Tất cả", "All"),
}


def summary(data: Data) -> dict[str, Value]:
    from book.predictor.pricing.gpu import FACTORS

    record = recorded("gpu")
    whole, cards = record["kinds"]["all"], record["float32"]
    return {
        "runs": Value(whole["cases"]),
        "families": Value(whole["families"]),
        "width": Value(whole["width"], digits=3),
        "factors": Value(len(FACTORS)),
        **{name: percent(whole[name]) for name in ("mean", "worst", "roofline", "in_range")},
        "fp32": percent(record["kinds"]["float32"]["mean"]),
        "p4": percent(cards["p4"]["mean"]),
        "a100": percent(cards["a100-80"]["mean"]),
        **{name.replace(" ", "_"): Value(value, digits=2) for name, value in FACTORS.items()},
    }


TEXT = {
    "vi": {
        "caption": "Sai số trung bình về thời gian của roofline đơn giản và của `explain`. Hai "
        "cột cuối nói về `seconds_range`: tỷ lệ số đo nằm trong khoảng, và trung vị của tỷ số "
        "giữa cận trên và cận dưới.",
        "header": "Loại bước|Số lượt chạy|Roofline|`explain`|Mục tiêu|Lệch nhiều nhất|"
        "Nằm trong khoảng|Độ rộng khoảng",
    },
    "en": {
        "caption": "The mean error of the time, for a plain roofline and for `explain`. The "
        "last two columns are of `seconds_range`: the share of runs inside it, and the median "
        "of its high end over its low end.",
        "header": "Step|Runs|Roofline|`explain`|Target|Worst|In range|Width",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = []
    for kind, (target, vietnamese, english) in KINDS.items():
        row = recorded("gpu")["kinds"][kind]
        shares = row["roofline"], row["mean"], target, row["worst"], row["in_range"]
        name, width = (
            vietnamese if lang == "vi" else english,
            Value(row["width"], "×", digits=2),
        )
        rows.append([name, row["cases"], *map(percent, shares), width])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
