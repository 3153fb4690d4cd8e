"""Training in an environment of the user's: what it lacks is blank or refused."""

import json

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium import spaces
from gymnasium.wrappers import RescaleAction
from stable_baselines3 import DQN, SAC
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from saferl.core.errors import InputError, RunError
from saferl.envs.gym_world import GymWorld
from saferl.envs.safety_wrapper import WithRows
from saferl.evaluation.evaluator import evaluate
from saferl.learning.actors import Actor
from saferl.learning.adaptation import ResidualLearner
from saferl.learning.learners import SB3Learner, TrainingEnv
from saferl.learning.methods import make_learner
from saferl.learning.off_policy import OffPolicyLearner, OffPolicySettings
from saferl.learning.ppo import PPOLearner, PPOSettings
from saferl.learning.trainer import train
from saferl.pursuit.envs import make_env, make_world
from saferl.runs.folders import Run
from saferl.safety.filter import SafetyFilter
from saferl.safety.hazards import Arena, Disc
from saferl.safety.robots import Unicycle

SMALL = PPOSettings(rollout_steps=10, minibatch=20, epochs=1)


class Talker(gymnasium.Env):
    """Five steps, whose `info` is `say(step, seed)`."""

    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.Box(-1, 1, (1,))

    def __init__(self, say):
        self.say = say

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.number = 0, seed
        return self.np_random.uniform(-1, 1, 2).astype(np.float32), {}

    def step(self, action):
        self.steps += 1
        info = self.say(self.steps, self.number)
        return np.zeros(2, np.float32), float(action[0]), self.steps == 5, False, info


def talking(say=lambda *_: {}, **keys):
    return GymWorld(lambda: Talker(say), 2, **keys)


def trained(folder, world, method="ppo"):
    run = Run("example", {"out": folder, "method": method})
    metrics = train(make_learner(method, world, SMALL), run, 100, validation=world_like(world))
    return run.finish(metrics), pd.read_csv(folder / "progress.csv")


def world_like(world):
    return talking(world.envs[0].say)


def test_what_is_never_reported_is_blank_in_every_record(tmp_path, capsys):
    metrics, progress = trained(tmp_path, talking(lambda *_: {"hits": 1}))
    assert metrics["train_cost"] is None and "cost=" not in capsys.readouterr().out
    assert progress[["success", "cost", "train_cost"]].isna().all(axis=None)
    assert progress.episode_return.notna().all()
    tags = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"]
    assert "episode_return" in tags and not {"success", "train_cost"} & set(tags)
    scores = json.loads(max(tmp_path.glob("checkpoints/*/meta.json")).read_text())["metrics"]
    assert scores["success"] is scores["cost"] is None


@pytest.mark.parametrize(("cost", "total"), [(0, 0), (1, 100), (0.125, 12.5), (2**-8, 100 / 256)])
def test_a_reported_cost_is_counted_in_full(tmp_path, cost, total):
    metrics, progress = trained(tmp_path, talking(lambda *_: {"hits": cost}, cost_key="hits"))
    assert metrics["train_cost"] == total
    assert np.allclose(progress.cost, 5 * cost, rtol=1e-5)


def test_silent_episodes_count_as_zero_once_another_has_reported(tmp_path):
    def say(step, seed):
        return {"crashed": True} if seed % 2 and step == 2 else {}

    metrics, progress = trained(tmp_path, talking(say))
    assert 0 < metrics["train_cost"] == 4 * progress.cost.sum() < 20


def test_a_cost_of_zero_is_still_measured_after_resuming(tmp_path):
    for _ in range(2):  # the second call finds the final checkpoint, and plays no step
        learner = make_learner("ppo", talking(lambda *_: {"cost": 0}), SMALL)
        assert train(learner, Run("example", {"out": tmp_path}), 40)["train_cost"] == 0


def test_td3_tallies_nothing_that_is_not_reported():
    settings = OffPolicySettings(width=8, buffer=100)
    world = talking(lambda *_: {"cost": 0.5})
    learner = OffPolicyLearner("td3", world, settings, tally=["cost", "success"])
    learner.iteration_steps = 10
    learner.iterate()
    assert learner.diagnostics() == {"train_cost": 5}


