"""What flows where in one training step of a two-layer network?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện. Lượt xuôi đi xuống và lưu lại những gì lượt ngược "
        "cần; lượt ngược đi lên; bộ tối ưu dùng các gradient để cập nhật trọng số.",
        "alt": "Lượt xuôi đi xuống ở bên trái, lượt ngược đi lên ở giữa, phần cập nhật nằm bên "
        "phải.",
        "heads": ["Lượt xuôi", "Lượt ngược", "Cập nhật"],
        "forward": ["Tầng 1\n784 → 256", "ReLU", "Tầng 2\n256 → 10", "Entropy chéo"],
        "backward": ["∂W₁, ∂b₁\n(không có ∂x)", "∂z", "∂W₂, ∂b₂\n∂h", "∂logits"],
        "saved": ["x", "h", "h, W₂", "log p, y"],
    },
    "en": {
        "caption": "One training step. The forward pass goes down, saving what the backward "
        "pass needs on its way up; the optimiser then applies the gradients to the weights.",
        "alt": "Forward pass down the left, backward pass up the middle, update on the right.",
        "heads": ["Forward", "Backward", "Update"],
        "forward": ["Layer 1\n784 → 256", "ReLU", "Layer 2\n256 → 10", "Cross-entropy"],
        "backward": ["∂W₁, ∂b₁\n(no ∂x)", "∂z", "∂W₂, ∂b₂\n∂h", "∂logits"],
        "saved": ["x", "h", "h, W₂", "log p, y"],
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    columns = [0, 1.45, 2.5]
    boxes = {
        head: Box(head, x, 0, None) for head, x in zip(text["heads"], columns, strict=True)
    }
    arrows = []
    for row in range(4):
        boxes[f"f{row}"] = Box(text["forward"][row], columns[0], row + 0.6, BLUE)
        boxes[f"b{row}"] = Box(text["backward"][row], columns[1], row + 0.6, ORANGE)
        arrows.append(Arrow(f"f{row}", f"b{row}", text["saved"][row], color=GREY))
    for row, passed in enumerate(["z", "h", "logits"]):
        arrows.append(Arrow(f"f{row}", f"f{row + 1}", passed, color=BLUE))
        arrows.append(Arrow(f"b{row + 1}", f"b{row}", color=ORANGE))
    for row, label in [(0, "W₁, b₁"), (2, "W₂, b₂")]:
        boxes[f"u{row}"] = Box(label, columns[2], row + 0.6, GREEN)
        arrows.append(Arrow(f"b{row}", f"u{row}", color=GREEN))
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.95))


if __name__ == "__main__":
    report(show)
