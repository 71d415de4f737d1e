"""How does the same network fare on clothes, fed by a Dataset of our own?"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from helpers.datasets import read_dataset
from helpers.images import load_images
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.digit_pictures import draw_images, pixels_as_hex
from shared.mnist_network import make_model, predict, train_step
from shared.read_mnist import read_idx_file


class FashionDataset(Dataset[tuple[Tensor, int]]):
    """Keeps one byte a pixel, and converts an image only when it is asked for."""

    def __init__(self, images: np.ndarray, labels: np.ndarray) -> None:
        self.images = torch.tensor(images).flatten(1)
        self.labels = labels.tolist()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.images[index] / 255, self.labels[index]


def train_on(dataset: FashionDataset, device: torch.device) -> nn.Module:
    model = make_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    loader = DataLoader(dataset, batch_size=64, shuffle=True)
    for _ in range(10):
        for x, y in loader:
            train_step(model, optimizer, x.to(device), y.to(device))
    return model


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    site = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion"
    kinds = ["images-idx3", "labels-idx1"]
    files = [f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k") for kind in kinds]
    arrays = [read_idx_file(name, "fashion-mnist", site).numpy() for name in files]
    torch.manual_seed(0)
    model = train_on(FashionDataset(*arrays[:2]), device)
    x, y = next(iter(DataLoader(FashionDataset(*arrays[2:]), batch_size=10_000)))
    print(f"{(predict(model, x.to(device)).argmax(dim=1).cpu() == y).float().mean():.1%} right")


def measure(device: torch.device) -> Data:
    _, test = load_images("fashion-mnist", device)
    dataset = FashionDataset(*read_dataset("fashion-mnist")[:2])
    with cpu_threads(1):
        guesses = predict(train_on(dataset, device), test.images).argmax(dim=1)
    pairs = (10 * test.labels + guesses).cpu()
    return {
        "device": device.type,
        "train_images": len(dataset),
        "confusion": pairs.bincount(minlength=100).view(10, 10).tolist(),  # [label][guess]
        "examples": [pixels_as_hex(dataset[dataset.labels.index(k)][0]) for k in range(10)],
    }


def accuracy_of(data: Data) -> float:
    return float(100 * np.trace(data["confusion"]) / np.sum(data["confusion"]))


def share_among_tops(data: Data) -> float:
    """The percentage of errors that take a T-shirt, pullover, coat or shirt for another."""
    confusion = np.array(data["confusion"])
    tops = confusion[np.ix_([0, 2, 4, 6], [0, 2, 4, 6])]
    return float(100 * (tops.sum() - tops.trace()) / (confusion.sum() - confusion.trace()))


def summary(data: Data) -> dict[str, Value]:
    return {
        "accuracy": Value(accuracy_of(data), "%", digits=3),
        "train_images": Value(data["train_images"]),
        "among_tops": Value(share_among_tops(data), "%", digits=2),
    }


def claims(data: Data) -> Claims:
    full = data["train_images"] == 60_000
    return {
        "accurate": accuracy_of(data) >= (87 if full else 78),
        "harder_than_digits": accuracy_of(data) < (93 if full else 89),
        "tops_are_confused": share_among_tops(data) > 35,
    }


GARMENTS = {
    "vi": "áo phông,quần dài,áo len,váy liền,áo khoác,xăng đan,sơ mi,giày thể thao,túi,bốt",
    "en": "T-shirt,trousers,pullover,dress,coat,sandal,shirt,sneaker,bag,ankle boot",
}
TEXT = {
    "vi": {
        "caption": "Mười loại trang phục, và kết quả trên tập kiểm tra sau mười epoch.",
        "alt": "Mười ảnh Fashion-MNIST, mỗi loại trang phục một ảnh.",
        "class": "loại",
        "correct": "tỷ lệ đoán đúng",
        "mistaken": "hay nhầm nhất với",
    },
    "en": {
        "caption": "One image of each class, and the test results after ten epochs.",
        "alt": "Ten Fashion-MNIST images, one of each class.",
        "class": "class",
        "correct": "recognised",
        "mistaken": "most often taken for",
    },
}


def show(data: Data, lang: str) -> Result:
    text, names = TEXT[lang], GARMENTS[lang].split(",")
    confusion = np.array(data["confusion"])
    recognised = 100 * confusion.diagonal() / confusion.sum(axis=1)
    errors = confusion - np.diag(confusion.diagonal())
    rows = [
        (
            names[k],
            Value(round(recognised[k]), "%"),
            names[errors[k].argmax()] if errors[k].any() else None,
        )
        for k in recognised.argsort()
    ]
    table = Table([text["class"], text["correct"], text["mistaken"]], rows)
    return Result(text["caption"], draw_images(text["alt"], data["examples"], names, 5), table)


if __name__ == "__main__":
    report(show, summary, claims, measure)
