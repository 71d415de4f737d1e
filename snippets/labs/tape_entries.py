"""What does a tape hold after one walk back?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.scalar_tape import Var, gradient

X, W = 3.0, 2.0


def record_and_walk_back() -> list[Var]:
    tape: list[Var] = []
    x, w = Var(X, tape), Var(W, tape)
    y = w * x + x * x
    gradient(y, [x, w])  # leaves an adjoint in every entry
    return tape


def summary(data: Data) -> dict[str, Value]:
    tape = record_and_walk_back()
    return {
        "entries": Value(len(tape)),
        "dy_dx": Value(tape[0].adjoint),
        "dy_dw": Value(tape[1].adjoint),
    }


TEXT = {
    "vi": {
        "caption": "Cuộn băng sau một lần duyệt ngược. Mục 0 là x, mục 1 là w, mục cuối là y.",
        "header": "Mục|Được tính từ các mục|Giá trị|Liên hợp",
    },
    "en": {
        "caption": "The tape after one walk back. Entry 0 is x, entry 1 is w, the last is y.",
        "header": "Entry|Made from entries|Value|Adjoint",
    },
}


def show(data: Data, lang: str) -> Result:
    text, tape = TEXT[lang], record_and_walk_back()
    rows: list[list[float | str | None]] = []
    for number, entry in enumerate(tape):
        sources = ", ".join(str(tape.index(source)) for source, _ in entry.inputs)
        rows.append([number, sources or None, entry.value, entry.adjoint])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
