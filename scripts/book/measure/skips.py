"""Why a machine could not run a snippet."""

import re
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

# Records of format 1 hold only the English sentence.
FORMAT_1_SENTENCES = {
    "compiler": r"needs a C\+\+ compiler",
    "package": r"needs the package (.*)",
    "device": r"needs a (\w+)(?: or (\w+))? device",
    "capability": r"needs a GPU of compute capability (.*) or later",
    "mps": r"needs what MPS lacks(?:: )?(.*)",
}


@dataclass(frozen=True)
class SkipReason:
    text: str  # in English
    code: str | None = None  # None for an author's own sentence, which is not translated
    arguments: tuple[str, ...] = ()


def reason_of_format_1(text: str) -> SkipReason:
    for code, pattern in FORMAT_1_SENTENCES.items():
        if match := re.fullmatch(pattern, text):
            return SkipReason(text, code, tuple(g for g in match.groups() if g is not None))
    return SkipReason(text)


def needs(code: str, *alternatives: str) -> SkipReason:
    return SkipReason(
        ENGLISH_REASONS[code].format(" or ".join(alternatives)), code, alternatives
    )


def needs_device(kinds: tuple[str, ...]) -> SkipReason:
    return needs("device", *(kind.upper() for kind in kinds))
