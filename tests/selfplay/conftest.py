import functools
import random

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv


class KuhnPoker(ParallelEnv):
    """Three cards, one each, an ante of 1 and one bet of 1. Whoever waits has one legal action."""

    possible_agents = ["player_0", "player_1"]
    histories = ["", "p", "b", "pb"]  # p passes or folds, and b bets or calls

    def observation_space(self, agent):
        seen = spaces.Box(0, 1, (7,))  # one-hots of its card and of the history
        return spaces.Dict(observation=seen, action_mask=spaces.MultiBinary(2))

    def action_space(self, agent):
        return spaces.Discrete(2)

    @classmethod
    @functools.cache
    def view(cls, player, card, history):
        seen = np.float32([*np.eye(3)[card], *np.eye(4)[cls.histories.index(history)]])
        return {"observation": seen, "action_mask": np.int8([1, len(history) % 2 == player])}

    @staticmethod
    def payoff(cards, history):
        higher = 1 if cards[0] > cards[1] else -1
        return {"pp": higher, "bb": 2 * higher, "pbb": 2 * higher, "bp": 1, "pbp": -1}.get(history)

    def _views(self):
        return {a: self.view(k, self.cards[k], self.history) for k, a in enumerate(self.agents)}

    def reset(self, seed=None, options=None):
        self.cards = random.Random(seed).sample(range(3), 2)
        self.agents, self.history = list(self.possible_agents), ""
        return self._views(), {}

    def step(self, actions):
        self.history += "pb"[actions[self.agents[len(self.history) % 2]]]
        paid = self.payoff(self.cards, self.history)
        self.agents = self.agents if paid is None else []
        rewards = {"player_0": paid or 0, "player_1": -(paid or 0)}
        return self._views(), rewards, dict.fromkeys(actions, not self.agents), {}, {}


@pytest.fixture
def kuhn():
    return KuhnPoker
