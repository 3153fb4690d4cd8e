from pathlib import Path

import pandas as pd
import pytest

from saferl.analysis.scores import Reading, load_scores
from saferl.analysis.studies import load_runs, load_table
from saferl.core.files import read_json

RUNS = Path(__file__).parents[2] / "runs"


def first_run(experiment):
    configs = sorted(RUNS.glob("*/*/*/seed-0/config.json"))
    return next(path.parent for path in configs if read_json(path)["experiment"] == experiment)


def test_an_old_runs_cost_is_not_called_collisions():
    run = RUNS.with_name("tests") / "safety_gym/release-0.1"
    stored = read_json(run / "metrics.json")["collisions"]
    runs, episodes = load_runs(run), load_table(run, "episodes")
    assert "collisions" not in runs and "collisions" not in episodes
    assert runs.cost[0] == load_scores(run, Reading("cost")).score[0] == pytest.approx(stored)
    assert episodes.cost.equals(pd.read_csv(run / "episodes.csv").collisions)


def test_contacts_are_still_collisions():
    assert "collisions" in load_runs(first_run("train_pursuer"))
