"""What does the keyword spotter really need in the TFLite Micro interpreter?"""

import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from torch import nn

from helpers.device import require_packages
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.ds_cnn import SMALL, WIDE, ds_cnn, layer_costs

DEVICES = ("cpu",)
CHANNELS, ARENA_BYTES = 64, 25_000  # try an arena of 24_000
CALIBRATION_CLIPS, TEST_CLIPS = 100, 50
# For each output channel. The file: three more bytes of bias, then a 4-byte scale and an 8-byte
# zero point for its weights and again for its bias. The arena: a multiplier and a shift.
FILE_PER_CHANNEL, ARENA_PER_CHANNEL = 3 + 2 * (4 + 8), 4 + 4


def in_tensorflow(model: nn.Sequential, x: Any) -> Any:
    """The same network and weights, with the channels last as TensorFlow wants them."""
    import tensorflow as tf

    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            weight, bias = (p.detach().numpy() for p in layer.parameters())
            x = tf.pad(x, [(0, 0), *[(p, p) for p in layer.padding], (0, 0)])
            if layer.groups > 1:
                x = tf.nn.depthwise_conv2d(x, weight.transpose(2, 3, 0, 1), [1] * 4, "VALID")
            else:
                x = tf.nn.conv2d(x, weight.transpose(2, 3, 1, 0), layer.stride, "VALID")
            x = tf.nn.relu(x + bias)
    weight, bias = (p.detach().numpy() for p in model[-1].parameters())
    return tf.reduce_mean(x, (1, 2)) @ weight.T + bias


