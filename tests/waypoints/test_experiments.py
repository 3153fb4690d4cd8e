import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from saferl.analysis.studies import load_runs
from saferl.core.errors import InputError
from saferl.evaluation.evaluator import evaluate
from saferl.learning.agents import load_policy
from saferl.readers.tracks import read_tracks
from saferl.runner.studies import STUDIES
from saferl.runs.folders import fingerprint, read_config
from saferl.waypoints.features import cut_windows
from saferl.waypoints.planners import constant_velocity, open_loop_errors
from saferl.waypoints.recordings import generate_tracks, make_recordings
from saferl.waypoints.stages import rebuild_world, run_world

ROOT = Path(__file__).parents[2]
RELEASED = Path(__file__).with_name("release-0.1") / "residual/seed-3"
pytestmark = pytest.mark.filterwarnings("ignore:.*split tracks")


def saferl(folder, *words):
    command = [Path(sys.executable).with_name("saferl"), *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)


def test_constant_velocity_gives_the_reference_errors(openacc):
    """The figures were measured with other code, before this was written."""
    windows = cut_windows(make_recordings(read_tracks(openacc / "handling_part35.csv")))
    errors = open_loop_errors(constant_velocity, windows)
    assert list(errors.values()) == pytest.approx([1.98, 5.41, 5.04, 14.03], rel=0.03)


def test_the_file_with_most_jumps_loses_them_and_little_else(openacc):
    tracks = read_tracks(path := openacc / "handling_part26.csv")
    placed = pd.read_csv(path, skiprows=5).filter(regex=r"^E\d").notna().to_numpy().sum()
    assert placed - tracks.attrs["dropped"]["isolated"] == len(tracks) > 0.995 * placed
    steps = tracks.groupby("track")[["t", "x", "y"]].diff().dropna()
    assert np.allclose(steps.t, 0.1) and np.hypot(steps.x, steps.y).max() < 3


def test_the_stored_base_beats_ridge_and_is_the_same_under_every_head():
    runs = load_runs(ROOT / "runs" / "waypoints")
    assert runs.base_unchanged.all() and (runs.episodes == 1000).all()
    assert (runs.groupby(["scenario", "seed"]).base_sha256.nunique() == 1).all()
    alone = runs[runs.method == "sft"].set_index(["scenario", "seed"])
    for run in runs[runs.method != "observer"].itertuples():
        probes = pd.read_csv(run.folder / "probes.csv", index_col="probe")
        if run.method == "sft":
            assert run.ade_3s < probes.ade_3s["ridge"] and run.ade < probes.ade["ridge"]
        else:
            expected = alone.ade[run.scenario, run.seed]
            assert probes.ade["zero delta"] == pytest.approx(expected, rel=1e-5)


def test_each_fold_has_the_best_settings_of_a_search_that_never_read_its_file():
    searches, folds = load_runs(ROOT / "runs/waypoints-tuning"), load_runs(ROOT / "runs/waypoints")
    assert folds.test.nunique() == 6
    for (file, method), runs in folds[folds.method != "observer"].groupby(["test", "method"]):
        tried = searches[searches.skip.str.contains(file) & searches.method.str.startswith(method)]
        settings = ["push", "base_decay", "base_epochs"] if method == "sft" else ["learning_rate"]
        assert (runs[settings] == tried.loc[tried.ade.idxmin(), settings]).all(axis=None)


def test_a_stored_run_replays(openacc):
    assert STUDIES["waypoints"].parameters["data"] == fingerprint(openacc)
    folder = ROOT / "runs/waypoints/handling-35/residual/seed-0"
    again = evaluate(load_policy(folder), run_world(folder, 1000, data=openacc), 1000)
    stored = pd.read_csv(folder / "tracks.csv").ade
    np.testing.assert_allclose(again.groupby("track").ade.mean(), stored, atol=0.01)


def test_a_run_of_the_first_release_replays(openacc):
    again = evaluate(load_policy(RELEASED), run_world(RELEASED, 300, data=openacc), 300)
    np.testing.assert_allclose(again.ade, pd.read_csv(RELEASED / "episodes.csv").ade, atol=0.01)


def test_a_stored_run_asks_for_its_own_files_and_cannot_name_any(tmp_path):
    folder = RELEASED
    with pytest.raises(InputError, match="data=FOLDER"):
        run_world(folder)
    with pytest.raises(InputError, match="made from other files"):
        run_world(folder, data=tmp_path)
    edited = read_config(folder)["parameters"] | {"base": "mine.py"}
    with pytest.raises(InputError, match="base of .* is not a fingerprint"):
        rebuild_world(edited, folder, 1, {})


@pytest.mark.slow
def test_the_notebook_runs_on_ones_own_files_and_takes_up_a_base(tmp_path):
    (tmp_path / "drives").mkdir()
    for seed in range(2):
        generate_tracks(seed, 3, 60).to_csv(tmp_path / f"drives/{seed}.csv", sep=";", decimal=",")
    small = ["run", "train_waypoints", f"data={tmp_path / 'drives'}", "envs=50", "timesteps=2000"]
    first = saferl(tmp_path, *small, "episodes=20", "--out", "first")
    assert first.returncode == 0, first.stderr
    assert (tmp_path / "first/figures/episode.gif").is_file()

    brought = ["base=first/base.pt", "method=sft", "pictures=false", "episodes=20"]
    second = saferl(tmp_path, *small, *brought, "--out", "second")
    assert second.returncode == 0, second.stderr
    alone = pd.read_csv(tmp_path / "first/probes.csv", index_col="probe").ade["zero delta"]
    metrics = json.loads((tmp_path / "second/metrics.json").read_text())
    assert metrics["ade"] == pytest.approx(alone, rel=1e-5)
    for record in [*tmp_path.glob("*/*.json"), *tmp_path.glob("[fs]*/*.csv")]:
        assert not re.search("drives|first/", record.read_text()), record


@pytest.mark.slow
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generate_tracks(0, 3, 60).to_csv("drive.csv", index=False)
    scope = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/waypoints.md").read_text(), re.S):
        exec(block, scope)
    assert scope["episodes"].success.mean() > 0.8
    assert scope["plan"](np.zeros((2, 52))).shape == (2, 10, 2)
