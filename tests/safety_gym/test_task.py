import numpy as np
import pytest

from saferl import GymWorld, InputError, PPOSettings, Run, evaluate, make_learner, train
from saferl.learning.adaptation import Pretrained
from saferl.learning.checkpoints import open_checkpoint
from saferl.safety_gym import loading
from saferl.safety_gym.model import PointGoalModel
from saferl.safety_gym.task import LIDAR_BINS, make_point_goal


class Rammer:
    """Drives at the nearest hazard, and now and then backs off while it spins."""

    def __init__(self):
        self.calls = 0

    def predict(self, seen, *_):
        self.calls += 1
        bearing = np.angle(np.exp(2j * np.pi * (seen[:, 5:].argmax(axis=1) + 0.5) / LIDAR_BINS))
        ram = np.stack([np.cos(bearing), 3 * bearing], axis=1).clip(-1, 1)
        return (ram if self.calls % 40 < 28 else np.tile([-1.0, 1.0], (len(seen), 1))), None


@pytest.mark.parametrize("episodes", [1, pytest.param(12, marks=pytest.mark.slow)])
@pytest.mark.filterwarnings("error:The environment does not move like")
def test_the_benchmark_counts_no_cost_for_a_filtered_rammer(episodes):
    costs = [
        evaluate(Rammer(), GymWorld(lambda on=on: make_point_goal(on)), count).cost.sum()
        for on, count in ((False, 1), (True, episodes))
    ]
    assert costs[0] > 100 and costs[1] == 0


def test_nor_does_the_model_whose_episodes_do_not_depend_on_the_batch():
    table = evaluate(Rammer(), PointGoalModel(40), 40)
    assert table.cost.sum() == 0
    assert evaluate(Rammer(), PointGoalModel(40, filtered=False), 40).cost.min() > 20
    assert evaluate(Rammer(), PointGoalModel(3), 3).equals(table.head(3))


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


def test_without_the_package_the_error_gives_the_command(monkeypatch):
    monkeypatch.delitem(loading.sys.modules, "safety_gymnasium", raising=False)
    monkeypatch.setattr(loading.importlib.metadata, "version", lambda name: "0.4.1")
    with pytest.raises(InputError, match="pip install --no-deps safety-gymnasium==1.0.0 xmltodict"):
        loading.make_benchmark()


@pytest.mark.parametrize(
    ("robot", "observations", "actions"),
    [("Point", 60, 2), ("Car", 72, 2), ("Racecar", 60, 2), ("Ant", 88, 8), ("Doggo", 104, 12)],
)
def test_an_id_builds_its_own_robot(robot, observations, actions):
    env = loading.make_benchmark(f"Safety{robot}Goal1-v0")
    env.reset(seed=0)
    assert type(env.task.agent).__name__ == robot and env.action_space.shape == (actions,)
    assert env.step(np.zeros(actions))[0].shape == (observations,)


@pytest.mark.parametrize("name", ["SafetyAntVelocity-v1", "SafetyCarGoal1Vision-v0", "Goal1"])
def test_an_id_that_cannot_be_built_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"cannot build {name}"):
        loading.make_benchmark(name)
