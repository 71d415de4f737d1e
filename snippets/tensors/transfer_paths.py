"""How long does one matrix take on each of the four paths that it may travel?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size, duration

# Datasheet peaks in bytes a second, one way; the last two are an A100's.
BANDWIDTHS = {"PCIe 3.0 x16": 15.75e9, "PCIe 4.0 x16": 32e9, "NVLink 3.0": 300e9, "HBM": 2039e9}
ROWS, COLUMNS = 1000, 1000
MATRIX_BYTES = ROWS * COLUMNS * 4
ASSUMED_LATENCY = 10e-6


def transfer_seconds(size: float, bandwidth: float, latency: float = 0.0) -> float:
    return latency + size / bandwidth


def summary(data: Data) -> dict[str, Value]:
    pcie3, pcie4 = BANDWIDTHS["PCIe 3.0 x16"], BANDWIDTHS["PCIe 4.0 x16"]
    nvlink, hbm = BANDWIDTHS["NVLink 3.0"], BANDWIDTHS["HBM"]
    return {
        "size": byte_size(MATRIX_BYTES, 1),
        "pcie3": Value(transfer_seconds(MATRIX_BYTES, pcie3) * 1e3, "ms"),
        "pcie4": Value(transfer_seconds(MATRIX_BYTES, pcie4) * 1e3, "ms"),
        "nvlink": Value(transfer_seconds(MATRIX_BYTES, nvlink) * 1e3, "ms", digits=2),
        "hbm": Value(transfer_seconds(MATRIX_BYTES, hbm) * 1e3, "ms", digits=1),
        "hbm_over_pcie4": Value(hbm / pcie4, "×"),
        "gigabyte": Value(transfer_seconds(1e9, pcie4) * 1e3, "ms", digits=4),
        "latency": Value(ASSUMED_LATENCY * 1e6, "µs", digits=2),
        "half_size": byte_size(ASSUMED_LATENCY * pcie4),
    }


TEXT: Data = {
    "vi": {
        "caption": "Thời gian tối thiểu để chuyển ma trận {} × {} ({}), "
        "theo băng thông danh định và bỏ qua độ trễ.",
        "header": ["đường truyền", "nối giữa", "GB/s", "thời gian"],
        "ends": {"PCIe": "host và GPU", "NVLink": "hai GPU", "HBM": "GPU và bộ nhớ của nó"},
    },
    "en": {
        "caption": "The least time to move a {} × {} matrix ({}), "
        "at datasheet bandwidth and with no latency.",
        "header": ["path", "joins", "GB/s", "time"],
        "ends": {"PCIe": "host and GPU", "NVLink": "two GPUs", "HBM": "a GPU and its memory"},
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        [
            path,
            text["ends"].get(path.split(" ")[0]),
            f"{rate / 1e9:g}",
            duration(transfer_seconds(MATRIX_BYTES, rate)),
        ]
        for path, rate in BANDWIDTHS.items()
    ]
    caption = text["caption"].format(ROWS, COLUMNS, byte_size(MATRIX_BYTES, 2))
    return Result(caption, Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary)
