"""In what order should the questions about a framework be asked?"""

from itertools import pairwise

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, RED
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Ba bộ lọc chỉ trả lời có hoặc không. Ta chỉ chấm điểm những ứng viên qua "
        "được cả ba.",
        "alt": "Ứng viên phải qua ba bộ lọc (mô hình, phần mềm, phần cứng) rồi mới được xếp "
        "hạng.",
        "start": "mọi ứng viên",
        "model": "Mô hình: có đủ phép toán?\ncó hỗ trợ rẽ nhánh?",
        "software": "Phần mềm: hợp hệ điều hành,\nbộ lưu trữ, bộ tăng tốc?",
        "hardware": "Phần cứng: đủ bộ nhớ, kịp\nthời hạn, đủ điện năng?",
        "rank": "đo, rồi xếp hạng",
        "out": "bị loại",
        "yes": "có",
        "no": "không",
    },
    "en": {
        "caption": "The three filters answer only yes or no. Scores are for the candidates "
        "that pass all three.",
        "alt": "Candidates pass a model, a software and a hardware filter, then are ranked.",
        "start": "all candidates",
        "model": "Model: every operator?\nits branches and shapes?",
        "software": "Software: the operating system,\nstorage and accelerator?",
        "hardware": "Hardware: within memory,\ndeadline and power?",
        "rank": "measure, then rank",
        "out": "out",
        "yes": "yes",
        "no": "no",
    },
}


def show(data: Data, lang: str) -> Result:
    text, filters = TEXT[lang], ["model", "software", "hardware"]
    boxes = {"start": Box(text["start"], 0.5, 0, None)}
    arrows = [Arrow("start", "model")]
    for index, name in enumerate(filters):
        boxes[name] = Box(text[name], 0.5, 1 + 1.7 * index, BLUE)
        boxes[f"{name} out"] = Box(text["out"], 2, 1 + 1.7 * index, RED)
        arrows.append(Arrow(name, f"{name} out", text["no"], color=RED))
    boxes["rank"] = Box(text["rank"], 0.5, 6, GREEN)
    arrows += [Arrow(a, b, text["yes"]) for a, b in pairwise([*filters, "rank"])]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.58))


if __name__ == "__main__":
    report(show)
