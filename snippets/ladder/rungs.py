"""Which rungs lead from hand-written loops to a framework?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Cái thang trừu tượng. Mỗi bậc làm thay bạn thêm một việc.",
        "alt": "Bốn bậc từ dưới lên: vòng lặp viết tay, BLAS và LAPACK, NumPy, framework.",
        "loops": "Vòng lặp viết tay\ntừng con số một",
        "blas": "BLAS, LAPACK\nchương trình con cho ma trận",
        "numpy": "NumPy\nbiểu thức trên cả mảng",
        "framework": "Theano, TensorFlow,\nPyTorch, JAX\nchương trình khả vi",
        "speed": "+ tốc độ",
        "ease": "+ dễ dùng",
        "gradients": "+ gradient",
        "left": [
            "bạn còn phải lo:\nmọi thứ",
            "bạn còn phải lo:\nvùng nhớ, đạo hàm",
            "bạn còn phải lo:\nđạo hàm, thiết bị",
            "bạn còn phải lo:\ný nghĩa của dữ liệu",
        ],
    },
    "en": {
        "caption": "The ladder of abstraction. Each rung takes one more job off your hands.",
        "alt": "Four rungs from the bottom: hand-written loops, BLAS, NumPy, frameworks.",
        "loops": "Hand-written loops\none number at a time",
        "blas": "BLAS, LAPACK\nroutines on matrices",
        "numpy": "NumPy\nexpressions on whole arrays",
        "framework": "Theano, TensorFlow,\nPyTorch, JAX\ndifferentiable programs",
        "speed": "+ speed",
        "ease": "+ ease of use",
        "gradients": "+ gradients",
        "left": [
            "left to you:\neverything",
            "left to you:\nbuffers, derivatives",
            "left to you:\nderivatives, devices",
            "left to you:\nwhat the data means",
        ],
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    rungs = {"loops": GREY, "blas": ORANGE, "numpy": GREEN, "framework": BLUE}
    boxes = {}
    for level, (name, color) in enumerate(rungs.items()):
        boxes[name] = Box(text[name], 0.1, 3 - level, color)
        boxes[f"left of {name}"] = Box(text["left"][level], 1.1, 3 - level, None)
    arrows = [
        Arrow("loops", "blas", text["speed"]),
        Arrow("blas", "numpy", text["ease"]),
        Arrow("numpy", "framework", text["gradients"]),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=1.15))


if __name__ == "__main__":
    report(show)
