import numpy as np
import pytest

from saferl.driving.rules import LANE_WIDTH
from saferl.driving.traffic import lay_out, start_roads


class Wild:
    """Holds each random control for a random time, from a twitch to several seconds."""

    def __init__(self, roads, seed=0):
        self.random, self.actions = np.random.default_rng(seed), np.zeros((roads, 2))
        self.restless = self.random.choice([0.03, 0.1, 0.4], (roads, 1))
        self.lean = self.random.uniform(0, (1.2, 0), (roads, 2))

    def predict(self, *_):
        fresh = self.lean + self.random.uniform(-1.5, 1.5, self.lean.shape)
        changing = self.random.random(fresh.shape) < self.restless
        self.actions = np.where(changing, fresh, self.actions)
        return self.actions, None


@pytest.fixture(scope="session")
def wild():
    return Wild


@pytest.fixture
def stage():
    """Starts a world's first road from (x, lane, speed) for each car, the ego first."""

    def stage(world, *places, **parameters):
        cars = lay_out(world.rules, np.zeros(1, np.uint64))
        cars["x"], cars["target"], cars["speed"] = np.transpose(places)
        cars["low"] = cars["high"] = cars["target"]
        cars["y"], cars["urge"] = (cars["target"] + 0.5) * LANE_WIDTH, 0
        cars["desired_speed"] = np.maximum(cars["speed"], 1e-3)
        for name, value in parameters.items():
            cars[name] = value
        start_roads(world.state, np.array([0]), cars)
        return world.state.cars[0]

    return stage
