"""Figures take any name, repeat exactly, and show only what every run reached."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from saferl.analysis.figures import save_figure, use_style
from saferl.analysis.plots import curve_band, plot_curves, plot_scores

A = [9.1, 8.7, 9.6, 9.0, 9.3]


def test_figures_take_any_name_and_repeat_exactly(tmp_path):
    name = r"_mine $\nonsense$"
    curves = pd.DataFrame(
        {"method": name, "seed": [0, 0, 1, 1], "step": [1, 2] * 2, "value": A[:4]}
    )

    def draw():
        figure, (left, right) = plt.subplots(1, 2, figsize=(7, 2))
        assert len(plot_curves(curves, axes=left).get_legend().get_texts()) == 1
        plot_scores(curves[curves.step == 2], "value", right)
        paths = save_figure(figure, tmp_path, "figure")
        plt.close(figure)
        return [path.read_bytes() for path in paths]

    with plt.rc_context():
        use_style()
        assert draw() == draw()


def test_a_curve_stops_where_a_run_does():
    curves = pd.DataFrame({"method": "a", "seed": [0, 0, 1, 1], "step": [0, 5, 0, 10]})
    with pytest.warns(UserWarning, match="cut at step 5"):
        band = curve_band(curves.assign(value=[0, 1, 0, 10]))
    assert band[["step", "mean"]].to_numpy().tolist() == [[0, 0], [5, 3]]
