"""What happens between `a + b` and its result?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREEN, GREY, ORANGE, PURPLE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Mọi phép toán đều đi qua `apply`. Thiết bị quyết định thứ gì chạy, nhưng "
        "dù trên thiết bị nào, các chế độ vẫn thấy cùng một lần gọi.",
        "alt": "Lời gọi a + b tới apply, rẽ sang kernel hoặc quy tắc hình dạng, rồi tới "
        "các chế độ.",
        "kernel": "kernel\ntính các con số",
        "shape": "quy tắc hình dạng\nchỉ tính hình dạng",
        "modes": "các chế độ: Counter, Tape, Meter, Tracer",
    },
    "en": {
        "caption": "Every operation goes through `apply`. The device decides what runs; the "
        "modes see the same call either way.",
        "alt": "The call a + b goes to apply, then to a kernel or a shape rule, then to "
        "the modes.",
        "kernel": "kernel\ncomputes the numbers",
        "shape": "shape rule\ncomputes only the shape",
        "modes": "modes: Counter, Tape, Meter, Tracer",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "call": Box("a + b", 0.5, 0, GREY),
        "apply": Box('apply("add", a, b)', 0.5, 1),
        "kernel": Box(text["kernel"], 0, 2.5, ORANGE),
        "shape": Box(text["shape"], 1, 2.5, PURPLE),
        "modes": Box(text["modes"], 0.5, 4, GREEN),
    }
    arrows = [
        Arrow("call", "apply"),
        Arrow("apply", "kernel", "cpu"),
        Arrow("apply", "shape", "meta"),
        Arrow("kernel", "modes"),
        Arrow("shape", "modes"),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.62))


if __name__ == "__main__":
    report(show)
