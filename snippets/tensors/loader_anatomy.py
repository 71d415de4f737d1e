"""Who does what inside a DataLoader with two workers?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "`DataLoader` với hai tiến trình con (worker), tô màu cam. Mỗi tiến trình "
        "có hàng đợi chỉ số riêng và tự ghép trọn một batch.",
        "alt": "Bộ lấy mẫu phân phát các chỉ số cho hai tiến trình con; các batch quay về qua "
        "một hàng đợi chung rồi được xếp lại đúng thứ tự.",
        "sampler": "bộ lấy mẫu: chọn chỉ số",
        "worker": "tiến trình con {}\nđọc, biến đổi, ghép",
        "queue": "hàng đợi kết quả, dùng chung",
        "order": "ghim (nếu cần), xếp lại thứ tự",
        "loop": "vòng lặp huấn luyện",
    },
    "en": {
        "caption": "A `DataLoader` with two workers (orange). Each has its own queue of "
        "indices and assembles whole batches.",
        "alt": "A sampler deals indices to two workers; batches return through one shared "
        "queue and are put back in order.",
        "sampler": "sampler: chooses indices",
        "worker": "worker {}\nread, transform, collate",
        "queue": "one shared queue of results",
        "order": "pin (if asked), restore the order",
        "loop": "training loop",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "sampler": Box(text["sampler"], 0.5, 0, BLUE),
        "first": Box(text["worker"].format(0), 0, 1.6, ORANGE),
        "second": Box(text["worker"].format(1), 1, 1.6, ORANGE),
        "queue": Box(text["queue"], 0.5, 2.9, BLUE),
        "order": Box(text["order"], 0.5, 3.9, BLUE),
        "loop": Box(text["loop"], 0.5, 4.9, GREEN),
    }
    arrows = [
        Arrow("sampler", "first", "batch 0, 2, …"),
        Arrow("sampler", "second", "batch 1, 3, …"),
        Arrow("first", "queue"),
        Arrow("second", "queue"),
        Arrow("queue", "order"),
        Arrow("order", "loop"),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.6))


if __name__ == "__main__":
    report(show)
