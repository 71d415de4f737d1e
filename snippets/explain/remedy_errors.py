"""Does a change speed a step up by as much as `explain` says?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.accuracy import percent, recorded

CHANGES = {
    "TF32": ("GPT-2: TF32", "GPT-2: TF32"),
    "fused optimizer": ("+ bộ tối ưu dạng hợp nhất", "+ a fused optimiser"),
    "bfloat16": ("+ trọng số BF16", "+ BF16 weights"),
    "torch's norm and GELU": ("+ LayerNorm và GELU của torch", "+ torch's LayerNorm and GELU"),
    "fused attention": ("+ attention hợp nhất", "+ fused attention"),
    "compiled": ("+ biên dịch", "+ compiling"),
    "aligned vocabulary": (
        "+ cỡ bộ từ vựng là bội của 64",
        "+ a vocabulary in multiples of 64",
    ),
    "batch of 32": ("+ batch 32 thay cho 8", "+ a batch of 32, for 8"),
    "torchtune compiled": ("Llama 3B: biên dịch", "Llama 3B: compiling"),
    "torchtune checkpointed": ("+ lưu điểm kích hoạt", "+ checkpointing"),
}


def summary(data: Data) -> dict[str, Value]:
    errors = [abs(error) for _, _, error in recorded("gpu")["ratios"]]
    return {"mean": percent(sum(errors) / len(errors)), "worst": percent(max(errors))}


TEXT = {
    "vi": {
        "caption": "Thông lượng sau mỗi thay đổi so với ngay trước đó, trên A100.",
        "header": "Thay đổi|Dự đoán|Đã công bố|Sai số",
    },
    "en": {
        "caption": "Throughput after each change over that just before it, on an A100.",
        "header": "Change|Predicted|Published|Error",
    },
}


def show(data: Data, lang: str) -> Result:
    found = {name: (gain, error) for name, gain, error in recorded("gpu")["ratios"]}
    rows: list[list[Value | str]] = []
    for change, names in CHANGES.items():
        gain, error = found[change]
        gains = Value(gain, "×"), Value(gain / (1 + error), "×")
        rows.append([names[lang == "en"], *gains, percent(error)])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
