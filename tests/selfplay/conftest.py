import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv


class KuhnPoker(ParallelEnv):
    """Three cards, one each, an ante of 1 and one bet of 1. Whoever waits has one legal action."""

    possible_agents = ["player_0", "player_1"]
    histories = ["", "p", "b", "pb"]  # p passes or folds, and b bets or calls

    def observation_space(self, agent):
        seen = spaces.MultiDiscrete([3, 4])
        return spaces.Dict(observation=seen, action_mask=spaces.MultiBinary(2))

    def action_space(self, agent):
        return spaces.Discrete(2)

    @classmethod
    def view(cls, player, card, history):
        mask = np.array([1, len(history) % 2 == player])
        return {"observation": np.array([card, cls.histories.index(history)]), "action_mask": mask}

    @staticmethod
    def payoff(cards, history):
        higher = 1 if cards[0] > cards[1] else -1
        return {"pp": higher, "bb": 2 * higher, "pbb": 2 * higher, "bp": 1, "pbp": -1}.get(history)

    def _views(self):
        return {a: self.view(k, self.cards[k], self.history) for k, a in enumerate(self.agents)}

    def reset(self, seed=None, options=None):
        self.cards = np.random.default_rng(seed).permutation(3)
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
