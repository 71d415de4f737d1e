"""How does a Python function become a graph in each platform, and where does it go next?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Ba con đường từ Python đến phần cứng, đọc từ trên xuống: mã bạn viết, cách "
        "bắt đồ thị, dạng biểu diễn thu được, và công cụ thực thi dạng biểu diễn ấy.",
        "alt": "Ba cột TensorFlow, PyTorch và JAX, mỗi cột đi từ mã Python đến nơi thực thi.",
        "objects": "đối tượng\ncó trạng thái",
        "functions": "hàm\nthuần khiết",
        "graph": "đồ thị",
    },
    "en": {
        "caption": "Three routes from Python to hardware, read downwards: what you write, how "
        "it is captured, the representation that results, and what runs it.",
        "alt": "Three columns, TensorFlow, PyTorch and JAX, each from Python to a runtime.",
        "objects": "objects\nwith state",
        "functions": "pure\nfunctions",
        "graph": "graph",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    routes = {
        "TensorFlow": "{objects}|tf.function|{graph},\nSavedModel|XLA, Serving,\nLiteRT, TF.js",
        "PyTorch": "{objects}|torch.compile,\ntorch.export|FX|"
        "Inductor, ExecuTorch,\nONNX Runtime",
        "JAX": "{functions}|jax.jit|jaxpr|XLA",
    }
    boxes, arrows = {}, []
    for column, (platform, route) in enumerate(routes.items()):
        boxes[platform] = Box(platform, column, 0, None)
        for row, label in enumerate(route.format(**text).split("|")):
            color = (ORANGE, BLUE, GREEN)[column]
            boxes[f"{platform}{row}"] = Box(label, column, row + 0.65, color)
            if row:
                arrows.append(Arrow(f"{platform}{row - 1}", f"{platform}{row}"))
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.78))


if __name__ == "__main__":
    report(show)
