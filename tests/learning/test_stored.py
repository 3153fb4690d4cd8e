from pathlib import Path

import pandas as pd
import pytest

from saferl.analysis.studies import load_runs, load_table
from saferl.learning.agents import load_policy
from saferl.learning.checkpoints import open_checkpoint
from saferl.learning.methods import METHODS, make_learner
from saferl.learning.ppo import PPOSettings
from saferl.learning.trainer import train
from saferl.paper.replays import replay
from saferl.pursuit.experiments import pursuer_world
from saferl.runs.folders import Run

HERE = Path(__file__).parent


def world_of(parameters, num_envs):
    method = METHODS[parameters["method"]]
    return pursuer_world(parameters, num_envs, filter=method.filter, rows=method.rows)


@pytest.mark.parametrize("method", ["ppo", "filter", "cbf-beta", "barriernet"])
def test_a_run_of_the_first_release_opens_and_still_gives_its_results(method):
    folder = HERE / "release-0.1" / method
    stored = load_table(folder, "episodes").drop(columns=["scenario", "method", "seed"])
    assert load_runs(folder).success.item() == pytest.approx(stored.success.mean())
    replayed = replay(folder)
    assert set(stored) <= set(replayed)
    assert replayed.success.mean() == pytest.approx(stored.success.mean(), abs=0.04)
    assert (replayed.length == stored.length).mean() > 0.5
    assert (replayed.collisions.sum() == 0) == (stored.collisions.sum() == 0)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    checkpoint = open_checkpoint(HERE / "format-1")
    p = checkpoint.meta["parameters"]
    settings = PPOSettings(p["rollout_steps"], p["minibatch"], p["epochs"], p["learning_rate"])
    learner = make_learner(p["method"], world_of(p, p["envs"]), settings, width=p["width"])
    train(learner, Run("example", {"out": tmp_path}), 2 * checkpoint.step, resume_from=checkpoint)
    assert pd.read_csv(tmp_path / "progress.csv").step.tolist() == [80, 160, 240, 320]
    assert (learner.env.world.game.state.episodes["steps"] == 160).any()
    assert load_policy(checkpoint.folder).actor.kind == "barriernet"
