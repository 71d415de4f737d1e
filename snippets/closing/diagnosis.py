"""In which order should you test the possible causes of a slow step?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Sáu câu hỏi cho một bước chạy chậm. Hãy dừng ở câu trả lời “có” đầu tiên.",
        "alt": "Một chuỗi sáu câu hỏi; mỗi câu trả lời “có” dẫn tới một nguyên nhân.",
        "yes": "có",
        "no": "không",
        "last": "Kernel chậm: xem bố cục\nvà kiểu dữ liệu",
    },
    "en": {
        "caption": "Six questions for a slow step. Stop at the first yes.",
        "alt": "A chain of six questions, in which each yes leads to one cause.",
        "yes": "yes",
        "no": "no",
        "last": "A slow kernel: check the\nlayout and the data type",
    },
}
TESTS = {
    "vi": [
        ("Chỉ một vài lần gọi chậm?", "Biên dịch"),
        ("Nhanh hẳn khi dùng lại một\nbatch có sẵn trên thiết bị?", "Nạp dữ liệu"),
        ("Nhanh hẳn khi bỏ .item()\nvà print khỏi bước?", "Chờ đọc giá trị"),
        ("Giảm độ rộng một nửa mà\nthời gian không đổi?", "Phụ trội"),
        ("Số byte mỗi giây\nđã gần băng thông?", "Băng thông bộ nhớ"),
        ("Số FLOP mỗi giây đã gần mức\ntối đa của kiểu dữ liệu?", "Tính toán"),
    ],
    "en": [
        ("Are only a few calls slow?", "Compilation"),
        ("Much faster on a batch that\nis already on the device?", "The data pipeline"),
        ("Much faster without\n.item() and print?", "Waiting for a value"),
        ("Just as slow\nat half the width?", "Overhead"),
        ("Bytes a second\nnear the bandwidth?", "Memory bandwidth"),
        ("FLOPs a second near\nthis data type's peak?", "Arithmetic"),
    ],
}


def show(data: Data, lang: str) -> Result:
    text, tests = TEXT[lang], TESTS[lang]
    boxes = {f"test {len(tests)}": Box(text["last"], 0.05, len(tests), ORANGE)}
    arrows = []
    for row, (question, cause) in enumerate(tests):
        boxes[f"test {row}"] = Box(question, 0.05, row, BLUE)
        boxes[f"cause {row}"] = Box(cause, 1.1, row, ORANGE)
        arrows.append(Arrow(f"test {row}", f"cause {row}", text["yes"], color=GREEN))
        arrows.append(Arrow(f"test {row}", f"test {row + 1}", text["no"]))
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.95))


if __name__ == "__main__":
    report(show)
