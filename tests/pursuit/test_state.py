"""Robots start apart and in the arena, whatever their size and its size."""

import numpy as np
import pytest
from scipy.stats import kstest

from saferl.core.errors import InputError
from saferl.core.seeds import EpisodeSeeds
from saferl.evaluation.evaluator import evaluate
from saferl.pursuit.envs import make_world
from saferl.pursuit.game import PursuitGame
from saferl.pursuit.players import PurePursuit
from saferl.pursuit.rules import Player, Rules
from saferl.safety.robots import Unicycle

LARGE = dict.fromkeys(("pursuer", "evader"), Player(Unicycle(radius=2)))


def distances(rules):
    game = PursuitGame(rules, 500)
    game.reset(np.arange(500), EpisodeSeeds(0, "test")[range(500)])
    position = np.stack([game.state.robots["x"], game.state.robots["y"]], axis=-1)
    assert np.abs(position).max() < rules.width / 2 - rules.pursuer.robot.radius
    return np.linalg.norm(position[:, 0] - position[:, 1], axis=1)


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        (LARGE | {"capture_radius": 4.5}, 4, 15),
        ({"start_distance": (0.01, 0.6)}, 0.3, 0.6),
        ({"start_distance": (5, 5)}, 5 - 1e-9, 5 + 1e-9),
        ({"width": 10_000, "height": 10_000}, 3, 15),
    ],
)
def test_robots_start_apart_and_never_touch(options, least, most):
    apart = distances(rules := Rules(max_steps=50, **options))
    assert least < apart.min() and apart.max() <= most
    assert not evaluate(PurePursuit(), make_world(100, rules=rules)).collisions.any()


def test_starts_in_a_vast_arena_are_uniform_over_the_ring():
    apart = distances(Rules(10_000, 10_000))
    assert kstest((apart**2 - 3**2) / (15**2 - 3**2), "uniform").pvalue > 0.01


def test_rules_that_the_bodies_make_impossible_are_named():
    with pytest.raises(InputError, match="start in contact"):
        Rules(start_distance=(0.1, 0.3))
    with pytest.raises(InputError, match="no capture"):
        Rules(**LARGE)
