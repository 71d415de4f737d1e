"""What does INT8 do to the size, the latency and the accuracy of an exported model?"""

import os
import tempfile
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import torch
from torch import Tensor

from helpers.device import require_packages
from helpers.images import load_images
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, duration, ratio
from shared.mnist_network import make_model, train_epoch
from shared.onnx_models import export_onnx, open_session

DEVICES = ("cpu",)
TRAINING_IMAGES, CALIBRATION_IMAGES, LARGE_BATCH = 30_000, 500, 256


def quantise(source: Path, target: Path, calibration: Tensor) -> None:
    """Find each activation's range on `calibration`, then write INT8."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime.quantization import quantize_static

    feeds = ({"x": batch.numpy()} for batch in calibration.split(100))
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    quantize_static(source, target, reader)


@torch.no_grad()
def main() -> None:
    if not (find_spec("onnxscript") and find_spec("onnxruntime")):
        print("This needs the packages onnxscript and onnxruntime.")
        return
    torch.manual_seed(0)
    model = make_model().eval()  # untrained: put your own model and inputs here
    typical, unseen = torch.rand(1000, 784).split(500)
    with tempfile.TemporaryDirectory() as folder:
        fp32, int8, wrong = (Path(folder, f"{name}.onnx") for name in ("fp32", "int8", "wrong"))
        export_onnx(model, typical[:2], fp32)
        quantise(fp32, int8, typical)
        quantise(fp32, wrong, typical * 255)  # calibrated in the wrong units
        for path in (fp32, int8, wrong):
            logits = torch.from_numpy(open_session(path).run(None, {"x": unseen.numpy()})[0])
            error = (logits - model(unseen)).norm() / model(unseen).norm()
            print(
                f"{path.stem:5} {path.stat().st_size / 1e3:4.0f} kB, logits off by {error:.1%}"
            )


def measure(device: torch.device) -> Data:
    require_packages("onnx", "onnxscript", "onnxruntime")
    train, test = load_images("mnist", device)
    with cpu_threads(1):
        model = make_model()
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(max(1, TRAINING_IMAGES // len(train.labels))):
            train_epoch(model, optimizer, *train)
        with torch.no_grad():
            expected = model.eval()(test.images)
    calibration = train.images[:CALIBRATION_IMAGES]  # never the test images
    inputs = {"fp32": None, "int8": calibration, "miscalibrated": calibration * 255}
    data: Data = {"test_images": len(test.labels), "onnxruntime": version("onnxruntime")}
    data["parameters"] = sum(p.numel() for p in model.parameters())
    data["torch_correct"] = int((expected.argmax(1) == test.labels).sum())
    sessions = {}
    with tempfile.TemporaryDirectory() as folder:
        export_onnx(model, test.images[:2], Path(folder, "fp32.onnx"))
        for name, images in inputs.items():
            path = Path(folder, f"{name}.onnx")
            if images is not None:
                quantise(Path(folder, "fp32.onnx"), path, images)
            sessions[name] = open_session(path)
            logits = torch.from_numpy(sessions[name].run(None, {"x": test.images.numpy()})[0])
            data[name] = {
                "bytes": path.stat().st_size,
                "correct": int((logits.argmax(1) == test.labels).sum()),
                "changed": int((logits.argmax(1) != expected.argmax(1)).sum()),
                "difference": float((logits - expected).abs().max()),
            }
    assert data["fp32"]["difference"] < 1e-3, "the export changed the model"
    for size, batch in [("small", 1), ("large", LARGE_BATCH)]:
        feed = {"x": test.images[:batch].numpy()}
        rivals = {name: partial(session.run, None, feed) for name, session in sessions.items()}
        data[size] = {"batch": batch, **time_rivals(rivals, device)}
    return data


def percent_correct(data: Data, name: str) -> float:
    return 100 * data[name]["correct"] / data["test_images"]


def summary(data: Data) -> dict[str, Value]:
    values = {
        "parameters": Value(data["parameters"]),
        "test_images": Value(data["test_images"]),
        "shrink": Value(data["fp32"]["bytes"] / data["int8"]["bytes"], "×"),
        "small_gain": ratio(data["small"]["fp32"], data["small"]["int8"]),
        "large_gain": ratio(data["large"]["fp32"], data["large"]["int8"]),
        "large_batch": Value(data["large"]["batch"]),
    }
    for name in ("fp32", "int8", "miscalibrated"):
        values[f"{name}_size"] = Value(data[name]["bytes"] / 1e3, "kB")
        values[f"{name}_accuracy"] = Value(percent_correct(data, name), "%")
        values[f"{name}_changed"] = Value(data[name]["changed"])
        values[f"{name}_difference"] = Value(data[name]["difference"], digits=1)
    return values


def claims(data: Data) -> Claims:
    fp32 = percent_correct(data, "fp32")
    return {
        "quarter_size": 3.7 < data["fp32"]["bytes"] / data["int8"]["bytes"] < 4,
        "accuracy_kept": abs(fp32 - percent_correct(data, "int8")) < 1,
        "logits_move": data["int8"]["difference"] > 100 * data["fp32"]["difference"],
        "miscalibration_hurts": percent_correct(data, "miscalibrated") < fp32 / 2,
    }


TEXT = {
    "vi": {
        "caption": "MLP cho MNIST trong ONNX Runtime {onnxruntime}, một luồng CPU, trên "
        "{test_images} ảnh kiểm tra. Mô hình ở cột cuối được hiệu chuẩn bằng các điểm ảnh chưa "
        "chia cho 255.",
        "header": "|FP32|INT8|INT8 hiệu chuẩn sai",
        "rows": "kích thước tệp|độ chính xác|số dự đoán khác với PyTorch",
        "latency": "độ trễ, batch {}",
    },
    "en": {
        "caption": "The MNIST MLP in ONNX Runtime {onnxruntime}, one CPU thread, on "
        "{test_images} test images. “Bad INT8” was calibrated on pixels not divided by 255.",
        "header": "|FP32|INT8|bad INT8",
        "rows": "file size|accuracy|predictions unlike PyTorch's",
        "latency": "latency, batch {}",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values, names = TEXT[lang], summary(data), ("fp32", "int8", "miscalibrated")
    rows: list[list[Value | str]] = [
        [label, *(values[f"{name}_{row}"] for name in names)]
        for label, row in zip(
            text["rows"].split("|"), ("size", "accuracy", "changed"), strict=True
        )
    ]
    for timed in (data["small"], data["large"]):
        label = text["latency"].format(timed["batch"])
        rows.append([label, *(duration(timed[name]) for name in names)])
    count = values["test_images"]
    caption = text["caption"].format(onnxruntime=data["onnxruntime"], test_images=count)
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