def test_a_named_cost_that_never_appears_stops_even_a_short_run(tmp_path):
    with pytest.raises(InputError, match="hit"):
        trained(tmp_path, talking(lambda *_: {"hits": 1}, cost_key="hit"))
    assert not (tmp_path / "policy.pt").exists()


@pytest.mark.parametrize("keys", [{}, {"cost_key": "hit"}])
def test_the_lagrangian_method_refuses_a_world_without_a_cost(keys):
    with pytest.raises(InputError, match="needs a cost.*cost_key"):
        make_learner("lagrangian", talking(lambda *_: {"hits": 1}, **keys), SMALL)


@pytest.mark.parametrize("steps", [range(6), [5]], ids=["always", "at the end"])
def test_the_lagrangian_method_prices_a_named_cost(steps):
    world = talking(lambda step, _: {"hits": 1} if step in steps else {}, cost_key="hits")
    learner = make_learner("lagrangian", world, SMALL)
    learner.iterate()
    assert learner.multiplier > 0 and learner.contacts == (20 if 1 in steps else 4)


@pytest.mark.parametrize("make", [talking, lambda: make_world(2, filter=False)])
def test_the_filter_method_refuses_a_world_without_a_filter(make):
    with pytest.raises(InputError, match="shows none.*SafetyWrapper"):
        make_learner("filter", make(), SMALL)


def test_looking_for_the_filter_leaves_no_trace(tmp_path):
    for method in ("filter", "ppo"):
        trained(tmp_path / method, talking(lambda *_: {"intervened": False}), method)
    one, other = ((tmp_path / name / "policy.pt").read_bytes() for name in ("filter", "ppo"))
    assert one == other


class Marked(gymnasium.Wrapper):
    filtered = True


@pytest.mark.parametrize(
    "make",
    [
        lambda: talking(lambda *_: {"intervened": False}),
        lambda: GymWorld(lambda: gymnasium.Wrapper(Marked(Talker(lambda *_: {}))), 2),
        lambda: GymWorld(make_env, 2),
        lambda: make_world(2),
    ],
)
def test_a_world_that_shows_its_filter_is_accepted(make):
    assert make_learner("filter", make(), SMALL).env.world.filtered


@pytest.mark.parametrize(
    "space", [spaces.Discrete(2), spaces.MultiDiscrete([3]), spaces.Box(-1, 1, (1,), int)]
)
@pytest.mark.parametrize(
    "make",
    [
        lambda world: PPOLearner(world, lambda: Actor(2, 1), SMALL),
        lambda world: make_learner("ppo", world, SMALL),
        lambda world: OffPolicyLearner("td3", world),
        ResidualLearner,
    ],
)
def test_whole_number_actions_are_refused(space, make):
    world = talking()
    world.action_space = space
    with pytest.raises(InputError, match="vector of real numbers"):
        make(world)


HAZARDS = [Disc(0, 0, 0.5), Arena(3, 3)]


class Yard(gymnasium.Env):
    """A unicycle in its own units, which is paid for speed."""

    observation_space = spaces.Box(-np.inf, np.inf, (3,))

    def __init__(self, robot):
        self.robot, self.action_space = robot, spaces.Box(*np.float32(robot.limits))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.pose, self.steps = self.np_random.uniform([-1, -0.3, -0.3], [-0.8, 0.3, 0.3]), 0
        return self.pose.astype(np.float32), {}

    def step(self, command):
        self.pose, self.steps = self.robot.step(self.pose, command), self.steps + 1
        room = min(np.hypot(*self.pose[:2]) - 0.5, 1.5 - np.abs(self.pose[:2]).max())
        info = {"cost": float(room < self.robot.radius)}
        return self.pose.astype(np.float32), float(command[0]), False, self.steps == 60, info


def with_rows(env):
    return WithRows(env, SafetyFilter(env.unwrapped.robot, HAZARDS), lambda env: env.pose)


