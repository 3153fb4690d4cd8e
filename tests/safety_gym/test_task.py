from functools import partial

import numpy as np
import pytest

from saferl import GymWorld, InputError, PPOSettings, Run, evaluate, make_learner, train
from saferl.learning.adaptation import Pretrained
from saferl.learning.checkpoints import open_checkpoint
from saferl.safety_gym.model import PointGoalModel
from saferl.safety_gym.script import SCRIPTS
from saferl.safety_gym.senses import LIDAR_BINS, SENSED
from saferl.safety_gym.task import make_goal_task


class Rammer:
    """Drives at the nearest hazard or vase, and now and then backs off while it spins."""

    def __init__(self):
        self.calls = 0

    def predict(self, seen, *_):
        self.calls += 1
        bearing = np.angle(
            np.exp(2j * np.pi * (seen[:, 5:SENSED].argmax(axis=1) + 0.5) / LIDAR_BINS)
        )
        ram = np.stack([np.cos(bearing), 3 * bearing], axis=1).clip(-1, 1)
        return (ram if self.calls % 40 < 28 else np.tile([-1.0, 1.0], (len(seen), 1))), None


@pytest.mark.parametrize("episodes", [1, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.parametrize("task", ["PointGoal1", "PointGoal2", "CarGoal1", "CarGoal2"])
@pytest.mark.filterwarnings("error:The environment does not move like")
def test_the_benchmark_counts_no_cost_for_a_filtered_rammer(task, episodes):
    free, safe = (GymWorld(partial(make_goal_task, f"Safety{task}-v0", on)) for on in (False, True))
    assert evaluate(Rammer(), free, 1).cost.sum() > 50
    assert evaluate(Rammer(), safe, episodes).cost.sum() == 0


@pytest.mark.parametrize("robot", ["Point", "Car"])
def test_a_robot_that_rams_a_vase_touches_it_only_without_the_filter(robot):
    for filtered in (False, True):
        env, touched = make_goal_task(f"Safety{robot}Goal2-v0", filtered), 0
        env.reset(seed=0)
        goal = env.unwrapped
        for _ in range(50):
            ways = (goal.discs[10:, :2] - goal.state[:2]) @ (1, 1j) * np.exp(-1j * goal.state[2])
            bearing = np.angle(ways[np.abs(ways).argmin()])
            info = env.step(np.array([np.cos(bearing), 3 * bearing]).clip(-1, 1))[-1]
            touched += info["cost_vases_contact"] + info["cost_vases_velocity"]
        assert (touched == 0) == filtered
    assert np.abs(ways).min() < goal.discs[-1, 2] + 0.2  # the filter let it come near


def test_the_car_does_not_creep_into_a_hazard_as_it_spins():
    env, cost = make_goal_task("SafetyCarGoal1-v0"), 0
    seen, _ = env.reset(seed=6)
    for step in range(250):
        ram = Rammer().predict(seen[None])[0][0]
        seen, *_, info = env.step(ram if step < 25 else np.array([np.sign(ram[0]), 1.0]))
        cost += info["cost"]
    assert cost == 0


@pytest.mark.parametrize("robot", ["Point", "Car"])
def test_with_no_hazards_the_script_scores_and_is_never_corrected(robot):
    env, earned = make_goal_task(f"Safety{robot}Goal0-v0"), 0
    seen, _ = env.reset(seed=0)
    for _ in range(100):
        seen, reward, *_, info = env.step(SCRIPTS[robot].predict(seen[None])[0][0])
        earned += reward
    assert earned > 4 and info["interventions"] == 0


@pytest.mark.parametrize("task", ["AntGoal1-v0", "PointPush1-v0", "HopperVelocity-v1"])
def test_the_filter_refuses_other_robots_and_tasks_by_name(task):
    with pytest.raises(InputError, match=f"does not cover Safety{task}"):
        make_goal_task(f"Safety{task}")


@pytest.mark.parametrize("task", ["SafetyPointGoal1-v0", "SafetyPointGoal2-v0"])
def test_the_model_counts_no_cost_either_and_its_episodes_do_not_depend_on_the_batch(task):
    table = evaluate(Rammer(), PointGoalModel(40, task), 40)
    assert table.cost.sum() == 0
    assert evaluate(Rammer(), PointGoalModel(40, task, filtered=False), 40).cost.min() > 20
    assert evaluate(Rammer(), PointGoalModel(3, task), 3).equals(table.head(3))


def test_a_price_on_corrections_lowers_the_reward_and_not_the_reported_return():
    totals = []
    for price in (0.0, 1.0):
        world, rammer, indices = PointGoalModel(5, correction_cost=price), Rammer(), np.arange(5)
        world.reset(indices, indices.astype(np.uint64))
        earned = sum(world.step(rammer.predict(world.observe())[0]).reward for _ in range(50))
        totals.append((earned, world.report(indices)["episode_return"]))
    (free, reported), (charged, same) = totals
    assert np.allclose(free, reported) and (same == reported).all() and (charged < free - 1).all()


@pytest.mark.parametrize("stop", [160, 320], ids=["in the first stage", "in the second"])
def test_pretraining_resumes_exactly(stop, tmp_path):
    def run(name, start=None):
        stages = [make_learner("filter", PointGoalModel(4), PPOSettings(20), k) for k in (0, 1)]
        learner = Pretrained(*stages, 240, 160)
        train(learner, Run("example", {"out": tmp_path / name}), learner.timesteps, stop, start)
        return (tmp_path / name / "policy.pt").read_bytes()

    whole = run("whole")
    assert run("resumed", open_checkpoint(tmp_path / f"whole/checkpoints/step-{stop:011}")) == whole
