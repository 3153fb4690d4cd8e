"""A learned NashConv is a lower bound, and one that bounds nothing says so."""

import math

import pandas as pd
import pytest

from saferl.analysis.estimates import Estimate
from saferl.learning.actors import Actor
from saferl.pursuit.game_specs import chase
from saferl.selfplay.loop import SelfPlay, SelfPlayPlan
from saferl.selfplay.matches import describe_nash_conv, nash_conv_interval
from saferl.selfplay.methods import pool_nash_conv


@pytest.mark.parametrize("first", [[0, 0, 1, 0], [1, 1, 1, 1]], ids=["worse", "as good"])
def test_responses_that_gain_nothing_give_no_figure(first):
    estimate = nash_conv_interval(pd.Series(first), pd.Series([1, 1, 1, 1]))
    assert all(map(math.isnan, estimate)) and "no evidence" in describe_nash_conv(estimate)
    assert describe_nash_conv(Estimate(0.5, 0.4, 0.6)) == "at least 0.500 (0.400 to 0.600)"


def test_a_pool_with_nobody_but_the_answer_gives_no_figure():
    plan = SelfPlayPlan(
        "ams-drl", timesteps=1000, phases=1, cold_start=400, health=False, envs=10, episodes=10
    )
    loop = SelfPlay(chase(), lambda space: Actor(space.shape[0]), plan)
    loop.iterate()
    assert all(map(math.isnan, pool_nash_conv(loop.meta, loop.history["answers"][0], 20)))
