"""Small runs that earlier commits really made still open, answer for themselves and resume."""

import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

from saferl import GymWorld, PPOSettings, Run, load_policy, load_runs, make_learner, train
from saferl.analysis.studies import load_table
from saferl.core.errors import RunError
from saferl.learning.checkpoints import Checkpoints, open_checkpoint
from saferl.learning.methods import METHODS
from saferl.learning.trainer import chosen_checkpoint
from saferl.paper.replays import replay
from saferl.pursuit.experiments import pursuer_world
from saferl.runner.notebooks import execute, find_notebook
from saferl.runs.folders import is_finished, read_config, run_folder

HERE = Path(__file__).parent
RELEASES = HERE / "releases"
ASKED = {"method": "lagrangian", "timesteps": 160, "envs": 2, "width": 4, "minibatch": 40}
ASKED |= {"episodes": 2, "pictures": False, "checkpoint_every": 80}
THEN = {"backup_check": "inside", "recovery": "filtered", "free_escape": False, "gamma": 0.2}
THEN |= {"contact_penalty": 1.0, "cost_limit": 0.05, "rollout_steps": 40}
THEN |= {"multiplier_rate": 0.02, "hold": 1, "normalise": False, "full_speed": False}
THEN |= {"discount": 0.99, "gae_lambda": 0.95}


@pytest.fixture(params=["a7210c6", "422adf04"])
def old(request, tmp_path, monkeypatch):
    shutil.copytree(RELEASES / request.param, tmp_path, dirs_exist_ok=True)
    shutil.copy(RELEASES / "program.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def interrupted(folder):
    """Take a run back to its checkpoint, and return the weights that it ended with."""
    weights = load_policy(folder).actor.state_dict()
    for name in ("metrics.json", "policy.pt", "episodes.csv"):
        (folder / name).unlink(missing_ok=True)
    return weights


@pytest.mark.parametrize("name", ["pursuer", "driver"])
def test_a_run_is_read_with_todays_parameters_and_replays_untouched(old, name):
    before, config = (old / name / "config.json").read_bytes(), read_config(old / name)
    declared = set(find_notebook(config["experiment"]).config.model_fields) - {"out", "resume_from"}
    assert set(config["parameters"]) == declared
    stored = pd.read_csv(old / name / "episodes.csv").episode_return
    assert replay(old / name).episode_return.tolist() == pytest.approx(stored.tolist(), abs=0.05)
    assert load_runs(old / name).episode_return.item() == pytest.approx(stored.mean(), abs=1e-3)
    assert (old / name / "config.json").read_bytes() == before and is_finished(old / name)


def test_a_zero_of_format_1_reads_as_what_the_driver_trained_with(old):
    assert json.loads((old / "driver/config.json").read_text())["parameters"]["noise"] == 0
    used = json.loads((old / "driver/metrics.json").read_text())["settings"]
    read = read_config(old / "driver")["parameters"]
    assert len(both := used.keys() & read.keys()) == 11 and all(used[k] == read[k] for k in both)
    with pytest.raises(RunError, match="noise is 0.2 there and 0.0 here"):
        execute(find_notebook("train_driver"), read | {"noise": 0, "out": "driver"})


def test_a_run_answers_for_the_defaults_of_its_day_and_not_for_todays(old):
    notebook, asked = find_notebook("train_pursuer"), ASKED | {"out": "pursuer"}
    assert execute(notebook, asked | THEN).resolve() == old / "pursuer"
    with pytest.raises(RunError, match="backup_check is 'inside' there and 'after' here"):
        execute(notebook, asked)
    parameters = read_config(old / "pursuer")["parameters"]
    start = old / "pursuer/checkpoints/step-00000000080"
    assert chosen_checkpoint(start, parameters).step == 80
    with pytest.raises(RunError, match="backup_check is 'inside' there and 'after' here"):
        chosen_checkpoint(start, parameters | {"backup_check": "after"})


def test_a_trial_is_found_under_its_old_name(old):
    shutil.copytree(old / "pursuer", trial := old / "trials/train_pursuer/seed-0-0123abcd")
    parameters = read_config(trial)["parameters"]
    assert run_folder("train_pursuer", parameters).resolve() == trial
    assert run_folder("train_pursuer", parameters | {"discs": 3}).resolve() != trial


def test_an_interrupted_experiment_ends_with_the_weights_that_it_would_have_had(old):
    expected = interrupted(old / "pursuer")
    execute(find_notebook("train_pursuer"), ASKED | THEN | {"out": "pursuer"}, echo=False)
    torch.testing.assert_close(
        load_policy("pursuer").actor.state_dict(), expected, atol=1e-4, rtol=0
    )
    assert read_config(old / "pursuer")["earlier"] and is_finished(old / "pursuer")


def test_a_users_program_gets_its_results_and_resumes(old, capsys):
    runpy.run_path("program.py")
    assert "finished already" in capsys.readouterr().out
    interrupted(old / "mine")
    runpy.run_path("program.py")
    assert "Resuming from step 80" in capsys.readouterr().out and is_finished(old / "mine")
    assert pd.read_csv(old / "mine/progress.csv").filter(regex="cost|collisions").shape == (2, 2)


def test_a_users_run_is_refused_to_another_network(old):
    learner = make_learner("ppo", GymWorld("MountainCarContinuous-v0", 2), width=8)
    with pytest.raises(RunError, match="width"):
        train(learner, Run("mine", {"seed": 0, "out": "mine"}), 160)


@pytest.mark.parametrize("old", ["422adf04"], indirect=True)
def test_a_users_run_is_refused_to_an_edited_program_unless_it_names_the_checkpoint(old):
    program = old / "program.py"
    program.write_text(program.read_text().replace("PPOSettings(40)", "PPOSettings(20)"))
    for _ in ("finished", "unfinished"):
        with pytest.raises(RunError, match="program.py has changed"):
            runpy.run_path("program.py")
        (old / "mine/metrics.json").unlink(missing_ok=True)
    world, run = GymWorld("MountainCarContinuous-v0", 2), Run("mine", {"seed": 0, "out": "mine"})
    start = Checkpoints(run.folder / "checkpoints").latest()
    learner = make_learner("ppo", world, PPOSettings(40), width=4)
    assert train(learner, run, 160, resume_from=start)["timesteps"] == 160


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
