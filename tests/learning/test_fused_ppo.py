"""Our rollout and update give what Stable-Baselines3's own do."""

from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from stable_baselines3 import PPO

from saferl import GymWorld, InputError, PPOSettings, make_learner
from saferl.envs.game_spec import Match
from saferl.learning.actors import Actor, network
from saferl.learning.gradients import CriticHead, Head, critic_head_for, head_for
from saferl.learning.methods import METHODS
from saferl.learning.ppo import PPOLearner
from saferl.learning.recurrent import new_player
from saferl.learning.residual import ResidualLearner
from saferl.pursuit.envs import make_world
from saferl.pursuit.game_specs import arena, arena_rules
from saferl.pursuit.players import Hider

SETTINGS = PPOSettings(25, 150, 2, 1e-3, entropy_bonus=0.05)  # the last minibatch is a short one


def pursuer(method):
    world = make_world(20, filter=METHODS[method].filter, rows=METHODS[method].rows, max_steps=20)
    return make_learner(method, world, SETTINGS)


def sensing(**player):
    world = Match(arena(replace(arena_rules(), max_steps=60)).make_game(20), "pursuer", Hider())
    make_actor = partial(new_player, world.observation_space, **player)
    return PPOLearner(world, make_actor, replace(SETTINGS, privileged_critic=True))


def cut_short():
    return GymWorld(lambda: gymnasium.make("MountainCarContinuous-v0", max_episode_steps=7), 20)


def half_frozen():
    learner = pursuer("ppo")
    learner.actor.body[0].requires_grad_(False)
    return learner


LEARNERS = {name: partial(pursuer, name) for name in METHODS} | {
    "sampling": partial(sensing, policy="sampling", width=96),
    "recurrent": partial(sensing, encoder="recurrent"),
    "residual, cut short": lambda: ResidualLearner(cut_short(), SETTINGS, width=20),
    "half frozen": half_frozen,
}


@pytest.mark.parametrize("name", LEARNERS)
def test_an_iteration_is_the_librarys(name):
    def iterate(stock):
        model = (learner := LEARNERS[name]()).model
        for method in ("collect_rollouts", "train") if stock else ():
            setattr(model, method, partial(getattr(PPO, method), model))
        before = torch.nn.utils.parameters_to_vector(model.policy.parameters())
        learner.iterate()
        change = torch.nn.utils.parameters_to_vector(model.policy.parameters()) - before
        return change, model.rollout_buffer.advantages, learner.diagnostics()

    (ours, our_gains, our_log), (theirs, their_gains, their_log) = iterate(False), iterate(True)
    assert np.allclose(our_gains, their_gains, atol=1e-4) and abs(their_gains).max() > 0.05
    assert (ours - theirs).norm() < 2e-3 * theirs.norm() and theirs.abs().max() > 3e-3
    assert our_log == pytest.approx(their_log, rel=2e-3, abs=2e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(*(st.integers(1, most) for most in (70, 140, 200)))
def test_the_compiled_critic_is_torchs_at_any_size(features, width, rows):
    torch.manual_seed(rows)
    critic, table = network(features, width, 1, 1.0), torch.randn(rows, features + 3).numpy()
    columns, results = slice(2, features + 2), []
    for make in (critic_head_for, CriticHead):
        for parameter in critic.parameters():
            parameter.grad = torch.zeros_like(parameter)
        head = make(critic, columns)
        error = head.differentiate(table, np.arange(rows)[::-1].copy(), table[:, 0].copy(), 0.5)
        results.append([head.values(table), error, *(p.grad for p in critic.parameters())])
    assert all(np.allclose(ours, theirs, atol=2e-5) for ours, theirs in zip(*results))


def test_an_actor_that_changes_its_distribution_or_its_network_is_left_to_autograd():
    class Wider(Actor):
        def sample(self, parameters):
            return 2 * super().sample(parameters)

    smooth = Actor(3)
    smooth.body[1] = torch.nn.Tanh()
    heads = [head_for(actor, slice(3)) for actor in (Actor(3), Wider(3), smooth, Actor(4))]
    assert [type(head) is Head for head in heads] == [False, True, True, True]


def test_a_privileged_critic_needs_an_overview():
    with pytest.raises(InputError, match="overview"):
        make_learner("ppo", cut_short(), PPOSettings(privileged_critic=True))
