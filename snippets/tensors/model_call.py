"""Which decisions hide beneath one call of model(x)?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Năm quyết định đằng sau một lời gọi. Nhánh trái cho biết dữ liệu được lưu "
        "ra sao; nhánh phải cho biết công việc diễn ra ở đâu và bằng cách nào.",
        "alt": "Lời gọi model(x) rẽ thành hai nhánh: biểu diễn dữ liệu và ánh xạ thực thi.",
        "data": "biểu diễn dữ liệu",
        "work": "ánh xạ thực thi",
        "tensor": "1. x được lưu thế nào?\nhình dạng, sải bước, kiểu",
        "module": "4. Trọng số thuộc đối tượng nào?\ncây mô-đun",
        "device": "2. x nằm ở đâu?\nthiết bị, đường truyền",
        "loader": "3. x đến bằng cách nào?\nquy trình nạp dữ liệu",
        "kernel": "5. Đoạn mã nào chạy?\nchọn kernel",
    },
    "en": {
        "caption": "Five decisions beneath one call. On the left, what the data looks like; "
        "on the right, where and how the work happens.",
        "alt": "The call model(x) forks into data representation and execution mapping.",
        "data": "data representation",
        "work": "execution mapping",
        "tensor": "1. How is x stored?\nshape, strides, dtype",
        "module": "4. Who owns the weights?\nthe module tree",
        "device": "2. Where does x live?\ndevices, transfer paths",
        "loader": "3. How does x arrive?\nthe data pipeline",
        "kernel": "5. Which code runs?\nkernel choice",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "call": Box("model(x)", 0.5, 0, GREY),
        "data": Box(text["data"], 0, 1, None),
        "work": Box(text["work"], 1, 1, None),
        "tensor": Box(text["tensor"], 0, 1.8, BLUE),
        "module": Box(text["module"], 0, 2.8, BLUE),
        "device": Box(text["device"], 1, 1.8, ORANGE),
        "loader": Box(text["loader"], 1, 2.8, ORANGE),
        "kernel": Box(text["kernel"], 1, 3.8, ORANGE),
    }
    arrows = [Arrow("call", "data"), Arrow("call", "work")]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.62))


if __name__ == "__main__":
    report(show)
