"""What happens between a call to a compiled function and its kernels?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Đường đi của một lời gọi qua `torch.compile`. Cột bên phải chỉ chạy khi "
        "chưa có phiên bản nào qua được các guard.",
        "alt": "Ở mỗi lần gọi, các guard được kiểm tra: đạt thì chạy kernel đã lưu, không đạt "
        "thì biên dịch.",
        "call": "gọi hàm",
        "guards": "kiểm tra guard",
        "run": "chạy các kernel",
        "dynamo": "Dynamo\nbytecode → đồ thị, guard",
        "aot": "AOTAutograd\nphép toán ATen, lượt ngược",
        "inductor": "Inductor\nhợp nhất, sinh C++/Triton",
        "cache": "lưu mã đã biên dịch",
        "pass": "đạt",
        "fail": "không đạt",
    },
    "en": {
        "caption": "The path of a call through `torch.compile`. The right-hand column runs "
        "only when no stored version passes its guards.",
        "alt": "A call checks guards: if they pass it runs stored kernels, if not it compiles.",
        "call": "call the function",
        "guards": "check the guards",
        "run": "run the kernels",
        "dynamo": "Dynamo\nbytecode → graph, guards",
        "aot": "AOTAutograd\nATen operations, backward",
        "inductor": "Inductor\nfuse, write C++ or Triton",
        "cache": "store in the cache",
        "pass": "pass",
        "fail": "fail",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    places = {
        "call": (0, 0, GREY),
        "guards": (0, 1, BLUE),
        "dynamo": (1.2, 1, ORANGE),
        "aot": (1.2, 2, ORANGE),
        "inductor": (1.2, 3, ORANGE),
        "cache": (1.2, 4, ORANGE),
        "run": (0, 4, GREEN),
    }
    boxes = {name: Box(text[name], *place) for name, place in places.items()}
    arrows = [
        Arrow("call", "guards"),
        Arrow("guards", "run", text["pass"]),
        Arrow("guards", "dynamo", text["fail"]),
        Arrow("dynamo", "aot"),
        Arrow("aot", "inductor"),
        Arrow("inductor", "cache"),
        Arrow("cache", "run"),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.75))


if __name__ == "__main__":
    report(show)
