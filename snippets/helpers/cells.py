"""What a lab's notebook needs around `report`. The build pastes it into the first cell."""

import symtable
import traceback
from typing import Any

import matplotlib.pyplot as plt

from helpers.report import report, say

CELL_WORDS = {
    "vi": {
        "stopped": "Ô này dừng vì lỗi {}",
        "in line": "Hãy xem lại dòng {}: {}",
        "in support": "Mã phụ trợ trong ô thu gọn không xử lý được chỗ bạn vừa sửa; "
        "hãy hoàn tác chỗ đó.",
    },
    "en": {
        "stopped": "This cell stopped at {}",
        "in line": "See line {}: {}",
        "in support": "The folded cell above cannot follow your last edit: undo it.",
    },
}


def defined_in_cell() -> dict[str, Any]:
    source = globals().get("In", [""])[-1]  # a notebook's running cell
    names = symtable.symtable(source, "cell", "exec").get_symbols()
    return {n.get_name(): globals().get(n.get_name()) for n in names if n.is_assigned()}


def report_in_cell(lang: str, **parts: Any) -> None:
    try:
        report(lang=lang, **parts)
    except Exception as error:  # a traceback would be mostly of folded code and of torch
        plt.close("all")
        words, cell = CELL_WORDS[lang], traceback.extract_stack()[-3].filename
        say(words["stopped"].format(f"{type(error).__name__}: {error}".strip().splitlines()[0]))
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == cell]
        say(
            words["in line"].format(own[-1].lineno, own[-1].line)
            if own
            else words["in support"]
        )
