"""Who sees what in eager execution, and in graph execution?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Hai cách tính `relu(x * 2 + 1)`. Khi chạy tức thời, sau mỗi phép toán, "
        "framework ghi kết quả ra bộ nhớ và trả quyền điều khiển cho Python. Khi chạy theo đồ "
        "thị, framework xem hết chương trình rồi mới tính.",
        "alt": "Bên trái có ba lời gọi, mỗi lời gọi nạp một kernel. Bên phải, cả đồ thị được "
        "gộp thành một kernel.",
        "eager": "CHẠY TỨC THỜI",
        "graph": "CHẠY THEO ĐỒ THỊ",
        "memory": "qua bộ nhớ",
        "capture": "bắt đồ thị",
        "optimise": "tối ưu",
        "fused": "một kernel hợp nhất",
    },
    "en": {
        "caption": "Two ways to compute `relu(x * 2 + 1)`. Eager execution returns to Python "
        "and to memory after each operation; graph execution reads the whole program first.",
        "alt": "Left, three calls launch three kernels. Right, a graph becomes one kernel.",
        "eager": "EAGER",
        "graph": "GRAPH",
        "memory": "through memory",
        "capture": "capture",
        "optimise": "optimise",
        "fused": "one fused kernel",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "eager": Box(text["eager"], 0.5, 0, None),
        "graph": Box(text["graph"], 2.5, 0, None),
        "program": Box("relu(x * 2 + 1)", 2.5, 0.7, GREY),
        "captured": Box("mul → add → relu", 2.5, 1.9, BLUE),
        "fused": Box(text["fused"], 2.5, 3.1, GREEN),
        "margin": Box("", 2.8, 0, None),
    }
    arrows = [
        Arrow("program", "captured", text["capture"]),
        Arrow("captured", "fused", text["optimise"]),
    ]
    calls = {"mul": "a = x * 2", "add": "b = a + 1", "relu": "relu(b)"}
    for step, (kernel, call) in enumerate(calls.items()):
        boxes[call] = Box(call, 0, 0.7 + 1.2 * step, GREY)
        boxes[kernel] = Box(f"kernel {kernel}", 1, 0.7 + 1.2 * step, ORANGE)
        arrows.append(Arrow(call, kernel))
    arrows += [Arrow("mul", "add", text["memory"]), Arrow("add", "relu", text["memory"])]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows))


if __name__ == "__main__":
    report(show)
