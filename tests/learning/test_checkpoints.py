"""A folder answers only for the training that it holds, whatever parameters its `Run` lists."""

import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import SAC

from saferl import GymWorld, PPOSettings, Run, make_learner, train
from saferl.core.errors import RunError
from saferl.driving.envs import make_world as make_road
from saferl.learning.checkpoints import Checkpoints
from saferl.learning.learners import SB3Learner, TrainingEnv
from saferl.learning.off_policy import OffPolicyLearner, OffPolicySettings
from saferl.pursuit.envs import make_world
from saferl.runs.descriptions import describe, unlike
from saferl.town.envs import make_world as make_town
from saferl.waypoints.closed_loop import make_world as make_tracks

SMALL = PPOSettings(rollout_steps=10, minibatch=20, epochs=1)


class Drift(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, wind=0.0, extra=None):
        self.wind, self.extra = wind, extra

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        return np.zeros(1, np.float32), float(action[0]) + self.wind, self.steps == 7, False, {}


def drifting(**options):
    return GymWorld(lambda: Drift(**options), 2)


def pursuer(method="ppo", settings=SMALL, seed=0, width=8, num_envs=2, **options):
    return make_learner(method, make_world(num_envs, **options), settings, seed, width=width)


def into(folder, learner, timesteps=40, **options):
    return train(learner, Run("mine", {"seed": 0, "out": folder}), timesteps, **options)


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize(
    ("other", "told"),
    [
        ({"filter": False}, "pursuer.filter differs"),
        ({"discs": 3}, "discs is 2 there and 3 here"),
        ({"opponent": "flee"}, "opponent"),
        ({"num_envs": 4}, "num_envs is 2 there and 4 here"),
        ({"method": "penalty"}, "contact_penalty is None there and 0.3 here"),
        (
            {"settings": PPOSettings(10, 20, 1, 1e-4)},
            "learning_rate is 0.003 there and 0.0001 here",
        ),
        ({"seed": 1}, "seed is 0 there and 1 here"),
        ({"width": 4}, "width is 8 there and 4 here"),
    ],
)
def test_another_learner_or_world_is_refused_and_nothing_is_lost(tmp_path, other, told, finished):
    metrics = into(tmp_path, pursuer())
    if finished:
        Run("mine", {"seed": 0, "out": tmp_path}).finish(metrics)
    with pytest.raises(RunError, match=told):
        into(tmp_path, pursuer(**other))
    assert into(tmp_path, pursuer())["cpu_seconds"] == metrics["cpu_seconds"]


def test_only_an_unfinished_run_may_be_made_longer(tmp_path):
    into(tmp_path, pursuer())
    with pytest.raises(RunError, match="timesteps is 40 there and 20 here"):
        into(tmp_path, pursuer(), 20)
    metrics = Run("mine", {"seed": 0, "out": tmp_path}).finish(into(tmp_path, pursuer(), 60))
    assert metrics["timesteps"] == 60
    with pytest.raises(RunError, match="timesteps is 60 there and 80 here"):
        into(tmp_path, pursuer(), 80)


def sac(wind=0.0, **settings):
    env = TrainingEnv(drifting(wind=wind))
    return SB3Learner(SAC("MlpPolicy", env, buffer_size=50, device="cpu", **settings), env, 20)


def td3(algorithm="td3", noise=0.1):
    learner = OffPolicyLearner(
        algorithm, drifting(), OffPolicySettings(width=4, buffer=50, noise=noise)
    )
    learner.iteration_steps = 20
    return learner


@pytest.mark.parametrize(
    ("make", "other"),
    [(sac, {"wind": 1.0}), (sac, {"tau": 0.1}), (td3, {"algorithm": "ddpg"}), (td3, {"noise": 0})],
)
def test_every_kind_of_learner_knows_its_own_folder(tmp_path, make, other):
    learner = make()
    for again, timesteps in ((learner, 20), (learner, 40), (make(), 60)):
        assert into(tmp_path, again, timesteps)["timesteps"] == timesteps
    with pytest.raises(RunError, match="another training"):
        into(tmp_path, make(**other), 60)


