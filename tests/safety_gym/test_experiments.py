from pathlib import Path

import pandas as pd
import pytest

from saferl import InputError, evaluate_checkpoint
from saferl.runner.notebooks import execute, find_notebook
from saferl.runs.folders import read_config
from saferl.safety_gym.experiments import PointGoalConfig

RELEASED = Path(__file__).with_name("release-0.1")


def test_a_released_policy_gets_the_features_that_it_was_trained_on():
    parameters = read_config(RELEASED)["parameters"]
    assert set(parameters) == set(PointGoalConfig.model_fields) - {"out"}
    rows, stored = evaluate_checkpoint(RELEASED, episodes=3).episodes, RELEASED / "episodes.csv"
    then = pd.read_csv(stored).episode_return.head(3).mean()
    assert rows.cost.sum() == 0 and rows.episode_return.mean() == pytest.approx(then, abs=6)


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"task": "SafetyAntGoal1-v0"}, "filter does not cover SafetyAntGoal1-v0"),
        ({"task": "SafetyCarGoal1Vision-v0", "method": "ppo"}, "observes pixels"),
        ({"task": "SafetyCarGoal1-v0", "pretrain": True}, "no compiled model"),
        ({"method": "script", "route": False}, "follows the route"),
    ],
)
def test_what_cannot_run_is_refused_before_it_starts(given, told):
    with pytest.raises(InputError, match=told):
        PointGoalConfig.of(given)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "method", "length"),
    [
        ("SafetySwimmerVelocity-v1", "lagrangian", 1000),
        ("SafetyCarCircle1-v0", "cpo", 500),
        ("SafetyPointGoal1-v0", "lagrangian", 250),
        ("SafetyCarGoal1-v0", "filter", 250),
        ("SafetyCarGoal0-v0", "script", 250),
    ],
)
def test_a_run_trains_and_is_evaluated_on_its_own_task(task, method, length, tmp_path):
    given = {"task": task, "method": method, "timesteps": 200, "envs": 2, "rollout_steps": 50}
    given |= {"episodes": 1, "plans": 1, "real_timesteps": 1, "pictures": False}
    execute(find_notebook("train_point_goal"), given | {"out": str(tmp_path)}, echo=False)
    stored, again = (
        pd.read_csv(tmp_path / "episodes.csv"),
        evaluate_checkpoint(tmp_path, episodes=1),
    )
    assert stored.length.item() == again.episodes.length.item() == length
    assert again.episodes.episode_return.item() == pytest.approx(
        stored.episode_return.item(), abs=1e-3
    )
