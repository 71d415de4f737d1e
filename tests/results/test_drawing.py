import io

import matplotlib.pyplot as plt
import pytest

from book.results.drawn import Quantity
from book.results.svg import as_svg
from helpers.plots import chart, legend_above
from small_book import EXPERIMENT


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("ms", 2e-3), ("GB/s", 2e9), ("TFLOP/s", 2e12), ("min", 2), ("tokens/s", 2), ("", 2)],
)
def test_only_a_known_unit_is_scaled(unit, expected):
    assert Quantity("", 2.0, unit, False).in_base_units == expected


def test_the_svg_is_the_one_that_savefig_writes():
    def figure():
        made, (left, right) = chart("two panels", ncols=2)
        left.loglog([1, 10, 1000], [2, 30, 50], label="đo được")
        left.set(xlabel="số lần gọi", title="$x^2$")
        right.imshow([[0, 1], [2, 3]])
        legend_above(made)
        return made

    saved = io.StringIO()
    with plt.rc_context({"svg.hashsalt": "book"}):
        unsigned = {"Date": None, "Creator": None}
        figure().savefig(saved, format="svg", transparent=True, metadata=unsigned)
        assert as_svg(figure()) == as_svg(figure()) == saved.getvalue()
    plt.close("all")


def test_every_chart_follows_an_edit_to_the_plotting_helper(small, run):
    names = ["per_call", "bandwidth", "peak_flops", "cold"]
    constants = EXPERIMENT.replace(
        '{"count": Value(', f'dict.fromkeys({names}, Value(1, "s")) | {{"count": Value('
    )
    for name in ("call_cost", "roofline", "compile_time"):
        small.write_snippet(f"execution/{name}", constants)
    small.write_page("index.md", "# M\n\n{{ machines constants }}\n\n{{ result demo/first }}\n")
    run("build")
    small.edit_snippet("helpers/plots", "#3b82d6", "#123456")
    run("build")
    figures = [path.read_text("utf-8") for path in small.site.glob("figures/*.svg")]
    assert len(figures) >= 4
    assert all("#123456" in svg for svg in figures)
