"""What an environment reports is read, and what it does not report is blank."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.core.protocols import fill_silence
from saferl.core.seeds import EpisodeSeeds
from saferl.envs.gym_world import GymWorld
from saferl.evaluation.evaluator import evaluate


class Talker(gymnasium.Env):
    """Three steps, whose `info` is `say(step, unlucky)`. A third of the seeds are unlucky."""

    observation_space = spaces.Box(-1, 1, (3,))
    action_space = spaces.Box(-1, 1, (1,))

    def __init__(self, say=lambda step, unlucky: {}):
        self.say = say

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.unlucky = 0, seed % 3 == 0
        return np.zeros(3, np.float32), {}

    def step(self, action):
        self.steps += 1
        info = self.say(self.steps, self.unlucky)
        return np.zeros(3, np.float32), 1.0, self.steps == 3, False, info


class SixValues(Talker):
    def step(self, action):
        seen, reward, *rest = super().step(action)
        return seen, reward, 0.5, *rest


class DoubledCost(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, cost, *rest = self.env.step(action)
        return seen, reward, 2 * cost, *rest


class Idle:
    def predict(self, observation, *_):
        return np.zeros((len(observation), 1), np.float32), None


def talking(say, num_envs=1, **keys):
    return GymWorld(lambda: Talker(say), num_envs, **keys)


@pytest.mark.parametrize(
    ("say", "keys", "cost", "success"),
    [
        (lambda t, _: {}, {}, np.nan, np.nan),
        (lambda t, _: {"cost": 0, "is_success": False}, {}, 0, 0),
        (lambda t, _: {"cost": 0.5, "crashed": True}, {}, 1.5, np.nan),
        (lambda t, _: {"cost": np.array([1, 2]), "is_success": None}, {}, 9, np.nan),
        (lambda t, _: {"crashed": t == 3}, {}, 1, np.nan),
        (lambda t, _: {"success": np.float32(t == 3)}, {}, np.nan, 1),
        (lambda t, _: {"is_success": t == 2}, {}, np.nan, 0),
        (lambda t, _: {"is_success": True} if t == 2 else {}, {}, np.nan, 1),
        (lambda t, _: {"hit": 2, "cost": 9}, {"cost_key": "hit"}, 6, np.nan),
        (lambda t, _: {"docked": True, "success": 0}, {"success_key": "docked"}, np.nan, 1),
    ],
)
def test_conventions_and_named_keys_are_read(say, keys, cost, success):
    table = evaluate(Idle(), talking(say, 2, **keys), 3)
    np.testing.assert_array_equal(table[["cost", "success"]], [[cost, success]] * 3)


@pytest.mark.parametrize(
    ("make", "cost"),
    [
        (SixValues, 1.5),
        (lambda: gymnasium.make(EnvSpec("Six-v0", SixValues, max_episode_steps=2)), 1),
        (lambda: gymnasium.wrappers.FlattenObservation(SixValues()), 1.5),
        (lambda: DoubledCost(gymnasium.wrappers.OrderEnforcing(SixValues())), 3),
    ],
)
def test_a_six_value_step_is_read_through_wrappers(make, cost):
    assert evaluate(Idle(), GymWorld(make, 2), 3).cost.tolist() == [cost] * 3


@pytest.mark.parametrize("episodes", [2, 10**6])  # it does not wait for the end of the second
def test_a_named_key_that_never_appears_is_refused(episodes):
    with pytest.raises(InputError, match=r"info\['hits'\].*\['cost', 'hit'\].*cost_key"):
        evaluate(Idle(), talking(lambda *_: {"hit": 1, "cost": 1}, cost_key="hits"), episodes)


def test_a_named_key_may_be_there_only_when_something_happens():
    table = evaluate(Idle(), talking(only_when_it_happens, cost_key="crashed"), 30)
    assert (table.cost == (EpisodeSeeds(0, "test")[range(30)] % 3 == 0)).all()


@pytest.mark.parametrize("value", ["none", np.nan, {"wall": 1}])
def test_a_cost_that_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="not a finite number"):
        evaluate(Idle(), talking(lambda *_: {"cost": value}), 1)


def only_when_it_happens(step, unlucky):
    return {"crashed": True} if unlucky and step == 2 else {}


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 9), st.integers(0, 99))
def test_a_key_that_is_only_sometimes_there_counts_the_same_at_any_batch_size(num_envs, seed):
    table = evaluate(Idle(), talking(only_when_it_happens, num_envs), 30, seed)
    unlucky = EpisodeSeeds(seed, "test")[range(30)] % 3 == 0
    assert (fill_silence(table.cost.to_numpy()) == unlucky).all()


class OldGenerator(Talker):
    def reset(self, *, seed=None, options=None):
        self.say = lambda *_, draw=np.random.RandomState(seed).rand(): {"cost": draw}  # noqa: B008
        return super().reset(seed=seed)


@pytest.mark.parametrize(
    "make", [OldGenerator, lambda: gymnasium.make(EnvSpec("Old-v0", OldGenerator))]
)
def test_an_environment_that_takes_32_bit_seeds_plays_repeatable_episodes(make):
    one, three = (evaluate(Idle(), GymWorld(make, n), 6) for n in (1, 3))
    assert one.equals(three) and one.cost.nunique() == 6
