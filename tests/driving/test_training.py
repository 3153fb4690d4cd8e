from dataclasses import replace

import nbformat
import pandas as pd
import pytest

from saferl.core.errors import InputError, RunError
from saferl.core.files import read_json
from saferl.driving.envs import make_world
from saferl.envs.gym_world import GymWorld
from saferl.evaluation.evaluator import evaluate
from saferl.learning.agents import load_policy
from saferl.learning.off_policy import PRESETS, OffPolicyLearner
from saferl.learning.trainer import train
from saferl.runner.notebooks import execute, find_notebook
from saferl.runs.folders import Run

SMALL = replace(PRESETS["quick"], envs=20, updates=1, width=16, random_steps=600, buffer=1500)


def road(n):
    return make_world(n, vehicles=5, shield=False, time_limit=6)


def attempt(folder, algorithm="td3", fused=True, stop_at=None):
    settings = replace(SMALL, fused=fused)
    learner = OffPolicyLearner(algorithm, road(20), settings, tally=["collisions", "off_road"])
    learner.iteration_steps, iterate = 400, learner.iterate

    def stop_or_iterate():
        if learner.step == stop_at:
            raise KeyboardInterrupt
        iterate()

    learner.iterate = stop_or_iterate
    run = Run("example", {"out": folder})
    return train(learner, run, 2400, 400, None, road(4), evaluate_every=800, keep_best=True)


@pytest.mark.parametrize(
    ("algorithm", "fused", "stop_at"),
    [("td3", True, 1200), ("ddpg", True, 2000), ("td3", False, 1200)],
)
def test_resuming_is_exact_before_and_after_the_buffer_wraps(tmp_path, algorithm, fused, stop_at):
    attempt(tmp_path / "unbroken", algorithm, fused)
    with pytest.raises(KeyboardInterrupt):
        attempt(tmp_path / "resumed", algorithm, fused, stop_at)
    attempt(tmp_path / "resumed", algorithm, fused)
    for name in ("policy.pt", "progress.csv", "checkpoints/step-00000002400/policy.pt"):
        assert (tmp_path / "resumed" / name).read_bytes() == (
            tmp_path / "unbroken" / name
        ).read_bytes()


def test_the_best_policy_is_kept_and_every_failure_is_counted(tmp_path):
    metrics, progress = attempt(tmp_path), pd.read_csv(tmp_path / "progress.csv", index_col="step")
    scores = progress.eval_return.dropna()
    assert scores.index.tolist() == [800, 1600, 2400] and metrics["policy_step"] == scores.idxmax()
    again = evaluate(load_policy(tmp_path), road(4), 4, stream="select").episode_return.mean()
    assert again == pytest.approx(scores.max(), rel=1e-5)
    counted = progress[["train_collisions", "train_off_road"]].iloc[-1].sum()
    assert 0 < metrics["train_collisions"] <= counted  # the world's cost is either failure


@pytest.mark.parametrize(
    ("name", "critics", "delay", "clip"), [("td3", 2, 2, 0.5), ("ddpg", 1, 1, 0)]
)
def test_the_reference_preset_has_the_published_settings(name, critics, delay, clip):
    model = OffPolicyLearner(name, road(1), PRESETS["reference"]).model
    assert (model.critic.n_critics, model.policy_delay, model.target_noise_clip) == (
        critics,
        delay,
        clip,
    )
    assert (model.batch_size, model.buffer_size, model.learning_starts) == (256, 10**6, 10_000)
    assert (model.learning_rate, model.tau, model.gamma) == (3e-4, 0.005, 0.99)
    assert (model.train_freq.frequency, model.gradient_steps, model.n_steps) == (1, 1, 1)
    assert model.policy.net_arch == [256, 256] and model.fused is None


def test_an_unscaled_action_is_refused():
    with pytest.raises(InputError, match="RescaleAction"):
        OffPolicyLearner("td3", GymWorld("Pendulum-v1"))


@pytest.mark.slow
def test_the_notebooks_train_a_driver_and_take_it_to_highway_env(tmp_path):
    pytest.importorskip("highway_env")
    training, mine = find_notebook("train_driver"), tmp_path / "mine"
    with pytest.raises(RunError, match="Did you mean 'td3'"):
        execute(training, {"method": "td4", "out": str(mine)})
    assert not mine.exists()

    execute(training, {"vehicles": 20, "timesteps": 200_000, "episodes": 30, "out": str(mine)})
    metrics = read_json(mine / "metrics.json")
    assert metrics["train_at_fault"] == metrics["train_off_road"] == 0
    assert metrics["success"] == 1 and metrics["speed_kmh"] > 80
    assert (mine / "figures/episode.gif").exists()

    away = {"source": str(mine), "episodes": 2, "out": str(tmp_path / "away")}
    execute(find_notebook("transfer_driver"), away)
    assert read_json(tmp_path / "away/metrics.json")["success"] == 1


@pytest.mark.slow
def test_a_setting_that_the_cell_declares_reaches_the_learner(tmp_path):
    notebook = nbformat.read(find_notebook("train_driver").path, 4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    cell.source += "\nbatch: int = 128"
    nbformat.write(notebook, mine := tmp_path / "train_driver.ipynb")
    given = {"batch": 8, "timesteps": 1, "vehicles": 5, "episodes": 1, "pictures": False}
    folder = execute(find_notebook(str(mine)), given | {"out": str(tmp_path / "run")})
    assert read_json(folder / "metrics.json")["settings"]["batch"] == 8
