"""What a reader ends up seeing: the command, the notebook, tables and figures."""

import argparse
import csv
import io
from pathlib import Path

import pandas as pd
import papermill
import pytest
from scipy import stats

from saferl.analysis.tables import to_csv, to_latex, to_markdown
from saferl.app import compare as command

ROOT = Path(__file__).resolve().parents[2]
A, B = [9.1, 8.7, 9.6, 9.0, 9.3], [8.1, 8.6, 7.9, 8.4, 7.5]


@pytest.fixture
def sides(tmp_path, make_run):
    for seed, (a, b) in enumerate(zip(A, B)):
        make_run("runs/safety/cluttered/barriernet", seed, a)
        make_run("runs/safety/cluttered/cbf-beta", seed, b)
    return [tmp_path / "runs/safety/cluttered" / name for name in ("barriernet", "cbf-beta")]


def test_command(sides, capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        assert command.compare_command(parser.parse_args(map(str, words))) == 0
        return capsys.readouterr()

    assert "\nbetter: the difference is 1.04 " in run(*sides).out
    assert "\nworse: the difference is 0.104 " in run(*sides, "--metric", "collisions").out
    assert f"p = {stats.ttest_rel(A, B).pvalue:.2g}" in run(*sides, "--paired").out
    assert "\nworse: the difference is -0.86 " in run(sides[0], 10).out
    assert "\nunderpowered" in run(sides[0] / "seed-[0-2]", sides[1]).out
    (sides[0] / "seed-0/metrics.json").unlink()
    printed = run(*sides, "--missing", "drop")
    assert "seed-0 is unfinished" in printed.err and "\nunderpowered" in printed.out


@pytest.mark.slow
def test_notebook_with_its_defaults(sides, tmp_path, write, monkeypatch):
    monkeypatch.setenv("SAFERL_SETTINGS", str(write("settings.ini", "[saferl]\n")))
    notebook = ROOT / "nbs/analysis/significance.ipynb"
    papermill.execute_notebook(notebook, tmp_path / "done.ipynb", progress_bar=False)
    result = pd.read_csv(tmp_path / "trials/significance/significance.csv").iloc[0]
    assert (result.comparison, result.verdict) == ("BarrierNet against CBF-Beta", "better")
    assert result.p_value == pytest.approx(stats.ttest_ind(A, B, equal_var=False).pvalue, rel=1e-5)


def test_text_stays_text_in_tables():
    frame = pd.DataFrame({"@name": ["=SUM(A1)", "a|b\n<i>", r"\input{x} 5%"], "x": [-1.5, 2, None]})
    rows = list(csv.reader(io.StringIO(to_csv(frame))))
    assert rows[:3] == [["'@name", "x"], ["'=SUM(A1)", "-1.5"], ["a|b\n<i>", "2"]]
    assert r"a\|b \<i\>" in to_markdown(frame) and len(to_markdown(frame).splitlines()) == 5
    assert r"\textbackslash{}input\{x\} 5\% & -- \\" in to_latex(frame)


def test_a_pivot_keeps_its_names():
    long = pd.DataFrame({"method": ["a", "a"], "task": ["x", "y"], "score": [1, 2]})
    assert to_csv(long.pivot(index="method", columns="task")) == "method,score x,score y\na,1,2\n"
