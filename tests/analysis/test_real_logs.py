"""Published numbers, recomputed from their authors' own files."""

import csv
import json
import math

import numpy as np
import pandas as pd
import pytest

from saferl.analysis.plots import curve_band
from saferl.analysis.scores import load_scores, load_sides
from saferl.analysis.stats import bootstrap_interval, compare, iqm
from saferl.core.errors import InputError
from saferl.readers.logs import read_log

# Table 1 of Fujimoto, van Hoof and Meger (2018).
PEAKS = {"Ant": 4372.44, "HalfCheetah": 9636.95, "Hopper": 3564.07, "Walker2d": 4682.82}


@pytest.mark.parametrize("task", PEAKS)
def test_peak_of_the_td3_mean_curve(real_logs, task):
    files = sorted(real_logs.glob(f"td3_paper/TD3_{task}-*.npy"))
    curves = pd.concat(read_log(f).assign(method="td3", seed=i) for i, f in enumerate(files))
    band = curve_band(curves, "episode_return")
    assert set(band.seeds) == {10}
    assert band["mean"].max() == pytest.approx(PEAKS[task], abs=0.01)


def test_iqm_of_the_last_td3_evaluations(real_logs):
    scores = {task: load_scores(real_logs / f"td3_paper/TD3_{task}-*").score for task in PEAKS}
    assert sum(map(len, scores.values())) == 40
    assert iqm(scores) == pytest.approx(4580.61, abs=0.005)
    assert bootstrap_interval(scores)[1:] == pytest.approx((4290, 4844), abs=20)


def test_a_folder_of_four_tasks_is_refused(real_logs):
    with pytest.raises(InputError, match="unlike names"):
        load_scores(real_logs / "td3_paper")
    assert len(load_scores(f"{real_logs}/td3_paper::Ant")) == 10


@pytest.mark.filterwarnings("error")
def test_750_episodes_of_one_run_give_no_verdict(real_logs):
    td3, ddpg = load_sides(*(real_logs / f"zoo_benchmark/{m}-Pendulum-v1" for m in ("td3", "ddpg")))
    assert [*td3.score, *ddpg.score] == pytest.approx([-151.855, -152.099], abs=5e-4)
    assert td3.basis[0] == ddpg.basis[0] == "mean of all 750 episodes"
    assert compare(td3.score, ddpg.score).verdict == "underpowered"


def test_four_workers_are_one_run_in_order_of_time(real_logs):
    folder = real_logs / "zoo_train/ppo/Pendulum-v1_1"
    episodes = []
    for path in folder.glob("*.monitor.csv"):
        first, *lines = path.read_text().splitlines()
        start = json.loads(first[1:])["t_start"]
        episodes += [(start + float(row["t"]), float(row["r"])) for row in csv.DictReader(lines)]
    log = read_log(folder)
    assert log.episode_return.tolist() == [r for _, r in sorted(episodes)]
    assert log.step.iloc[-1] == 200 * len(episodes)
    final = np.mean([r for _, r in sorted(episodes)[-math.ceil(len(episodes) / 10) :]])
    assert load_scores(folder / "*.monitor.csv").score.tolist() == pytest.approx([final])


def test_evaluations_are_checkpoints_by_episodes(real_logs):
    path = real_logs / "zoo_train/td3/LunarLanderContinuous-v2_1/evaluations.npz"
    with np.load(path) as stored:
        assert read_log(path).step.tolist() == stored["timesteps"].tolist()
        assert load_scores(path.parent).score[0] == pytest.approx(stored["results"][-1].mean())


def test_sb3_progress(real_logs):
    path = real_logs / "sb3_progress/progress.csv"
    plain, log = pd.read_csv(path), read_log(path)
    np.testing.assert_allclose(log[plain.columns], plain)
    assert log.step.tolist() == plain["time/total_timesteps"].tolist()
    np.testing.assert_allclose(log.episode_return, plain["rollout/ep_rew_mean"])
