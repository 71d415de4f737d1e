"""Why a machine could not run a snippet."""

from dataclasses import dataclass

from book.project import Words

# By code, in Vietnamese and English. Snippets raise the first seven, as `Needs`.
REASONS = {
    "compiler": ("cần trình biên dịch C++", "needs a C++ compiler"),
    "headers": (
        "cần các tệp header của Python (gói python3-dev trên Debian và Ubuntu)",
        "needs Python's header files (python3-dev on Debian and Ubuntu)",
    ),
    "compiling": (
        "cần trình biên dịch chạy được; bản trên máy báo lỗi: {}",
        "needs a compiler that works: {}",
    ),
    "package": ("cần gói {}", "needs the package {}"),
    "device": ("cần có thiết bị {}", "needs a {} device"),
    "capability": (
        "cần GPU có compute capability từ {} trở lên",
        "needs a GPU of compute capability {} or later",
    ),
    "mps": ("cần tính năng mà MPS không có: {}", "needs what MPS lacks: {}"),
    "memory": ("{} không còn đủ bộ nhớ trống", "needs more free {} memory"),
    "kernels": ("cần bản torch hỗ trợ GPU này", "needs a torch built for this GPU"),
    "busy": (
        "GPU đang bị chương trình khác chiếm dụng",
        "needs the GPU, which another program holds",
    ),
}


@dataclass(frozen=True)
class SkipReason:
    text: str  # in English
    code: str | None = None  # None for an author's own sentence, which is not translated
    arguments: tuple[str, ...] = ()


def needs(code: str, *alternatives: str) -> SkipReason:
    return SkipReason(Words(REASONS)("en", code, " or ".join(alternatives)), code, alternatives)
