import re

import pytest

from book.errors import BookError
from book.site.maths import render_marked, text_of, to_mathml


def pieces(latex, block):
    return [text_of(m) for m in re.findall(r"<math.*?</math>", to_mathml(latex, block))]


def test_a_long_formula_may_break_at_its_signs_but_not_inside_brackets():
    latex = r"1000 = -2000 + (3000 + 4000) \times \frac{a + b}{c}"
    assert pieces(latex, block=False) == ["1000=", "−2000+", "(3000+4000)×", "a+bc"]
    assert pieces(latex, block=True) == ["1000", "=−2000", "+(3000+4000)", "×a+bc"]
    assert pieces("y = x + 1", block=False) == ["y=x+1"]


def test_punctuation_stays_with_the_formula_before_it():
    x, y = (rf'<span class="arithmatex">\({name}\)</span>' for name in "xy")
    joined = f'<span class="unbroken">{to_mathml("y", False)},</span>'
    assert render_marked(f"{x} and {y}, z") == f"{to_mathml('x', False)} and {joined} z"


def test_a_function_name_stands_apart_from_its_neighbours():
    spaced = '<mspace width="0.17em"/><mo lspace="0" rspace="0.17em">sin</mo><mi>y</mi>'
    assert spaced in to_mathml(r"x \sin y", False)


def test_aligned_equations_are_rows_of_a_table():
    mathml = to_mathml(r"\begin{aligned} a &= b \\ c &= d \end{aligned}", True)
    assert [text_of(row) for row in re.findall("<mtr>.*?</mtr>", mathml)] == ["a=b", "c=d"]


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\nosuchcommand x", "x^", r"\left( x", "a &= b", r"a \\ b", "{a", "a}", "5% of x"),
        *(r"\begin{gathered} a \end{gathered}", r"\text{for \alpha}", "a # b", r"a \1"),
    ],
)
def test_bad_latex_stops_the_build(latex):
    with pytest.raises(BookError, match="formula"):
        to_mathml(latex, False)
