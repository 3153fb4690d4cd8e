"""The trainer and the evaluator need no more than the protocols say."""

import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces

from saferl.core.errors import InputError
from saferl.core.protocols import Learner, Outcome
from saferl.core.seeds import derive
from saferl.envs.gym import WorldEnv
from saferl.evaluation.evaluator import EpisodeLimits, evaluate
from saferl.learning.methods import make_learner
from saferl.learning.ppo import PPOSettings
from saferl.learning.trainer import train
from saferl.runs.folders import Run


class Bare:
    """A world of one-step episodes with no parent, no optional member and no room for one."""

    __slots__ = ()
    num_envs = 2
    observation_space = action_space = spaces.Box(-1, 1, (1,))

    def reset(self, indices, seeds):
        pass

    def observe(self):
        return np.zeros((2, 1), np.float32)

    def step(self, actions):
        return Outcome(np.ones(2), np.zeros(2), np.ones(2, bool), np.zeros(2, bool))

    def report(self, indices):
        return dict.fromkeys(("episode_return", "length", "success", "collisions"), indices * 0 + 1)

    def state_dict(self):
        return {}


def test_a_world_without_the_optional_members_is_trained_and_scored(tmp_path):
    with pytest.raises(InputError, match="shows none"):
        make_learner("filter", Bare())
    learner = make_learner("ppo", Bare(), PPOSettings(4))
    assert train(learner, Run("bare", {"out": tmp_path}), 16, validation=Bare())["timesteps"] == 16
    limited = EpisodeLimits(Bare())
    assert evaluate(learner.policy, limited, 3).episode_return.tolist() == [1] * 3
    limited.close()
    assert WorldEnv(Bare()).metadata["render_fps"] == 20


class Halver(Learner):
    """Halves a number at each step, with no model and no environment."""

    iteration_steps, step, policy, contacts, value = 1, 0, None, np.nan, 64.0

    def iterate(self):
        self.step, self.value = self.step + 1, self.value / 2

    def diverged(self):
        return False

    def recent_scores(self, steps):
        return {"value": self.value}

    def state_dict(self):
        return {"step": self.step, "value": self.value}

    def load_state_dict(self, state):
        vars(self).update(state)


def test_a_learner_that_is_not_stable_baselines_is_trained_and_resumed(tmp_path):
    for timesteps in (2, 4):
        metrics = train(Halver(), Run("halving", {"out": tmp_path}), timesteps)
    assert pd.read_csv(tmp_path / "progress.csv").value.tolist() == [32, 16, 8, 4]
    assert np.isnan(metrics["train_collisions"])


@pytest.mark.parametrize(
    "bad", [{"discount": 1.5}, {"learning_rate": np.nan}, {"epochs": 0}, {"rollout_steps": "many"}]
)
def test_settings_out_of_range_are_named(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} should be"):
        PPOSettings(**bad)


@pytest.mark.parametrize("seed", [0, 1234567, 2**63, 2**64 - 1])
def test_derived_seeds_are_splitmix64s_in_plain_integers(seed):
    expected, state = [], seed
    for _ in range(5):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        expected.append(z ^ z >> 31)
    assert derive(seed, range(1, 6)).tolist() == expected
