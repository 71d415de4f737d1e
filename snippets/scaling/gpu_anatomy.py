"""How is a GPU built, and where does a kernel keep its numbers?"""

from matplotlib.patches import Rectangle

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Cấu tạo của một H100. Bộ nhớ càng gần các đơn vị tính toán thì càng nhỏ "
        "và càng nhanh.",
        "alt": "132 SM, SM nào cũng có đơn vị tính toán, thanh ghi và bộ nhớ chia sẻ. Các SM "
        "đọc bộ nhớ chính của GPU qua bộ nhớ đệm L2; bus PCIe nối GPU với CPU.",
        "inside": "128 lõi FP32\n4 Tensor Core|thanh ghi\n256 kB|bộ nhớ chia sẻ\nvà L1: 256 kB",
        "below": "bộ nhớ đệm L2, dùng chung cho mọi SM: 50 MB|"
        "bộ nhớ chính (HBM), nơi chứa tensor: 80 GB|CPU và bộ nhớ của CPU",
    },
    "en": {
        "caption": "An H100. The nearer a memory is to the arithmetic, the smaller and "
        "faster it is.",
        "alt": "132 SMs, each with its own arithmetic units, registers and shared memory, "
        "reach the GPU's main memory through one L2 cache. PCIe joins the GPU to the CPU.",
        "inside": "128 FP32 cores\n4 Tensor Cores|registers\n256 kB|"
        "shared memory\nand L1: 256 kB",
        "below": "L2 cache, common to all the SMs: 50 MB|"
        "main memory (HBM), which holds the tensors: 80 GB|the CPU and its memory",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    cache, memory, host = text["below"].split("|")
    boxes = {
        "cache": Box(cache, 1, 4, BLUE),
        "memory": Box(memory, 1, 5.1, BLUE),
        "host": Box(host, 1, 6.5, GREY),
        "more": Box("· · ·", 1, 1.6, None),
        "edge": Box("", 2, 0, None),
    }
    arrows = [Arrow("memory", "cache"), Arrow("host", "memory", "PCIe")]
    for column, number in [(0.15, 1), (1.85, 132)]:
        boxes[f"{number}"] = Box(f"SM {number}", column, -0.15, None)
        for row, label in enumerate(text["inside"].split("|")):
            boxes[f"{number} {row}"] = Box(label, column, 0.6 + row, GREEN if row else ORANGE)
        arrows.append(Arrow("cache", f"{number} 2"))
    figure = draw_boxes(text["alt"], boxes, arrows, row_height=0.6)
    for left in (0.15, 1.85):
        frame = Rectangle((left, 0.05), 1, 3.55, fill=False, color=GREY, clip_on=False)
        figure.axes[0].add_patch(frame)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show)
