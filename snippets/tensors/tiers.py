"""What lies between an operation's name and the chip that runs it?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT: Data = {
    "vi": {
        "caption": "Ba cấp bên dưới một phép toán, mỗi cấp trả lời một câu hỏi.",
        "alt": "Từ phép toán đi xuống cấp hệ thống, cấp tính toán số học, "
        "cấp phần cứng, tới chip.",
        "labels": [
            "y = conv2d(x, w)",
            "cấp hệ thống: chạy khi nào, dùng vùng nhớ nào?\n"
            "lập lịch, quản lý bộ nhớ, tối ưu tài nguyên",
            "cấp tính toán số học: tính bằng thuật toán nào?\nGEMM, chia ô, im2col, hợp nhất",
            "cấp phần cứng: kernel nào của chip này?\n"
            "kiểu dữ liệu, bố cục, căn chỉnh địa chỉ, đồng bộ",
            "CPU, GPU, TPU, vi điều khiển",
        ],
    },
    "en": {
        "caption": "Three tiers beneath an operation, each answering one question.",
        "alt": "From an operation down through the system, numerical and hardware tiers.",
        "labels": [
            "y = conv2d(x, w)",
            "system tier: when, and in which memory?\n"
            "scheduler, memory manager, resource optimiser",
            "numerical tier: by which algorithm?\nGEMM, tiling, im2col, fusion",
            "hardware tier: with which of this chip's kernels?\n"
            "dtype, layout, alignment, synchronisation",
            "CPU, GPU, TPU, microcontroller",
        ],
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    places = zip([0, 1, 2.2, 3.4, 4.4], [GREY, BLUE, GREEN, ORANGE, GREY], strict=True)
    boxes = {
        label: Box(label, 0, row, color)
        for label, (row, color) in zip(text["labels"], places, strict=True)
    }
    arrows = [Arrow(a, b) for a, b in zip(text["labels"], text["labels"][1:], strict=False)]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.62))


if __name__ == "__main__":
    report(show)
