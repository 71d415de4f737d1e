"""What does attention compute for four tokens?"""

import torch

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value

TOKENS = ["the", "cat", "licks", "itself"]
QUERIES = [[0.0, 0.0], [0.0, 2.0], [1.0, 0.0], [2.0, 0.0]]  # seeks (a noun, a verb)
KEYS = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [1.0, 0.0]]  # is (a noun, a verb)
VALUES = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]  # hands over (cat, licking)


def shares_and_outputs() -> tuple[torch.Tensor, torch.Tensor]:
    q, k, v = torch.tensor([QUERIES, KEYS, VALUES])
    scores = q @ k.T / q.size(1) ** 0.5
    future = torch.ones_like(scores).triu(1).bool()
    shares = scores.masked_fill(future, -torch.inf).softmax(1)
    return shares, shares @ v


def main() -> None:
    for token, shares, output in zip(TOKENS, *shares_and_outputs(), strict=True):
        print(f"{token:7}", *(f"{x:.2f}" for x in shares), "->", *(f"{x:.2f}" for x in output))


def summary(data: Data) -> dict[str, Value]:
    return {"on_cat": Value(shares_and_outputs()[0][3, 1].item(), digits=2)}


def claims(data: Data) -> Claims:
    q, k, v = torch.tensor([QUERIES, KEYS, VALUES])[:, None, None]
    fused = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    return {"same_as_fused": torch.allclose(fused[0, 0], shares_and_outputs()[1], atol=1e-6)}


TEXT = {
    "vi": {
        "caption": "Mỗi hàng ứng với một token, gồm các trọng số attention mà nó dành cho "
        "từng token, và đầu ra của nó.",
        "output": "Đầu ra",
    },
    "en": {
        "caption": "One token to a row: the share that it takes from each, and its output.",
        "output": "Output",
    },
}


def show(data: Data, lang: str) -> Result:
    names = [f"`{token}`" for token in TOKENS]
    rows = [
        [name, *(f"{x:.2f}" for x in shares), "({:.2f}, {:.2f})".format(*output)]
        for name, shares, output in zip(names, *shares_and_outputs(), strict=True)
    ]
    return Result(TEXT[lang]["caption"], Table(["Token", *names, TEXT[lang]["output"]], rows))


if __name__ == "__main__":
    report(show, summary, claims)
