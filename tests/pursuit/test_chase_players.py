"""A sampling or mixed strategy is judged as what it is."""

import numpy as np
import pytest
import torch

from saferl import evaluate
from saferl.envs.game_spec import Match
from saferl.learning.agents import Agent
from saferl.learning.players import CategoricalActor
from saferl.pursuit.chase import ChaseGame, Direct, poses_in
from saferl.pursuit.chase_players import BestResponse, audit_chase
from saferl.pursuit.game_specs import chase
from saferl.selfplay.matches import play_match
from saferl.selfplay.profiles import Mixture


def fixed(logits):
    torch.manual_seed(0)  # a player's draws depend on its weights
    actor = CategoricalActor(13, samples=True)
    actor.body[-1].weight.data[:], actor.body[-1].bias.data = 0, torch.tensor(logits)
    return Agent(actor)


def test_the_solvers_value_against_a_sampling_evader_is_what_its_response_then_gets():
    evader = fixed([1.0, 0.5, -1, 0, -1, 0])
    response, starts = BestResponse("pursuer", evader, 40), []

    def watch(playing):
        starts.append(response.values(poses_in(world.observe())))

    world = Match(ChaseGame(400), "pursuer", evader)
    played = evaluate(response, world, 400, watch=watch).seconds.mean()
    assert abs(played - starts[0].mean()) < 0.12  # this grid is about 3% too slow
    assert (
        played
        < play_match(chase(), {"pursuer": Direct("pursuer"), "evader": evader}, 400).seconds.mean()
    )


def test_a_mixtures_audit_is_the_weighted_mean_of_its_members():
    members = [fixed([3.0, 0, 0, 0, 0, 0]), fixed([0.0, 0, 0, 3, 0, 0])]
    *each, mixed = (
        audit_chase(Direct("pursuer"), evader, 30, 20, reference=20).shortest.mean()
        for evader in (*members, Mixture(members, [1, 3]))
    )
    assert each[0] > each[1] + 0.2 and mixed == pytest.approx(np.dot(each, [0.25, 0.75]))
