"""How far can a number move when it is stored in one byte?"""

import torch

from helpers.plots import GREY, chart
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, as_modelled

DEVICES = ("cpu",)
OUTLIER = 5.0


def quantise(x: torch.Tensor) -> tuple[torch.Tensor, float, int]:
    """Spread the 256 integers over the range of x, which must include zero."""
    low, high = min(x.min().item(), 0.0), max(x.max().item(), 0.0)
    scale = (high - low) / 255 or 1.0  # all zeros: any scale will do
    zero_point = -128 - round(low / scale)
    q = (torch.round(x / scale) + zero_point).clamp(-128, 127)
    return q.to(torch.int8), scale, zero_point


def dequantise(q: torch.Tensor, scale: float, zero_point: int) -> torch.Tensor:
    return (q.float() - zero_point) * scale


def round_trip(x: torch.Tensor) -> Data:
    q, scale, zero_point = quantise(x)
    errors = dequantise(q, scale, zero_point) - x
    return {
        "scale": scale,
        "zero_point": zero_point,
        "worst": errors.abs().max().item(),
        "levels": len(q.unique()),
        "shrink": x.nbytes // q.nbytes,
        "histogram": torch.histc(errors / scale, 40, -1, 1).tolist(),
    }


def main() -> None:
    weights = 0.05 * torch.randn(256 * 784)
    spoiled = torch.cat([weights, torch.tensor([OUTLIER])])
    for name, x in {"as they are": weights, "with an outlier": spoiled}.items():
        q, scale, zero_point = quantise(x)
        worst = (dequantise(q, scale, zero_point) - x).abs().max()
        print(f"{name}: {q.nbytes} bytes, largest error {worst:.5f}, bound {scale / 2:.5f}")


def measure(device: torch.device) -> Data:
    weights = 0.05 * torch.randn(256 * 784, device=device)
    spoiled = weights.clone()
    spoiled[0] = OUTLIER
    return {"plain": round_trip(weights), "outlier": round_trip(spoiled), "value": OUTLIER}


def summary(data: Data) -> dict[str, Value]:
    plain, outlier = data["plain"], data["outlier"]
    return {
        "bound": as_modelled(Value(plain["scale"] / 2)),
        "worst": Value(plain["worst"]),
        "shrink": Value(plain["shrink"], "×"),
        "outlier": Value(data["value"], digits=1),
        "outlier_cost": Value(outlier["worst"] / plain["worst"], "×", digits=2),
        "outlier_levels": Value(outlier["levels"]),
    }


def claims(data: Data) -> Claims:
    trips = [data["plain"], data["outlier"]]
    return {
        # The margin is for the rounding of float32 itself.
        "within_bound": all(0.99 < 2 * t["worst"] / t["scale"] <= 1.001 for t in trips),
        "outlier_hurts": data["outlier"]["worst"] > 5 * data["plain"]["worst"],
    }


TEXT = {
    "vi": {
        "caption": "Trọng số ngẫu nhiên của một tầng, được đổi sang INT8 rồi đổi "
        "ngược về số thực. Nét đứt là cận ±s/2.",
        "alt": "Sai số phân bố đều trong khoảng cộng trừ nửa bước lượng tử, và không vượt ra "
        "ngoài khoảng đó.",
        "error": "sai số, tính theo bước lượng tử s",
        "count": "số trọng số",
        "plain": "nguyên trạng",
        "outlier": "có một giá trị ngoại lai",
        "header": ["trọng số", "s", "z", "s/2", "sai số lớn nhất", "số mức dùng tới"],
    },
    "en": {
        "caption": "Random weights of one layer, taken to INT8 and back. "
        "The dashed lines are the bound ±s/2.",
        "alt": "The errors spread evenly from minus to plus half a step, and never beyond.",
        "error": "error, in steps of s",
        "count": "weights",
        "plain": "as they are",
        "outlier": "with one outlier",
        "header": ["weights", "s", "z", "s/2", "largest error", "levels used"],
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    figure, axes = chart(text["alt"], 2.3)
    counts = data["plain"]["histogram"]
    axes.stairs(counts, torch.linspace(-1, 1, len(counts) + 1).tolist(), fill=True)
    for bound in (-0.5, 0.5):
        axes.axvline(bound, linestyle="--", color=GREY)
    axes.set(xlabel=text["error"], ylabel=text["count"], xticks=[-1, -0.5, 0, 0.5, 1])
    rows = [
        [text[name], t["scale"], t["zero_point"], t["scale"] / 2, t["worst"], t["levels"]]
        for name, t in [("plain", data["plain"]), ("outlier", data["outlier"])]
    ]
    return Result(text["caption"], figure, Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