@pytest.mark.parametrize("method", ["cbf-beta", "barriernet"])
@pytest.mark.parametrize("robot", [Unicycle(v_max=1.5), Unicycle(v_max=7.3, omega_max=0.6)])
def test_rows_keep_a_robot_safe_in_any_units(method, robot):
    learner = make_learner(method, GymWorld(lambda: with_rows(Yard(robot)), 5), PPOSettings(60))
    learner.actor.body[-1].bias.data[0] = 3  # flat out
    learner.iterate()
    table = evaluate(learner.policy, GymWorld(lambda: with_rows(Yard(robot)), 10), 10)
    assert learner.contacts == table.cost.sum() == 0 and table.episode_return.mean() > 1

    bare = learner.policy
    bare.protected = False
    assert evaluate(bare, GymWorld(lambda: with_rows(Yard(robot))), 1).cost.sum() > 0


def rescaled():
    return RescaleAction(Yard(Unicycle(v_max=1.5)), np.float32(-1), np.float32(1))


class UnconvertedRows(gymnasium.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.right = with_rows(env.unwrapped)
        self.observation_space = self.right.observation_space

    def observation(self, features):
        rows = self.right.barrier.constraints(self.unwrapped.pose)._asdict()
        return {"features": features} | {name: batch[0] for name, batch in rows.items()}


def test_each_way_to_mix_up_the_units_is_refused():
    with pytest.raises(InputError, match="without RescaleAction"):
        with_rows(rescaled())
    with pytest.raises(InputError, match="robot's units.*WithRows"):
        make_learner("cbf-beta", GymWorld(lambda: UnconvertedRows(rescaled())))
    with pytest.raises(InputError, match="Use saferl.envs.safety_wrapper.WithRows"):
        make_learner("barriernet", GymWorld(lambda: UnconvertedRows(Yard(Unicycle()))))


@pytest.mark.parametrize(
    ("algorithm", "name", "counter"),
    [
        (DQN, "CartPole-v1", "_n_calls"),
        (DQN, "CartPole-v1", "_n_updates"),
        (SAC, "Pendulum-v1", "log_ent_coef"),
    ],
)
def test_a_counter_that_stable_baselines_has_renamed_is_an_error(algorithm, name, counter):
    env = TrainingEnv(GymWorld(name))
    torch.set_num_threads(1)
    learner = SB3Learner(algorithm("MlpPolicy", env, buffer_size=10, device="cpu"), env, 4)
    learner.load_state_dict(learner.state_dict())
    vars(learner.model)["renamed"] = vars(learner.model).pop(counter)
    with pytest.raises(RunError, match=f"has no {counter}"):
        learner.state_dict()


class Lottery(gymnasium.Env):
    """A fifth of the episodes are won within 10 steps, and the rest are lost after 40 to 60."""

    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.won = self.np_random.random() < 0.2
        self.left = self.np_random.integers(*((1, 11) if self.won else (40, 61)))
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.left -= 1
        return np.zeros(1, np.float32), 0.0, not self.left, False, {"success": self.won}


def test_a_success_curve_gives_the_true_rate_from_its_first_point_and_after_resuming(tmp_path):
    for timesteps in (45_000, 90_000):  # the world cannot be saved, so all episodes start again
        learner = make_learner("ppo", GymWorld(Lottery, 300), PPOSettings(30, 3000, 1), width=4)
        train(learner, Run("lottery", {"out": tmp_path}), timesteps)
    curve = pd.read_csv(tmp_path / "progress.csv").success
    assert curve.isna()[[0, 5]].all() and curve.notna()[[1, 6]].all()
    assert (abs(curve[[1, 6]] - 0.2) < 0.07).all() and abs(curve.mean() - 0.2) < 0.04


def test_a_world_that_counts_contacts_says_so_in_the_curve_and_the_metrics(tmp_path):
    metrics = train(make_learner("ppo", make_world(2), SMALL), Run("a", {"out": tmp_path}), 20)
    names = {*metrics, *pd.read_csv(tmp_path / "progress.csv")}
    assert {"collisions", "train_collisions"} <= names and not {"cost", "train_cost"} & names
