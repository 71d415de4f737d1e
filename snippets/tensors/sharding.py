"""What does each of eight devices hold and send, if they share out a 7B model's state?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

PARAMETERS, GROUP = 7e9, 8
# Bytes a parameter kept by every device, bytes shared out, and trips round the ring.
SCHEMES = {"nothing": (16, 0, 2), "optimiser": (4, 12, 2), "everything": (0, 16, 3)}


def held_and_sent(scheme: str, parameters: float, devices: int) -> tuple[float, float]:
    """Bytes on one device, and bytes that it sends in a step. What travels is 16 bits wide."""
    kept, shared, trips = SCHEMES[scheme]
    one_trip = 2 * parameters * (devices - 1) / devices
    return parameters * (kept + shared / devices), trips * one_trip


def summary(data: Data) -> dict[str, Value]:
    return {s: byte_size(held_and_sent(s, PARAMETERS, GROUP)[0]) for s in SCHEMES}


TEXT = {
    "vi": {
        "caption": "Huấn luyện mô hình 7 tỷ tham số bằng Adam trên tám thiết bị. Số byte được "
        "tính cho một thiết bị, chưa kể giá trị kích hoạt và tầng đang được ráp lại.",
        "header": "phần được chia|bộ nhớ của mỗi thiết bị|số byte gửi mỗi bước",
        "nothing": "không chia gì",
        "optimiser": "trạng thái bộ tối ưu, trọng số gốc",
        "everything": "thêm cả trọng số và gradient",
    },
    "en": {
        "caption": "Training 7 billion parameters with Adam on eight devices. Bytes are for "
        "one device, before activations and the layer that is being gathered.",
        "header": "what is sharded|held|sent in a step",
        "nothing": "nothing",
        "optimiser": "optimiser state, master weights",
        "everything": "weights and gradients too",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[tuple[str | Value, ...]] = [
        (text[s], *map(byte_size, held_and_sent(s, PARAMETERS, GROUP))) for s in SCHEMES
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
