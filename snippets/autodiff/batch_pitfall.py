"""The weights of a 7B model fit on an 80 GB card: how large may the batch grow?"""

from functools import partial

from helpers.plots import BLUE, GREEN, GREY, ORANGE, RED, chart, legend_above
from helpers.report import Result, report
from helpers.values import Data, Value, byte_size

CARD_BYTES = 80 * 10**9
WEIGHTS_7B = 2 * 7 * 10**9
CASES = [(8, 1024), (16, 1024), (32, 1024), (8, 2048)]  # batch, sequence
LAYERS, WIDTH, HEADS, VOCABULARY = 32, 4096, 32, 32_000
SAVED_PER_LAYER, SCORES_PER_LAYER = 16, 1  # tensors


def transformer_activations(
    batch: int,
    sequence: int,
    layers: int = LAYERS,
    width: int = WIDTH,
    heads: int = HEADS,
    saved_per_layer: int = SAVED_PER_LAYER,
    dropout: bool = False,
) -> tuple[int, int]:
    """FP16 bytes that the layers save: hidden states, and attention scores."""
    # Dropout keeps masks of one byte a value, and a second copy of the scores.
    hidden = batch * layers * sequence * width * (2 * saved_per_layer + (2 if dropout else 0))
    scores = batch * layers * heads * sequence**2 * (5 if dropout else 2)
    return hidden, SCORES_PER_LAYER * scores


def loss_activations(batch: int, sequence: int, vocabulary: int = VOCABULARY) -> int:
    """FP16 logits, and the FP32 log-probabilities that the loss saves."""
    return batch * sequence * vocabulary * (2 + 4)


def activations(batch: int, sequence: int, dropout: bool = False) -> tuple[int, int, int]:
    hidden, scores = transformer_activations(batch, sequence, dropout=dropout)
    return hidden, scores, loss_activations(batch, sequence)


def main() -> None:
    for batch, sequence in CASES:
        total = WEIGHTS_7B + sum(activations(batch, sequence, dropout=False))
        verdict = "fits" if total <= CARD_BYTES else "does not fit"
        print(f"batch {batch:2}, sequence {sequence}: {total / 1e9:3.0f} GB, {verdict}")


def summary(data: Data) -> dict[str, Value]:
    free = CARD_BYTES - WEIGHTS_7B
    per_example = sum(activations(1, 1024))
    gpt2 = partial(transformer_activations, 8, 1024, layers=12, width=768, heads=12)
    return {
        "with_dropout": byte_size(sum(activations(8, 1024, dropout=True))),
        "gpt2_layers": byte_size(sum(gpt2()), 2),
        "gpt2_dropout": byte_size(sum(gpt2(dropout=True)) - sum(gpt2()), 2),
        "gpt2_loss": byte_size(loss_activations(8, 1024, vocabulary=50_257), 2),
        "weights": byte_size(WEIGHTS_7B, 2),
        "free": byte_size(free, 2),
        "free_after_adam": byte_size(free - 4 * WEIGHTS_7B, 2),
        "per_example": byte_size(per_example),
        "batch_8": byte_size(sum(activations(8, 1024))),
        "batch_32": byte_size(sum(activations(32, 1024))),
        "longer": byte_size(sum(activations(8, 2048))),
        "largest_batch": Value(free // per_example),
    }


TEXT = {
    "vi": {
        "caption": "Mô hình {:g} tỷ tham số FP16, chưa tính gradient và trạng thái bộ tối ưu. "
        "Giả định: {} tầng, độ rộng {}, {} đầu attention, bộ từ vựng gồm {} token, "
        "không dropout; mỗi tầng lưu {} tensor ẩn và {} tensor chứa các điểm số attention.",
        "alt": "Các thanh bộ nhớ xếp chồng cho từng cấu hình, so với dung lượng card.",
        "parts": "trọng số|tensor ẩn|điểm số attention|logit và mất mát",
        "case": "batch {}\nchuỗi {}",
        "card": "dung lượng card",
    },
    "en": {
        "caption": "{:g} billion FP16 parameters, before gradients and optimiser state. "
        "Assumed: {} layers, width {}, {} attention heads, a vocabulary of {}, no "
        "dropout; each layer saves {} tensors of hidden states and {} of "
        "attention scores.",
        "alt": "Stacked bars of memory for each setting, against the card's capacity.",
        "parts": "weights|hidden states|attention scores|logits and loss",
        "case": "batch {}\nsequence {}",
        "card": "the card's capacity",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for row, case in enumerate(CASES):
        sizes, left = (WEIGHTS_7B, *activations(*case)), 0.0
        parts = zip(sizes, text["parts"].split("|"), (GREY, BLUE, ORANGE, GREEN), strict=True)
        for size, label, color in parts:
            axes.barh(row, size / 1e9, 0.6, left, color=color, label=None if row else label)
            left += size / 1e9
    axes.axvline(CARD_BYTES / 1e9, color=RED, linestyle="--", label=text["card"])
    axes.set_yticks(range(len(CASES)), [text["case"].format(*case) for case in CASES])
    axes.invert_yaxis()
    axes.set(xlabel="GB")
    legend_above(figure)
    sizes_assumed = LAYERS, WIDTH, HEADS, Value(VOCABULARY), SAVED_PER_LAYER, SCORES_PER_LAYER
    return Result(text["caption"].format(WEIGHTS_7B / 2e9, *sizes_assumed), figure)


if __name__ == "__main__":
    report(show, summary)
