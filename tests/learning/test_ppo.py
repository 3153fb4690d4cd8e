"""Our PPO gives what Stable-Baselines3's does, and its parts can be exchanged."""

from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from torch.nn.utils import parameters_to_vector

from saferl import GymWorld, InputError, PPOSettings, make_learner
from saferl.core.protocols import take
from saferl.envs.game_spec import Match
from saferl.envs.sb3 import WorldVecEnv
from saferl.learning.actors import Actor
from saferl.learning.adaptation import ResidualLearner
from saferl.learning.methods import METHODS
from saferl.learning.players import new_player
from saferl.learning.ppo import PPOLearner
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


LEARNERS = {
    name: partial(pursuer, name) for name in METHODS if METHODS[name].learner is PPOLearner
} | {
    "sampling": partial(sensing, policy="sampling", width=96),
    "recurrent": partial(sensing, encoder="recurrent"),
    "residual, cut short": lambda: ResidualLearner(cut_short(), SETTINGS, width=20),
    "half frozen": half_frozen,
}


class StockPolicy(BasePolicy):
    """A learner's networks, with the methods that the library's PPO calls."""

    def __init__(self, observation_space, action_space, lr_schedule, use_sde, learner):
        super().__init__(observation_space, action_space)
        self.actor, self.critic = learner.actor, learner.model.critic
        self.columns = learner.env.critic_columns
        self.optimizer = torch.optim.Adam(self.parameters(), eps=1e-5)

    def predict_values(self, inputs):
        return self.critic(inputs[:, self.columns])

    def evaluate_actions(self, inputs, draws):
        parameters = self.actor(inputs[:, : self.actor.encoded])
        log_prob = self.actor.log_prob(parameters, draws)
        return self.predict_values(inputs), log_prob, self.actor.entropy_at(parameters)

    def forward(self, inputs):
        draws = self.actor.sample(self.actor(inputs[:, : self.actor.encoded]))
        return draws, *self.evaluate_actions(inputs, draws)[:2]

    def _predict(self, observation, deterministic=False):
        raise NotImplementedError


class StockEnv(WorldVecEnv):
    """A learner's world, which takes draws and gives inputs."""

    def __init__(self, learner):
        super().__init__(learner.env.world, learner.seed)
        self.learner, size = learner, learner.env.critic_columns.stop
        size = max(size, learner.actor.encoded)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (size,))

    def inputs(self):
        self.seen = self.world.observe()
        overview = [self.world.overview()] if self.learner.settings.privileged_critic else []
        return np.hstack([self.learner.actor.encode(self.seen), *overview], dtype=np.float32)

    def reset(self):
        super().reset()
        return self.inputs()

    def describe(self, ended):
        infos, last = super().describe(ended), self.inputs()
        return [info | {"terminal_observation": take(last, i)} for i, info in enumerate(infos)]

    def step(self, draws):
        _, reward, done, infos = super().step(self.learner.actor.execute(self.seen, draws))
        price = self.learner.penalty
        return self.inputs(), reward - price * self.outcome.cost, done, infos


class TorchShuffled(RolloutBuffer):
    """The library's buffer, which deals out the minibatches that ours would."""

    def get(self, batch_size=None):
        next(super().get())  # flattens the arrays, by environment and then by step
        order = np.arange(self.buffer_size * self.n_envs).reshape(self.n_envs, -1).T.ravel()
        for rows in torch.randperm(len(order)).split(batch_size):
            yield self._get_samples(order[rows])


def stock_iteration(learner):
    own, random = learner.settings, torch.get_rng_state()
    model = PPO(
        StockPolicy,
        StockEnv(learner),
        own.learning_rate,
        own.rollout_steps,
        own.minibatch,
        own.epochs,
        ent_coef=own.entropy_bonus,
        rollout_buffer_class=TorchShuffled,
        policy_kwargs={"learner": learner},
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    torch.set_rng_state(random)
    log = model.learn(learner.iteration_steps, log_interval=None).logger.name_to_value
    theirs = "policy_gradient_loss", "value_loss", "loss", "approx_kl"
    losses = [log[f"train/{name}"] for name in theirs]
    return [*losses, -log["train/entropy_loss"]]


@pytest.mark.filterwarnings("ignore:You have specified a mini-batch")
@pytest.mark.parametrize("name", LEARNERS)
def test_an_iteration_is_the_librarys(name):
    ours = LEARNERS[name]()
    before = parameters_to_vector(ours.model.parameters())
    ours.iterate()
    losses = stock_iteration(theirs := LEARNERS[name]())
    change, expected = (parameters_to_vector(x.model.parameters()) - before for x in (ours, theirs))
    assert (change - expected).norm() < 2e-3 * expected.norm() and expected.abs().max() > 3e-3
    assert list(ours.diagnostics().values())[:5] == pytest.approx(losses, rel=2e-3, abs=2e-5)


def test_an_actor_that_changes_its_distribution_or_its_network_is_left_to_autograd():
    class Wider(Actor):
        def sample(self, parameters):
            return 2 * super().sample(parameters)

    smooth = Actor(3)
    smooth.body[1] = torch.nn.Tanh()
    heads = [actor.compiled_head(slice(3)) for actor in (Actor(3), Wider(3), smooth, Actor(4))]
    assert [head is None for head in heads] == [False, True, True, True]


def test_a_privileged_critic_needs_an_overview():
    with pytest.raises(InputError, match="overview"):
        make_learner("ppo", cut_short(), PPOSettings(privileged_critic=True))
