"""How much memory does a 7B model need to generate, and how many tokens a second come out?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size, duration
from shared.assumptions import OVERHEAD_US

PARAMETERS, LAYERS, HEAD_WIDTH, CONTEXT = 7e9, 32, 128, 2048
BANDWIDTH, RATE = 1.7e12, 280e12  # what an A100 of 80 GB reaches: bytes/s, 16-bit FLOP/s
LAUNCHES = 40 * LAYERS  # what Llama in transformers makes, run eagerly
# Batch, heads of keys and values, bits a weight. A scale for 32 weights adds half a bit.
CASES = [(1, 32, 16), (1, 32, 8.5), (1, 32, 4.5), (32, 32, 16), (32, 32, 4.5), (32, 8, 16)]


def cache_bytes(tokens: int, heads: int) -> int:
    return 2 * LAYERS * heads * HEAD_WIDTH * 2 * tokens  # keys and values, in 16 bits


def decode_step(batch: int, heads: int, bits: float) -> tuple[float, float]:
    """The bytes that are held, and the seconds of a step whose launches cost nothing."""
    weights, cache = PARAMETERS * bits / 8, cache_bytes(batch * CONTEXT, heads)
    products = max(weights / BANDWIDTH, 2 * PARAMETERS * batch / RATE)
    return weights + cache, products + cache / BANDWIDTH


def eager_seconds(seconds: float) -> float:
    """The GPU works while Python launches, so the slower of the two sets the pace."""
    return max(seconds, LAUNCHES * OVERHEAD_US * 1e-6)


def main() -> None:
    for batch, heads, bits in CASES:
        held, seconds = decode_step(batch, heads, bits)
        print(
            f"batch {batch:2}, {heads:2} KV heads, {bits:4} bits: {held / 1e9:4.1f} GB, "
            f"{batch / eager_seconds(seconds):.0f} tokens a second, "
            f"{batch / seconds:.0f} replayed"
        )


def summary(data: Data) -> dict[str, Value]:
    short_text = {
        f"roof_{int(bits)}": Value(round(BANDWIDTH / (PARAMETERS * bits / 8)))
        for bits in (16, 8, 4.5)
    }
    return {
        "weights": byte_size(2 * PARAMETERS, 2),
        "bandwidth": Value(round(BANDWIDTH / 1e9), "GB/s"),
        "reading": duration(2 * PARAMETERS / BANDWIDTH),
        "launches": Value(LAUNCHES),
        "launching": duration(LAUNCHES * OVERHEAD_US * 1e-6),
        "eager_rate": Value(round(1 / eager_seconds(0))),
        "token": byte_size(cache_bytes(1, 32)),
        "text": byte_size(cache_bytes(CONTEXT, 32)),
        "batch_cache": byte_size(cache_bytes(32 * CONTEXT, 32)),
        "grouped_cache": byte_size(cache_bytes(32 * CONTEXT, 8)),
        **short_text,
    }


TEXT = {
    "vi": {
        "caption": "Mô hình 7 tỷ tham số trên một A100, mỗi văn bản dài 2048 token. Hai cột "
        "cuối là số token mỗi giây của cả batch, "
        "khi chạy tức thời và khi phát lại bằng CUDA graph.",
        "header": "batch|số đầu attention cho KV|số bit mỗi trọng số|bộ nhớ|"
        "token/s khi chạy tức thời|token/s khi phát lại",
    },
    "en": {
        "caption": "A 7B model on one A100, with 2048 tokens in each text. The last two "
        "columns are tokens a second for the whole batch, run eagerly and replayed as a "
        "CUDA graph.",
        "header": "batch|KV heads|bits a weight|memory|eager|replayed",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list = []
    for batch, heads, bits in CASES:
        held, seconds = decode_step(batch, heads, bits)
        rates = [round(batch / s) for s in (eager_seconds(seconds), seconds)]
        rows.append([batch, heads, int(bits), byte_size(held), *rates])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
