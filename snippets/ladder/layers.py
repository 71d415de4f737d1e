"""What stands between a model and the chip that runs it?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Framework như một trình biên dịch: nhận mô hình, tạo ra lịch chạy kernel.",
        "alt": "Mô hình đi qua ba bài toán để thành lịch chạy kernel trên phần cứng.",
        "model": "Mô hình: loss = f(x, w)",
        "execution": "Thực thi\nchạy lúc nào?",
        "differentiation": "Vi phân\ngiữ lại những gì?",
        "abstraction": "Trừu tượng\nchạy ở đâu?",
        "schedule": "Lịch chạy kernel và vùng nhớ của chúng",
        "micro": "vi điều khiển",
    },
    "en": {
        "caption": "A framework as a compiler: a model goes in, a kernel schedule comes out.",
        "alt": "A model passes through three problems to become kernels on some hardware.",
        "model": "The model: loss = f(x, w)",
        "execution": "Execution\nrun it when?",
        "differentiation": "Differentiation\nkeep what?",
        "abstraction": "Abstraction\nrun it where?",
        "schedule": "A schedule of kernels, and their memory",
        "micro": "microcontroller",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {"model": Box(text["model"], 1, 0, GREEN)}
    boxes["schedule"] = Box(text["schedule"], 1, 2.2, ORANGE)
    arrows = []
    chips = {"execution": "CPU", "differentiation": "GPU", "abstraction": text["micro"]}
    for column, (problem, chip) in enumerate(chips.items()):
        boxes[problem] = Box(text[problem], column, 1.1, BLUE)
        boxes[chip] = Box(chip, column, 3.2, GREY)
        arrows += [Arrow("model", problem), Arrow(problem, "schedule"), Arrow("schedule", chip)]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows))


if __name__ == "__main__":
    report(show)
