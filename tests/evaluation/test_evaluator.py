"""An evaluation says what was measured, and of which episodes."""

import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from saferl.app.cli import main
from saferl.core.errors import RunError
from saferl.core.seeds import EpisodeSeeds
from saferl.envs.gym_world import GymWorld
from saferl.evaluation.evaluator import evaluate, summarise
from saferl.learning.actors import Actor
from saferl.learning.agents import pack_policy
from saferl.loaders.loading import open_policy
from saferl.runs.folders import Run
from saferl.scoring.evaluation import Evaluation, evaluate_checkpoint
from saferl.scoring.live import Live


class Toy(gymnasium.Env):
    """Three steps. The last has `say` as its info, in one episode of `every`."""

    observation_space, action_space = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (1,))

    def __init__(self, say=None, every=1, six=False, data=None, model=None):
        self.say, self.every, self.six = say or {}, every, six

    def reset(self, *, seed=None, options=None):
        self.n, self.speaks = 0, seed % self.every == 0
        return np.zeros(3, np.float32), {}

    def step(self, action):
        self.n += 1
        info = self.say if self.n == 3 and self.speaks else {}
        return np.zeros(3, np.float32), 1.0, *[1.0] * self.six, self.n == 3, False, info


@pytest.fixture(autouse=True)
def toy(elsewhere):
    gymnasium.register("Toy-v0", Toy)
    Path("Toy-v0.pt").write_bytes(pack_policy(Actor(3, 1)))
    yield
    del gymnasium.registry["Toy-v0"]


def run(*words):
    return main(["evaluate", "Toy-v0.pt", "--episodes", "4", "--out", "out", *words])


@pytest.mark.parametrize(
    ("words", "cost", "success"),
    [
        ([], None, None),
        (["--set", "say={'crashed': true}"], 1, None),
        (["--set", "say={'cost': 0, 'is_success': false}"], 0, 0),
        (["--set", "six=true"], 3, None),
        (["--set", "say={'Hit': 2, 'won': 1}", "--cost-key", "Hit", "--success-key", "won"], 2, 1),
    ],
)
def test_what_is_not_reported_is_blank_everywhere(words, cost, success, capsys):
    assert run(*words) == 0
    summary, printed = (
        json.loads(Path("out/eval_summary.json").read_text()),
        capsys.readouterr().out,
    )
    rows = pd.read_csv("out/episodes.csv")
    tags = EventAccumulator("out/tensorboard_eval").Reload().Tags()["scalars"]
    line = next(line for line in printed.splitlines() if "interval" in line)
    assert summary["episode_return"] == 3
    assert summary["test_cost"] == (cost and 4 * cost)
    for name, value in {"cost": cost, "success": success}.items():
        blank = value is None
        assert (
            summary[name] == value and (rows[name].isna() if blank else rows[name] == value).all()
        )
        assert (f"eval/{name}" not in tags) == (name not in line) == blank
        assert (f"{name} is blank" in printed) == blank


def test_a_preset_keeps_the_case_of_a_key_and_a_folder_keeps_its_key():
    Path("settings.ini").write_text("[evaluate Toy-*]\ncost_key = Hit\n")
    given = {"episodes": 2, "out": "out", "overrides": {"say": {"Hit": 2, "hit": 5}}}
    assert evaluate_checkpoint("Toy-v0.pt", **given).summary["cost"] == 2
    with pytest.raises(RunError, match="cost_key is 'Hit' there and 'hit' here"):
        evaluate_checkpoint("Toy-v0.pt", cost_key="hit", **given)


def test_an_entry_that_only_some_episodes_have_is_zero_in_the_others():
    keywords = {"say": {"cost": 1, "is_success": True}, "every": 7}
    whole = evaluate(open_policy("Toy-v0.pt"), GymWorld(lambda: Toy(**keywords), 3), 20)
    assert whole.success[0] == 0 < summarise(whole)["success"] < 0.5
    for batches in (1, 20):  # the first batch alone is blank
        result = evaluate_checkpoint(
            "Toy-v0.pt", episodes=1, batches=batches, overrides=keywords, out="out"
        )
        assert (result.summary["success"] is None) == (batches == 1)
    columns = ["success", "cost"]
    assert pd.read_csv("out/episodes.csv")[columns].equals(whole[columns])