def to_int8_file(function: Callable, calibration: np.ndarray) -> bytes:
    """Integers throughout: weights, activations, the input and the output."""
    import tensorflow as tf

    graph = tf.function(function, autograph=False).get_concrete_function(calibration[:1])
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph], tf.Module())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([x[None]] for x in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def infer(interpreter: Any, clip: np.ndarray) -> np.ndarray:
    """The firmware's part: real numbers to integers, and back."""
    into = interpreter.get_input_details(0)["quantization_parameters"]
    out = interpreter.get_output_details(0)["quantization_parameters"]
    integers = np.round(clip / into["scales"] + into["zero_points"]).clip(-128, 127)
    interpreter.set_input(integers[None].astype(np.int8), 0)
    interpreter.invoke()
    return (interpreter.get_output(0)[0] - out["zero_points"]) * out["scales"]


def untrained_spotter(channels: int) -> tuple[nn.Sequential, np.ndarray, np.ndarray]:
    """A network, random clips with their channel last, and its logits for the test clips."""
    model, count = ds_cnn(channels), CALIBRATION_CLIPS + TEST_CLIPS
    for weight in (p for p in model.parameters() if p.dim() > 1):
        nn.init.kaiming_normal_(weight)  # or the input would fade away, layer by layer
    clips = torch.randn(count, 1, 49, 10) + torch.randn(count, 1, 1, 10)
    logits = model(clips[CALIBRATION_CLIPS:]).detach()
    return model, clips.permute(0, 2, 3, 1).numpy(), logits.numpy()


def main() -> None:
    if not (find_spec("tensorflow") and find_spec("tflite_micro")):
        print("This needs the packages tensorflow and tflite-micro.")
        return
    from tflite_micro import runtime

    torch.manual_seed(0)
    model, clips, expected = untrained_spotter(CHANNELS)
    file = to_int8_file(partial(in_tensorflow, model), clips[:CALIBRATION_CLIPS])
    print(f"{sum(p.numel() for p in model.parameters())} parameters, {len(file)} bytes of file")
    interpreter = runtime.Interpreter.from_bytes(file, arena_size=ARENA_BYTES)
    errors = np.array([infer(interpreter, x) for x in clips[CALIBRATION_CLIPS:]]) - expected
    print(f"a logit is off by {abs(errors).mean():.3f} on average", flush=True)
    interpreter.print_allocations()  # to stderr: the head is activations, the tail the rest


def native_messages(work: Callable[[], object]) -> str:
    """What C++ code writes to stderr, which `contextlib.redirect_stderr` does not see."""
    with tempfile.TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            work()
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
        log.seek(0)
        return log.read().decode()


def refusal(file: bytes, arena_bytes: int) -> str:
    """The interpreter's first complaint about this file in this arena; empty if it loads."""
    from tflite_micro import runtime

    def load() -> None:
        with suppress(RuntimeError):  # its text is the same whatever the cause
            runtime.Interpreter.from_bytes(file, arena_size=arena_bytes)

    return native_messages(load).partition("\n")[0].strip()


def examine(channels: int, tests: int) -> tuple[bytes, Data]:
    from tflite_micro import runtime

    model, clips, expected = untrained_spotter(channels)
    clips, unseen, expected = *np.split(clips, [CALIBRATION_CLIPS]), expected[:tests]
    np.testing.assert_allclose(in_tensorflow(model, unseen[:tests]), expected, atol=1e-4)
    file = to_int8_file(partial(in_tensorflow, model), clips[: 2 * tests])
    interpreter = runtime.Interpreter.from_bytes(file, arena_size=1_000_000)
    errors = abs(np.array([infer(interpreter, x) for x in unseen[:tests]]) - expected)
    allocations = native_messages(interpreter.print_allocations)
    costs = layer_costs(model)
    return file, {
        "channels": channels,
        "output_channels": sum(cost.shape[0] for cost in costs if cost.parameters),
        "weights": sum(cost.parameters for cost in costs),
        "live_values": max(cost.live_values for cost in costs),
        "file": len(file),
        **{part: int(n) for part, n in re.findall(r"allocation (\w+) (\d+)", allocations)},
        "clips": tests,
        "error": float(errors.mean()),
        "worst_error": float(errors.max()),
        "variation": float(abs(expected - expected.mean(0)).mean()),
    }


def measure(device: torch.device) -> Data:
    require_packages("tensorflow", "tflite_micro")
    import tensorflow as tf

    (file, small), (_, wide) = examine(SMALL, TEST_CLIPS), examine(WIDE, 3)
    too_small = small["total"] // 1000 * 1000
    logits = np.random.randn(8, 12).astype(np.float32)
    top_three = to_int8_file(lambda x: tf.math.top_k(x, 3).values, logits)
    return {
        "small": small,
        "wide": wide,
        "too_small": too_small,
        "refusals": {
            "exact": refusal(file, small["total"]),
            "too_small": refusal(file, too_small),
            "top_k": refusal(top_three, ARENA_BYTES),
        },
        "versions": {"tensorflow": tf.__version__, "micro": version("tflite_micro")},
    }


def fixed_parts(sizes: Data) -> tuple[int, int]:
    """The bytes of file and of arena that neither the estimate nor the channels explain."""
    channels = sizes["output_channels"]
    file = sizes["file"] - sizes["weights"] - FILE_PER_CHANNEL * channels
    return file, sizes["total"] - sizes["live_values"] - ARENA_PER_CHANNEL * channels


def summary(data: Data) -> dict[str, Value]:
    small = data["small"]
    fixed_file, fixed_arena = fixed_parts(small)
    values = {
        "clips": Value(small["clips"]),
        "output_channels": Value(small["output_channels"]),
        "too_small": Value(data["too_small"], "B"),
        "file_per_channel": byte_size(FILE_PER_CHANNEL, modelled=True),
        "arena_per_channel": byte_size(ARENA_PER_CHANNEL, modelled=True),
        "fixed_file": byte_size(fixed_file),
        "fixed_arena": byte_size(fixed_arena),
    }
    for name in ("error", "worst_error", "variation"):
        values[name] = Value(small[name], digits=2)
    for prefix, sizes in [("", small), ("wide_", data["wide"])]:
        values[f"{prefix}file"] = byte_size(sizes["file"])
        values[f"{prefix}arena"] = byte_size(sizes["total"])
        values[f"{prefix}file_overhead"] = byte_size(sizes["file"] - sizes["weights"])
        values[f"{prefix}bookkeeping"] = byte_size(sizes["total"] - sizes["live_values"])
    return values


def claims(data: Data) -> Claims:
    small, wide, refusals = data["small"], data["wide"], data["refusals"]
    unexplained = np.subtract(fixed_parts(wide), fixed_parts(small))
    return {
        "outputs_follow": small["error"] < small["variation"] / 5,
        "activations_exact": all(s["head"] == s["live_values"] for s in (small, wide)),
        "file_nearly_doubles": 1.75 < small["file"] / small["weights"] < 2,
        "channels_explain_growth": bool(abs(unexplained).max() < 50),
        "wide_still_fits": wide["file"] <= 1_000_000 and wide["total"] <= 256_000,
        "arena_is_needed": not refusals["exact"] and "missing" in refusals["too_small"],
        "operator_is_missing": "TOPK_V2" in refusals["top_k"],
    }


TEXT = {
    "vi": {
        "caption": "Số byte của DS-CNN ở INT8. Mô hình được chuyển đổi bằng TensorFlow "
        "{tensorflow} và chạy trong TFLite Micro {micro}, bản dựng cho máy tính 64 bit. Bảng "
        "thứ hai ghi hai trường hợp trình thông dịch từ chối mô hình.",
        "channels": "{} kênh",
        "rows": "flash: ước tính|flash: tệp thật|RAM: ước tính|RAM: arena thật|"
        "trong đó giá trị kích hoạt|trong đó dữ liệu quản lý",
        "refusals": "trường hợp|trình thông dịch báo",
        "too_small": "arena {}",
    },
    "en": {
        "caption": "Bytes of the INT8 DS-CNN, converted by TensorFlow {tensorflow} and run in "
        "TFLite Micro {micro}, built for a 64-bit computer; then two refusals.",
        "channels": "{} channels",
        "rows": "flash: estimate|flash: real file|RAM: estimate|RAM: real arena|"
        "of which activations|of which bookkeeping",
        "refusals": "case|the interpreter says",
        "too_small": "an arena of {}",
    },
}


def show(data: Data, lang: str) -> Result:
    text, models = TEXT[lang], (data["small"], data["wide"])
    parts = ("weights", "file", "live_values", "total", "head", "tail")
    sizes = Table(
        ["", *(text["channels"].format(model["channels"]) for model in models)],
        [
            [label, *(model[part] for model in models)]
            for label, part in zip(text["rows"].split("|"), parts, strict=True)
        ],
    )
    cases = {
        "too_small": text["too_small"].format(Value(data["too_small"], "B")),
        "top_k": "`tf.math.top_k`",
    }
    refusals = [[label, data["refusals"][case] or None] for case, label in cases.items()]
    caption = text["caption"].format(**data["versions"])
    return Result(caption, sizes, Table(text["refusals"].split("|"), refusals))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
