"""On how many devices does a 7B model fit, and how many tokens hide its traffic?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size, duration

PARAMETERS, GROUP = 7e9, 8
RATE = 400e12  # assumed: the FLOP/s that one device really gives the model
LINKS = {"NVLink": 450e9, "400 Gbit/s": 50e9, "100 Gbit/s": 12.5e9}  # bytes/s, one way
DDP_BYTES = (16 + 4) * PARAMETERS  # the buckets are a second copy of the gradients


def state_bytes(devices: int) -> float:
    """On each device, with everything sharded."""
    return 16 * PARAMETERS / devices


def traffic_seconds(bandwidth: float) -> float:
    """Three trips round the ring, two bytes a parameter: twice this without a policy."""
    return 3 * 2 * PARAMETERS * (GROUP - 1) / GROUP / bandwidth


def tokens_to_hide(bandwidth: float) -> float:
    """The tokens on each device whose arithmetic lasts as long as the traffic."""
    return traffic_seconds(bandwidth) / (6 * PARAMETERS / RATE)


def main() -> None:
    print(f"DDP holds {DDP_BYTES / 1e9:.0f} GB, FSDP {state_bytes(GROUP) / 1e9:.0f} GB")
    for link, bandwidth in LINKS.items():
        seconds, tokens = traffic_seconds(bandwidth), tokens_to_hide(bandwidth)
        print(f"{link}: {seconds:.2f} s of traffic, hidden by {tokens:.0f} tokens a device")


def summary(data: Data) -> dict[str, Value]:
    return {
        "ddp": byte_size(DDP_BYTES),
        "ddp_with_views": byte_size(state_bytes(1)),
        "two": byte_size(state_bytes(2), 2),
        "eight": byte_size(state_bytes(GROUP), 2),
        "rate": Value(round(RATE / 1e12), "TFLOP/s"),
        "fast_tokens": Value(tokens_to_hide(LINKS["NVLink"]), digits=2),
        "slow_tokens": Value(tokens_to_hide(LINKS["100 Gbit/s"]), digits=2),
    }


TEXT = {
    "vi": {
        "caption": "FSDP cho mô hình 7 tỷ tham số trên tám thiết bị nối thành một vòng. "
        "Dữ liệu được truyền ở dạng 16 bit; chưa tính độ trễ.",
        "header": "đường truyền|thời gian truyền mỗi bước|số token tối thiểu cho mỗi thiết bị",
    },
    "en": {
        "caption": "FSDP for 7 billion parameters, sent in 16 bits round a ring of eight "
        "devices, with no latency.",
        "header": "link|traffic in a step|tokens a device that hide it",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = [
        (link, duration(traffic_seconds(rate)), Value(tokens_to_hide(rate), digits=2))
        for link, rate in LINKS.items()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