def test_a_named_key_that_never_appears_is_an_error_each_time(capsys):
    for _ in range(2):
        assert run("--set", "say={'Hit': 2}", "--cost-key", "hit") == 1
        assert "not reported info['hit']" in (said := capsys.readouterr().err)
        assert "--cost-key" in said
        assert json.loads(Path("out/eval_summary.json").read_text())["state"] == "failed"


class Race(Toy):
    """Seven episodes in eight succeed within three steps. The others fail after twenty."""

    def reset(self, *, seed=None, options=None):
        self.n, self.length = 0, 1 + seed % 3 if seed % 8 else 20
        return np.zeros(3, np.float32), {}

    def step(self, action):
        self.n += 1
        over, won = self.n == self.length, self.length < 20
        return np.zeros(3, np.float32), float(over and won), over, False, {"is_success": won}


@pytest.mark.parametrize(("envs", "steps", "scores"), [(200, 5, False), (16, 40, True)])
def test_a_stopped_evaluation_scores_a_fixed_list_or_nothing(envs, steps, scores, monkeypatch):
    monkeypatch.setattr("saferl.scoring.batch.SAVE_SECONDS", 0)
    won, shown = EpisodeSeeds(0, "test")[range(200)] % 8 > 0, []

    class Watched(Live):
        def watch(self, world, playing):
            shown.append(evaluation.progress().mean_return)
            if len(shown) == 2 * steps:  # twice a step
                evaluation.stop()

    monkeypatch.setattr(Race, "__init__", lambda self, render_mode=None: None)
    evaluation = Evaluation(
        "Toy-v0.pt", Race, "out", episodes=200, envs=envs, display=(live := Watched())
    )
    live.begin(evaluation)
    evaluation.run()
    live.end()
    summary, rows = json.loads(Path("out/eval_summary.json").read_text()), evaluation.episodes
    assert summary["unscored"] > 0 and (summary["episodes"] > 0) == scores
    assert rows.episode.tolist() == list(range(summary["episodes"]))
    assert set(shown) <= {None, *(won[:n].mean() for n in (50, 100, 150))}
    if scores:
        assert summary["success"] == won[: len(rows)].mean() < 0.95
        assert f"success {summary['success']:.1%}" in live.summary.value
    else:
        assert "success" not in summary and not live.summary.value and not live.plot.value
    evaluation.display = None
    assert evaluation.run().summary["success"] == won.mean()


def test_a_checkpoint_s_name_is_no_formula():
    (made := Run("mine", {"out": "run"})).finish({})
    shutil.copy("Toy-v0.pt", made.folder / "=1+1.pt")
    for _ in range(2):  # the second time, the rows are read back
        result = evaluate_checkpoint("run", "Toy-v0", out="out", follow=True, episodes=2)
        assert result.episodes.checkpoint.tolist() == ["=1+1.pt"] * 2
        assert pd.read_csv("out/episodes.csv").checkpoint.tolist() == ["'=1+1.pt"] * 2


def test_stored_zeros_that_were_never_measured_are_set_aside():
    assert run() == 0
    manifest = json.loads(Path("out/manifest.json").read_text())
    del manifest["evaluation"]["cost_key"], manifest["evaluation"]["success_key"]
    Path("out/manifest.json").write_text(json.dumps(manifest))
    pd.read_csv("out/episodes.csv").fillna(0).to_csv("out/episodes.csv", index=False)
    assert run() == 0 and pd.read_csv("out/episodes.csv").success.isna().tolist() == [True] * 4
    assert pd.read_csv("out/earlier/episodes.csv").success.tolist() == [0] * 4


def test_the_records_hold_fingerprints_and_no_paths():
    (folder := Path("private").absolute()).mkdir()
    (folder / "a.csv").write_text("x\n1\n")
    (folder / "robot.xml").write_text("<robot/>")

    def score(home):
        overrides = {"data": str(home), "model": home / "robot.xml"}
        given = {"overrides": overrides, "before_batch": lambda *_: None}
        return evaluate_checkpoint("Toy-v0.pt", episodes=2, out="out", **given)

    score(folder)
    for name in ("manifest.json", "episodes.csv"):
        assert "private" not in (text := Path("out", name).read_text()) and "sha256:" in text
    assert len(score(moved := folder.rename("moved")).episodes) == 2
    (moved / "a.csv").write_text("x\n22\n")
    with pytest.raises(RunError, match="another evaluation"):
        score(moved)
