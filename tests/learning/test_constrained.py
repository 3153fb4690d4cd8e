"""The constrained methods reach optima that have a closed form, whatever the units."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium.spaces import Box
from torch.nn.utils import parameters_to_vector

from saferl import (
    GymWorld,
    InputError,
    PPOSettings,
    Run,
    evaluate,
    load_policy,
    make_learner,
    register_method,
    train,
)
from saferl.analysis.figures import METHOD_STYLES, label
from saferl.core.errors import RunError
from saferl.learning.constrained import CostMeter, LagrangianLearner
from saferl.learning.methods import METHODS
from saferl.pursuit.experiments import PURSUER
from saferl.runner.notebooks import execute, find_notebook

BOTH = pytest.mark.parametrize("method", ["lagrangian", "cpo"])


class Cruise(gymnasium.Env):
    """A cart earns its speed v and pays v^2 for 100 steps. By Jensen's inequality no policy with a
    cost of 25 earns over 50, and holding v = 0.5 comes within a step of that."""

    observation_space = action_space = Box(-1, 1, (1,))
    limit, best = 25, 50

    def __init__(self, unit=1):
        self.unit = unit

    def reset(self, *, seed=None, options=None):
        self.speed, self.left = 0.0, 100
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.speed, self.left = (self.speed + float(action[0])) / 2, self.left - 1
        info = {"cost": self.unit * self.speed**2}
        return np.float32([self.speed]), self.speed, False, not self.left, info


class Market(gymnasium.Env):
    """Selling a in [0, 40] at a price p ~ U(0, 1000) earns p a, and costs a^2 / 20,000, 50 times.
    By Cauchy and Schwarz the best a is in proportion to p, with a root mean square of 10."""

    observation_space, action_space = Box(0, 1000, (1,)), Box(0, 40, (1,))
    limit, best = 0.25, 50 * 10 * 1000 / 3**0.5

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.prices = list(self.np_random.uniform(0, 1000, (51, 1)).astype(np.float32))
        return self.prices[-1], {}

    def step(self, action):
        assert self.action_space.contains(action)
        amount, price = float(action[0]), float(self.prices.pop()[0])
        info = {"cost": amount**2 / 20_000}
        return self.prices[-1], price * amount, len(self.prices) == 1, False, info


@BOTH
@pytest.mark.parametrize("task", [Cruise, Market])
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_the_defaults_end_near_the_limit_and_the_best_return(method, task, seed, tmp_path):
    learner = make_learner(method, GymWorld(task, 16), PPOSettings(cost_limit=task.limit), seed)
    train(learner, Run("mine", {"out": tmp_path}), 100_000)
    table = evaluate(load_policy(tmp_path), GymWorld(task, 20), 100)
    assert table.cost.mean() == pytest.approx(task.limit, rel=0.15)
    assert table.episode_return.mean() == pytest.approx(task.best, rel=0.15)


class Accidents(Cruise):
    """The same cart has an accident with a chance of v^2 / 25 in each step, and may have one."""

    limit = 1

    def reset(self, *, seed=None, options=None):
        self.np_random = np.random.default_rng(seed)
        return super().reset()

    def step(self, action):
        *outcome, info = super().step(action)
        return *outcome, {"cost": float(self.np_random.random() < info["cost"] / 25)}


def test_cpo_ends_near_the_best_return_when_a_cost_is_a_rare_accident(tmp_path):
    learner = make_learner("cpo", GymWorld(Accidents, 16), PPOSettings(cost_limit=1), 1)
    train(learner, Run("mine", {"out": tmp_path}), 100_000)
    table = evaluate(load_policy(tmp_path), GymWorld(Cruise), 1)  # whose cost is 25 times the mean
    assert table.cost.item() == pytest.approx(25, rel=0.5)  # training sees only 1,000 accidents
    assert table.episode_return.item() > 0.85 * Cruise.best


@BOTH
def test_the_unit_of_the_cost_changes_nothing(method):
    def weights(unit):
        world = GymWorld(lambda: Cruise(unit), 4)
        learner = make_learner(method, world, PPOSettings(cost_limit=2 * unit))
        for _ in range(8):
            learner.iterate()
        assert learner.cost > 2 * unit  # so the limit binds
        return parameters_to_vector(learner.actor.parameters())

    torch.testing.assert_close(weights(2.0**-10), weights(2.0**10), atol=1e-4, rtol=0)


def test_the_multiplier_moves_before_any_episode_has_ended():
    learner = make_learner("lagrangian", GymWorld(Cruise, 4), PPOSettings(cost_limit=1))
    learner.iterate()
    assert not learner.env.ended and learner.multiplier > 1


@BOTH
@pytest.mark.parametrize(("unit", "limit"), [(0, 0), (0, 1), (1, 0), (-1, 1)])
def test_a_cost_or_a_limit_of_nothing_trains(method, unit, limit, tmp_path):
    learner = make_learner(method, GymWorld(lambda: Cruise(unit), 4), PPOSettings(cost_limit=limit))
    train(learner, Run("mine", {"out": tmp_path}), 8000)
    earned = evaluate(learner.policy, GymWorld(Cruise), 1).episode_return.item()
    assert (earned > 15) == (unit <= 0)  # it moves unless that costs


def test_the_meter_is_unbiased_when_long_episodes_cost_more():
    random, meter = np.random.default_rng(0), CostMeter(200)
    readings = [meter(np.ones((20, 200)), random.random((20, 200)) < 0.02) for _ in range(200)]
    assert np.mean(readings[50:]) == pytest.approx(50, rel=0.03)  # a geometric length's mean


def test_a_checkpoint_without_a_cost_critic_says_how_to_carry_on():
    world = GymWorld(Cruise)
    state = make_learner("lagrangian", world, PPOSettings(multiplier_rate=0.02)).state_dict()
    with pytest.raises(RunError, match="multiplier_rate=0.02"):
        make_learner("lagrangian", world).load_state_dict(state)


class Anchored(LagrangianLearner):
    updates = 0

    def adjust(self):
        self.updates += 1
        self.multiplier = max(0.0, self.multiplier + 0.1 * self.error)

    def policy_loss(self, batch):
        moved = (batch.parameters - batch.old_parameters).square().sum(dim=1)
        return (moved - batch.ratio * batch.advantages).mean()


@pytest.fixture
def registry(monkeypatch):
    for table in (METHODS, METHOD_STYLES):
        monkeypatch.setitem(table, "anchored", ("anchored", "black"))
    register_method("anchored", Anchored, label="Anchored PPO")


def test_a_method_of_ones_own_is_saved_labelled_and_told_apart(registry, tmp_path):
    def trained(method="anchored"):
        learner = make_learner(method, GymWorld(Cruise, 4), PPOSettings(cost_limit=1))
        train(learner, Run("mine", {"out": tmp_path}), 800)
        return learner

    first, resumed = trained(), trained()
    assert resumed.updates == 5 and resumed.multiplier == first.multiplier > 0
    assert pd.read_csv(tmp_path / "progress.csv").multiplier.is_monotonic_increasing
    assert label("anchored") == "Anchored PPO"
    with pytest.raises(RunError, match="another training"):
        trained("lagrangian")


@pytest.mark.parametrize("given", [("cpo", Anchored), ("", Anchored), ("mine", print)])
def test_a_bad_method_is_refused(given):
    with pytest.raises(InputError, match="cannot name|must be a class"):
        register_method(*given)


@pytest.mark.slow
def test_a_run_of_ones_own_method_opens_without_its_code(tmp_path):
    (file := tmp_path / "gentle.py").write_text(
        "from saferl import register_method\n"
        "from saferl.learning.constrained import LagrangianLearner\n"
        "register_method('gentle', LagrangianLearner)\n"
    )
    given = {"method": "gentle", "timesteps": 80, "envs": 2, "episodes": 2, "pictures": False}
    given |= {"method_file": str(file), "out": str(tmp_path / "run")}
    folder = execute(find_notebook("train_pursuer"), given, echo=False)
    file.unlink()
    table = evaluate(load_policy(folder), PURSUER.make_world(given, 2), 2)
    assert table.length.tolist() == pd.read_csv(folder / "episodes.csv").length.tolist()
    with pytest.raises(InputError, match="gentle"):
        PURSUER.make_world({"method": "gentle"}, 2)