def test_what_cannot_be_compared_goes_on_only_from_a_named_checkpoint(tmp_path):
    def learner():
        return make_learner("ppo", drifting(extra=(k for k in range(3))), SMALL)

    into(tmp_path, learner())
    with pytest.raises(RunError, match="extra cannot be compared.*resume_from"):
        into(tmp_path, learner(), 60)
    start = Checkpoints(tmp_path / "checkpoints").latest()
    assert into(tmp_path, learner(), 60, resume_from=start)["timesteps"] == 60


def test_a_run_that_failed_at_its_first_step_gives_way_to_the_corrected_one(tmp_path):
    with pytest.raises(TypeError):
        into(tmp_path, make_learner("ppo", drifting(wind="strong"), SMALL, width=4))
    assert into(tmp_path, make_learner("ppo", drifting(), SMALL, width=8))["timesteps"] == 40


@pytest.mark.parametrize(
    ("make", "other"),
    [
        (make_world, {"margin": 0.1}),
        (make_road, {"shield": False}),
        (make_town, {"vehicles": 7}),
        (make_tracks, {"disturbance": 0.5}),
    ],
)
def test_a_world_is_described_by_its_rules_and_not_by_its_state(make, other):
    before = describe(world=(world := make(2)))
    world.reset(np.arange(2), np.array([1, 2], np.uint64))
    world.step(np.zeros((2, *world.action_space.shape)))
    assert describe(world=world) == before == describe(world=make(2))
    assert next(iter(other)) in unlike(before, describe(world=make(2, **other)))


PROGRAM = """
import logging, signal, sys
import gymnasium, numpy as np
from stable_baselines3.common.monitor import Monitor
from saferl import Disc, GymWorld, PPOSettings, Run, SafetyFilter, SafetyWrapper, Unicycle
from saferl import make_learner, train

SECRET, KINDS, log = "hunter2", {"near", "far", "lost"}, logging.getLogger("yard")
robot = Unicycle()
safe = SafetyFilter(robot, [Disc(0, 0, 0.5)], margin=MARGIN)

class Yard(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-9, 9, (3,))
    action_space = gymnasium.spaces.Box(*np.float32(robot.limits))
    def reset(self, *, seed=None, options=None):
        self.pose, self.steps = np.array([-2.0, 0, 0]), 0
        return np.float32(self.pose), {}
    def step(self, command):
        log.debug("%s %s", SECRET, "near" in KINDS)
        self.pose, self.steps = robot.step(self.pose, command), self.steps + 1
        return np.float32(self.pose), self.reward, self.steps == 9, False, {}
    @property
    def reward(self):
        return REWARD

def make():
    env = SafetyWrapper(Yard(), safe, lambda env: env.pose)
    return Monitor(gymnasium.wrappers.RescaleAction(env, np.float32(-1), np.float32(1)))

world = GymWorld(make, 2)
learner = make_learner("filter", world, PPOSettings(10))
iterate = learner.iterate
learner.iterate = lambda: (iterate(), signal.raise_signal(signal.SIGINT))
train(learner, Run("mine", {"out": "mine"}), 1000)
"""


def test_a_program_resumes_after_ctrl_c_until_its_world_is_edited(tmp_path):
    def output(margin="0.0", reward="1.0", comment=""):
        text = PROGRAM.replace("MARGIN", margin).replace("REWARD", reward)
        (tmp_path / "go.py").write_text(comment + text)
        done = subprocess.run(
            [sys.executable, "go.py"], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    assert "Step 20 is saved" in output()
    assert "Resuming from step 20" in (said := output(comment="# Second try\n\n")), said
    refusal = output(margin="0.1", reward="2.0")
    assert "margin is 0.0 there and 0.1 here" in refusal and "reward differs" in refusal
    stored = (tmp_path / "mine/config.json").read_text()
    assert "training" in json.loads(stored) and "hunter2" not in stored


def test_a_network_is_known_by_its_layers_and_weights():
    def network(seed=0, activation=torch.nn.Tanh):
        torch.manual_seed(seed)
        return describe(net=torch.nn.Sequential(torch.nn.Linear(2, 2), activation()))

    assert network() == network() and "weights" in unlike(network(), network(seed=1))
    assert "layers" in unlike(network(), network(activation=torch.nn.ReLU))
