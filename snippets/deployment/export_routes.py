"""Which conversions lie between a trained PyTorch model and the places where it may run?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Từ mô-đun đã huấn luyện (xanh lam), qua các định dạng tệp (cam), đến môi "
        "trường thực thi (xanh lục). Mỗi mũi tên là một chỗ mô hình có thể bị từ chối hoặc "
        "bị thay đổi.",
        "alt": "Ta bắt đồ thị của một mô-đun, rồi dịch đồ thị sang ONNX, ExecuTorch hoặc "
        "LiteRT.",
        "graph": "đồ thị của torch.export",
        "capture": "bắt đồ thị",
        "translate": "dịch",
    },
    "en": {
        "caption": "From a trained module (blue), through file formats (orange), to runtimes "
        "(green). Every arrow is a place where the model can be refused or changed.",
        "alt": "A module is captured, then translated to ONNX, ExecuTorch or LiteRT.",
        "graph": "torch.export graph",
        "capture": "capture",
        "translate": "translate",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {"module": Box("nn.Module", 1, 0, BLUE), "graph": Box(text["graph"], 1, 1.2, BLUE)}
    arrows = [Arrow("module", "graph", text["capture"])]
    runtimes = {
        ".onnx": "ONNX Runtime,\nTensorRT",
        ".pte": "ExecuTorch",
        ".tflite": "LiteRT,\nTFLite Micro",
    }
    for column, (file, runtime) in enumerate(runtimes.items()):
        boxes[file] = Box(file, column, 2.5, ORANGE)
        boxes[runtime] = Box(runtime, column, 3.6, GREEN)
        arrows += [Arrow("graph", file, text["translate"]), Arrow(file, runtime)]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.68))


if __name__ == "__main__":
    report(show)
