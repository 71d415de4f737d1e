"""Which sections of the chapter build on which?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

PLACES = {  # column, row, colour
    "frame": (1, 0, GREY),
    "execution": (0, 1, BLUE),
    "differentiation": (1, 1, BLUE),
    "abstraction": (2, 1, BLUE),
    "step": (1.7, 2.2, GREEN),
    "choice": (0.3, 2.2, GREEN),
    "close": (1, 3.3, ORANGE),
}
PROBLEMS = ("execution", "differentiation", "abstraction")

TEXT = {
    "vi": {
        "caption": "Mười ba mục. Mũi tên đi từ một phần tới những phần có dùng kết quả của nó.",
        "alt": "Mục 1 đến 3 dẫn tới ba bài toán, rồi tới hai phần áp dụng và phần kết.",
        "frame": "1–3. Đặt vấn đề",
        "execution": "4. Thực thi",
        "differentiation": "5. Vi phân",
        "abstraction": "6–7. Trừu tượng",
        "step": "11. Một bước\nhuấn luyện",
        "choice": "8–10. Nền tảng,\ntriển khai, lựa chọn",
        "close": "12–13. Ngộ nhận và tổng kết",
    },
    "en": {
        "caption": "The thirteen sections. An arrow leads to a part that uses the one before.",
        "alt": "Sections 1 to 3 lead to the three problems, then to two uses and the close.",
        "frame": "1–3. The questions",
        "execution": "4. Execution",
        "differentiation": "5. Differentiation",
        "abstraction": "6–7. Abstraction",
        "step": "11. One\ntraining step",
        "choice": "8–10. Platforms,\ndeployment, choice",
        "close": "12–13. Fallacies and summary",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {name: Box(text[name], *place) for name, place in PLACES.items()}
    arrows = [Arrow("frame", problem) for problem in PROBLEMS]
    for use in ("step", "choice"):
        arrows += [*(Arrow(problem, use) for problem in PROBLEMS), Arrow(use, "close")]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.75))


if __name__ == "__main__":
    report(show)
