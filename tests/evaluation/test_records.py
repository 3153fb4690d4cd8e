"""An evaluation's folder never answers for another environment."""

import os
import shutil
import threading
from pathlib import Path

import gymnasium
import pandas as pd
import pytest
from gymnasium.envs.classic_control import PendulumEnv
from gymnasium.envs.registration import EnvSpec
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from saferl import InputError, Run, evaluate_checkpoint
from saferl.core.errors import RunError
from saferl.scoring.players import new_checkpoints

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def score(models):
    def score(env=None, out="out", **options):
        path = models("Pendulum-v1")
        result = evaluate_checkpoint(path, env, out=out, episodes=2, max_steps=9, **options)
        return result.summary["episode_return"]

    return score


def on(gravity):
    return lambda: gymnasium.make("Pendulum-v1", g=gravity)


def from_a_file():
    return PendulumEnv(g=float(Path("gravity.txt").read_text()))


def test_functions_of_one_name_are_told_apart(score, capsys):
    first = score(on(1.6))
    assert score(on(1.6), envs=1) == first and "Carrying on from the 2" in capsys.readouterr().out
    for other in (on(9.8), lambda: gymnasium.make("Pendulum-v1")):
        with pytest.raises(RunError, match="another evaluation: env"):
            score(other)
    assert score(on(9.8), "other") != first == score(on(1.6))


def test_a_setting_that_a_function_reads_from_a_file_counts(score):
    Path("gravity.txt").write_text("1.6")
    assert score(from_a_file) == score(from_a_file) == score(on(1.6), "other")
    Path("gravity.txt").write_text("9.8")
    with pytest.raises(RunError, match="g is 1.6 there and 9.8 here"):
        score(from_a_file)


def test_an_id_that_is_registered_anew_is_another_environment(score, monkeypatch):
    def register(**keywords):
        spec = EnvSpec("Swing-v0", PendulumEnv, kwargs=keywords)
        monkeypatch.setitem(gymnasium.registry, "Swing-v0", spec)

    register(g=1.6)
    assert score("Swing-v0") == score("Swing-v0")
    register(g=9.8)
    with pytest.raises(RunError, match="g is 1.6 there and 9.8 here"):
        score("Swing-v0")


def test_hooks_of_one_name_are_told_apart(score):
    score(before_batch=lambda batch, _: {"g": 1 + batch})
    with pytest.raises(RunError, match="before_batch differs"):
        score(before_batch=lambda batch, _: {"g": 9 + batch}, batches=2)


def test_what_cannot_be_compared_is_scored_and_not_reused(score):
    gravities = (1.6 for _ in range(99))

    def make():
        return gymnasium.make("Pendulum-v1", g=next(gravities))

    assert score(make) == score(on(1.6), "other")
    with pytest.raises(RunError, match="cannot be compared"):
        score(make)


@pytest.mark.parametrize("name", ["id", "function"])
def test_a_folder_of_format_1_opens(name, capsys):
    shutil.copytree(STORED, "old")
    car, rows = "MountainCarContinuous-v0", Path(f"old/{name}/episodes.csv").read_bytes()
    env = (lambda: gymnasium.make(car, max_episode_steps=7)) if name == "function" else None
    result = evaluate_checkpoint(f"old/{car}.pt", env, out=f"old/{name}", episodes=2, max_steps=9)
    assert result.summary["length"] == (7 if env else 9)  # the stored function's episodes have 5
    assert "cost" in result.episodes and "collisions" not in result.episodes
    assert ("Carrying on" in capsys.readouterr().out) == (not env)
    assert Path("old/function/earlier" if env else "old/id", "episodes.csv").read_bytes() == rows


def test_a_folder_whose_cost_was_called_collisions_carries_on():
    shutil.copytree(STORED, "old")
    stored = pd.read_csv("old/id/episodes.csv").assign(collisions=[3.0, 0.0])
    stored.to_csv("old/id/episodes.csv", index=False)
    given = {"out": "old/id", "episodes": 2, "max_steps": 9, "batches": 2}
    summary = evaluate_checkpoint("old/MountainCarContinuous-v0.pt", **given).summary
    rows = pd.read_csv("old/id/episodes.csv")
    assert rows.cost.tolist() == [3, 0, 0, 0] and summary["test_cost"] == 3
    assert list(rows) == list(stored.rename(columns={"collisions": "cost"}))


def test_following_knows_its_normaliser_and_its_environment(models):
    Run("mine", {"out": "run"}).finish({})
    os.utime(shutil.copy(models("Pendulum-v1"), "run"), (0, 0))
    Path("other.json").write_text('{"mean": [1, 1, 1], "var": [4, 4, 4]}')
    options = {"out": "out", "follow": True, "episodes": 1, "max_steps": 5}
    evaluate_checkpoint("run", **options)
    with pytest.raises(RunError, match="another evaluation: normaliser"):
        evaluate_checkpoint("run", normaliser="other.json", **options)
    shutil.copy(models("MountainCarContinuous-v0"), "run")
    with pytest.raises(InputError, match="trained in MountainCarContinuous-v0, not Pendulum-v1"):
        evaluate_checkpoint("run", **options)


def test_a_followed_zip_waits_for_its_normaliser():
    venv, stop = VecNormalize(make_vec_env("Pendulum-v1")), threading.Event()
    SAC("MlpPolicy", venv, buffer_size=9).save("logs/model")  # it shows no trace of one
    stop.wait = lambda _: venv.save("logs/model_vecnormalize.pkl")  # between two looks
    assert next(new_checkpoints(Path("logs"), stop, patience=600)).normaliser
