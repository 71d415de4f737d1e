"""Why a machine could not run a snippet."""

from dataclasses import dataclass

# By code, in English and Vietnamese. Snippets raise the first seven, as `Needs`.
REASONS = {
    "compiler": ("needs a C++ compiler", "cần trình biên dịch C++"),
    "headers": (
        "needs Python's header files (python3-dev on Debian and Ubuntu)",
        "cần các tệp header của Python (gói python3-dev trên Debian và Ubuntu)",
    ),
    "compiling": (
        "needs a compiler that works: {}",
        "cần trình biên dịch chạy được; bản trên máy báo lỗi: {}",
    ),
    "package": ("needs the package {}", "cần gói {}"),
    "device": ("needs a {} device", "cần có thiết bị {}"),
    "capability": (
        "needs a GPU of compute capability {} or later",
        "cần GPU có compute capability từ {} trở lên",
    ),
    "mps": ("needs what MPS lacks: {}", "cần tính năng mà MPS không có: {}"),
    "memory": ("needs more free {} memory", "{} không còn đủ bộ nhớ trống"),
    "kernels": ("needs a torch built for this GPU", "cần bản torch hỗ trợ GPU này"),
    "busy": (
        "needs the GPU, which another program holds",
        "GPU đang bị chương trình khác chiếm dụng",
    ),
}
ENGLISH_REASONS = {code: english for code, (english, _) in REASONS.items()}
VIETNAMESE_REASONS = {code: vietnamese for code, (_, vietnamese) in REASONS.items()}


@dataclass(frozen=True)
class SkipReason:
    text: str  # in English
    code: str | None = None  # None for an author's own sentence, which is not translated
    arguments: tuple[str, ...] = ()


def needs(code: str, *alternatives: str) -> SkipReason:
    return SkipReason(
        ENGLISH_REASONS[code].format(" or ".join(alternatives)), code, alternatives
    )


def needs_device(kinds: tuple[str, ...]) -> SkipReason:
    return needs("device", *(kind.upper() for kind in kinds))
