"""In every adapter, `info["cost"]` is the step's, also in the last step of an episode."""

import gymnasium
import numpy as np

from saferl.envs.gym import WorldEnv, WorldVectorEnv
from saferl.envs.gym_world import GymWorld
from saferl.envs.sb3 import WorldVecEnv


class Toll(gymnasium.Wrapper):
    def step(self, action):
        return *self.env.step(action)[:4], {"cost": 2.0}


def world():
    return GymWorld(lambda: Toll(gymnasium.make("CartPole-v1", max_episode_steps=3)))


def test_an_episodes_cost_does_not_replace_that_of_its_last_step():
    single, vector, sb3 = WorldEnv(world()), WorldVectorEnv(world()), WorldVecEnv(world())
    for env in (single, vector, sb3):
        env.reset()
    for _ in range(3):
        push = np.ones(1, int)
        infos = single.step(1)[4], vector.step(push)[4], sb3.step(push)[3][0]
    assert [(info["cost"], info["episode_cost"]) for info in infos] == [(2, 6)] * 3
