"""How many bytes a second must the data pipeline deliver to keep the model busy?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

IMAGES_PER_SECOND = 1000
SIDE = 224
VALUES_PER_IMAGE = SIDE * SIDE * 3
BATCH, WORKERS, PREFETCH = 64, 4, 2
PCIE4 = 32e9


def required_rate(images_per_second: float, values: int, bytes_per_value: int) -> float:
    return images_per_second * values * bytes_per_value


def budget(bytes_per_value: int) -> dict[str, Value]:
    rate = required_rate(IMAGES_PER_SECOND, VALUES_PER_IMAGE, bytes_per_value)
    batch = BATCH * VALUES_PER_IMAGE * bytes_per_value
    return {
        "rate": Value(rate / 1e6, "MB/s", digits=4),
        "batch": byte_size(batch),
        "copy": Value(batch / PCIE4 * 1e3, "ms", digits=2),
        "queue": byte_size(WORKERS * PREFETCH * batch),
    }


def summary(data: Data) -> dict[str, Value]:
    return {
        "step": Value(BATCH / IMAGES_PER_SECOND * 1e3, "ms", digits=2),
        "per_image": Value(1e3 / IMAGES_PER_SECOND, "ms", digits=2),
        "batches_ahead": Value(WORKERS * PREFETCH),
        **{f"uint8_{name}": value for name, value in budget(1).items()},
        **{f"float32_{name}": value for name, value in budget(4).items()},
    }


TEXT: Data = {
    "vi": {
        "caption": "Giả sử mỗi giây mô hình xử lý {rate} ảnh màu {side} × {side}.",
        "rate": "nhịp cần đạt",
        "batch": "một batch {batch} ảnh",
        "copy": "chép batch đó qua PCIe 4.0",
        "queue": "{ahead} batch nạp trước",
        "quantity": "đại lượng",
    },
    "en": {
        "caption": "A model assumed to consume {rate} colour images of "
        "{side} × {side} a second.",
        "rate": "required rate",
        "batch": "one batch of {batch}",
        "copy": "copying it over PCIe 4.0",
        "queue": "{ahead} prefetched batches",
        "quantity": "quantity",
    },
}


def show(data: Data, lang: str) -> Result:
    sizes = {
        "rate": IMAGES_PER_SECOND,
        "side": SIDE,
        "batch": BATCH,
        "ahead": WORKERS * PREFETCH,
    }
    text = {name: words.format(**sizes) for name, words in TEXT[lang].items()}
    narrow, wide = budget(1), budget(4)
    rows = [[text[name], narrow[name], wide[name]] for name in narrow]
    return Result(text["caption"], Table([text["quantity"], "`uint8`", "`float32`"], rows))


if __name__ == "__main__":
    report(show, summary)
