import matplotlib.pyplot as plt
import pytest

from helpers.plots import chart, logarithmic


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ((0.5, 2e5), "1 10 100 1000 10⁴ 10⁵"),
        ((5e-6, 0.02), "10⁻⁵ 10⁻⁴ 0.001 0.01"),
        ((4e3, 6e4), "5000 10⁴ 2×10⁴ 5×10⁴"),
        ((5.5, 8.5), "5.5 6 6.5 7 7.5 8 8.5"),
    ],
)
def test_a_log_axis_has_plain_labels_however_much_it_spans(limits, expected):
    figure, axes = chart("a line")
    logarithmic(axes, "y")
    axes.set_ylim(limits)
    ticks = [t for t in axes.get_yticklabels() if limits[0] <= t.get_position()[1] <= limits[1]]
    plt.close(figure)
    assert (axes.get_xscale(), axes.get_yscale()) == ("linear", "log")
    assert " ".join(tick.get_text() for tick in ticks) == expected
