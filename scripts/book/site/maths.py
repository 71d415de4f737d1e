"""LaTeX to MathML during the build, so that a page needs no script to show it."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache

from bs4 import BeautifulSoup
from latex2mathml.converter import convert

from book.errors import BookError

MARKED = re.compile(r'<(span|div) class="arithmatex">\s*\\[(\[](.*?)\\[)\]]\s*</\1>', re.DOTALL)
# A browser would let the punctuation after a formula start a line.
PUNCTUATED = re.compile(r"<math>(?:(?!</math>).)*</math>[.,;:?)]+")
TAG = re.compile(r"<(/?)\w+[^>]*?(/?)>")
RELATIONS, OPERATORS = set("=≈≠<>≤≥→⇒⟹⟺∝"), set("+−×")
OPENING, CLOSING = set("([{"), set(")]}")
WIDE_GAP = re.compile(r'<mspace width="[12]em" ?/>')
LONGEST_UNBROKEN = 18  # characters
OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
ENVIRONMENT = re.compile(r"\\(begin|end)\{([^}]*)\}")
ENVIRONMENTS = {
    **{name: name for name in ("array", "cases", "split", "matrix", "pmatrix", "bmatrix")},
    **dict.fromkeys(["aligned", "align", "align*"], "align*"),  # the converter's name for it
}
# What the converter passes on, or drops, without a word.
UNSET = {
    r"<mi>&</mi>|linebreak=": r"& and \\ belong in an environment such as aligned",
    r"<mi>[#\\]</mi>": "a sign is printed as typed",
    r"<mtext>[^<]*[\\$]": r"\text takes plain words",
}
NAME = "sin|cos|tan|tanh|exp|log|ln"
# Where the converter's MathML is spaced or accented unlike TeX's output.
REPAIRS = [
    (rf"<mi>({NAME})</mi>", r"<mo>\1</mo>"),
    (
        r"(</m[in]>|</msup>|&#x00029;</mo>)(?=(<msub>)?<mo>[a-z]{2})",
        r'\1<mspace width="0.17em"/>',
    ),
    (r"<mo>([a-z]{2,})</mo>(?=<m[in]>|<msu[bp]>)", r'<mo lspace="0" rspace="0.17em">\1</mo>'),
    (r"<mo>([a-z]{2,}|&#x0002[EF];)</mo>", r'<mo lspace="0" rspace="0">\1</mo>'),
    (r"<mo><mrow><mo>&#x0002B;</mo></mrow></mo><mo>&#x0003D;</mo>", "<mo>+=</mo>"),
    (r'<mo stretchy="true">&#x000AF;</mo></mover>', '<mo stretchy="false">¯</mo></mover>'),
    (r"<mo>&#x0005E;</mo></mover>", '<mo stretchy="false">ˆ</mo></mover>'),
    (r"<mover>", '<mover accent="true">'),
    (r"<mo>&#x02202;</mo>", "<mi>∂</mi>"),
    (r"<mo>&#x0002A;</mo>", "<mo>∗</mo>"),
]


@cache
def to_mathml(latex: str, block: bool) -> str:
    # A value inside a formula arrives as HTML.
    plain = re.sub(
        r"<span [^>]*>([^<]*)</span>", lambda m: rf"\text{{{html.unescape(m[1])}}}", latex
    )
    check_source(plain, latex)
    plain = ENVIRONMENT.sub(lambda m: rf"\{m[1]}{{{ENVIRONMENTS[m[2]]}}}", plain)
    try:
        mathml: str = convert(plain, display="block" if block else "inline")
    except Exception as error:  # the converter's errors share no base class
        raise BookError(f"cannot read the formula ${latex}$: {type(error).__name__}") from None
    if command := re.search(r">(\\[A-Za-z]+)<", mathml):
        raise BookError(f"unknown command {command[1]} in the formula ${latex}$")
    for pattern, remedy in UNSET.items():
        if re.search(pattern, mathml):
            raise BookError(f"cannot set the formula ${latex}$: {remedy}")
    for element in BeautifulSoup(mathml, "html.parser").find_all(list(OPERANDS)):
        if len(element.contents) != OPERANDS[element.name]:
            raise BookError(f"a fraction, root or script lacks a part in the formula ${latex}$")
    row = re.sub(r"^<math[^>]*><mrow>|</mrow></math>$", "", mathml)
    for pattern, repair in REPAIRS:
        row = re.sub(pattern, repair, row)
    if not block:
        return "<wbr>".join(f"<math>{piece}</math>" for piece in breakable(row, block))
    # Equations that stand side by side are parted before any one of them is broken.
    equations = (
        "".join(f'<math displaystyle="true">{piece}</math>' for piece in breakable(part, block))
        for part in side_by_side(row)
    )
    return f'<span class="formula">{"".join(f"<span>{e}</span>" for e in equations)}</span>'


def check_source(plain: str, latex: str) -> None:
    signs = re.sub(r"\\text\{[^{}]*\}|\\.", "", plain)
    if signs.count("{") != signs.count("}"):
        raise BookError(f"a brace has no partner in the formula ${latex}$")
    if "%" in signs:
        raise BookError(rf"% hides the rest of the formula ${latex}$: write \%")
    for _, name in ENVIRONMENT.findall(plain):
        if name not in ENVIRONMENTS:
            known = ", ".join(ENVIRONMENTS)
            raise BookError(f"cannot set '{name}' in the formula ${latex}$: use one of {known}")


def side_by_side(row: str) -> list[str]:
    parts = [""]
    for element in top_level(row):
        if WIDE_GAP.fullmatch(element):
            parts.append("")
        else:
            parts[-1] += element
    return [part for part in parts if part]


def breakable(row: str, block: bool) -> list[str]:
    """A browser never breaks a line inside <math>, so a long formula becomes several.

    As in print, a displayed formula breaks before a sign, and one in a sentence after it.
    """
    if len(text_of(row)) <= LONGEST_UNBROKEN:
        return [row]
    pieces, brackets, previous = [""], 0, ""
    for element in top_level(row):
        sign = text_of(element) if element.startswith("<mo") else ""
        brackets += (sign in OPENING) - (sign in CLOSING)
        is_binary = sign in OPERATORS and previous not in RELATIONS | OPERATORS | {"", ","}
        if brackets == 0 and (sign in RELATIONS or is_binary):
            element = element.replace("<mo", '<mo form="infix"', 1)  # keeps its spacing
            if block:
                pieces.append(element)
            else:
                pieces[-1:] = [pieces[-1] + element, ""]
        else:
            pieces[-1] += element
        previous = text_of(element) or previous
    return [piece for piece in pieces if piece]


def top_level(row: str) -> Iterator[str]:
    depth = start = 0
    for tag in TAG.finditer(row):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if depth == 0:
            yield row[start : tag.end()]
            start = tag.end()


def text_of(mathml: str) -> str:
    return html.unescape(TAG.sub("", mathml))


def render_marked(page_html: str, note: Callable[[BookError, str], None] | None = None) -> str:
    """Render the formulas that arithmatex has marked. `note` is told of the bad ones."""

    def render(match: re.Match[str]) -> str:
        latex = html.unescape(match[2]).strip()
        try:
            return to_mathml(latex, match[1] == "div")
        except BookError as error:
            if note is None:
                raise
            note(error, latex)
            return ""

    return PUNCTUATED.sub(r'<span class="unbroken">\g<0></span>', MARKED.sub(render, page_html))


def render_dollars(text: str, render_rest: Callable[[str], str]) -> str:
    """For a line that Markdown never sees."""
    pieces = re.split(r"\$([^$`]+)\$", text)
    return "".join(
        to_mathml(p, False) if i % 2 else render_rest(p) for i, p in enumerate(pieces)
    )
