"""A stored profile plays the strategy that was reported, in a user's own loop too."""

import numpy as np
import pytest
import torch

from saferl import GymWorld, InputError, evaluate
from saferl.learning.actors import Actor
from saferl.learning.agents import Agent
from saferl.learning.players import CategoricalActor
from saferl.selfplay.profiles import Mixture, freeze, load_profile, profile_files

SEEN = np.zeros(3)


@pytest.fixture
def pursuer(tmp_path):
    """Goes forwards in a quarter of its episodes, and backwards in the rest."""
    members = [freeze(Actor(3)) for _ in range(2)]
    for member, speed in zip(members, (1, -1)):
        member.actor.body[-1].bias[0] = speed
    for name, content in profile_files({"pursuer": Mixture(members, [1, 3])}).items():
        (tmp_path / name).write_bytes(content)
    return load_profile(str(tmp_path))["pursuer"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("told_by", ["reset", "episode_start"])
def test_a_member_is_drawn_for_each_episode_and_kept(pursuer, told_by):
    episodes = []
    for _ in range(600):
        if told_by == "reset":
            pursuer.reset()
        starts = [None] * 2 if told_by == "reset" else [True, False]
        episodes.append([pursuer.predict(SEEN, episode_start=start)[0][0] for start in starts])
    first, second = np.transpose(episodes)
    assert (first == second).all() and abs((first > 0).mean() - 0.25) < 0.11  # 6 standard errors


def test_a_mixture_that_is_told_of_no_episode_refuses_to_play(pursuer):
    with pytest.raises(InputError, match="reset.*episode_start"):
        pursuer.predict(np.zeros((600, 3)))


def test_the_draws_of_an_evaluation_do_not_outlive_it(pursuer):
    evaluate(pursuer, GymWorld("Pendulum-v1", 2), 2)
    with pytest.raises(InputError, match="reset.*episode_start"):
        pursuer.predict(SEEN)
    firsts = np.array([pursuer.predict(SEEN, episode_start=True)[0][0] for _ in range(600)])
    assert abs((firsts > 0).mean() - 0.25) < 0.11


def test_the_two_sides_do_not_toss_the_same_coins():
    torch.manual_seed(0)
    players, indices = [Agent(CategoricalActor(1, samples=True)) for _ in range(2)], np.arange(3000)
    for player in players:
        player.reset(indices, indices)
    one, other = (player.predict(np.zeros((3000, 1)))[0] for player in players)
    assert abs((one == other).all(axis=1).mean() - 1 / 6) < 0.04
