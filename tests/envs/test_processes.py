"""A world in other processes plays the same episodes, fails clearly and leaves nothing behind."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from saferl import Arena, GymWorld, InputError, PointMass, SafetyFilter, SafetyWrapper, evaluate
from saferl.core.errors import RunError
from saferl.learning.checkpoints import Checkpoints


class Walk(gymnasium.Env):
    """Six values, episodes of several lengths, and an `info` that cannot be pickled."""

    observation_space, action_space = spaces.Box(-9, 9, (1,)), spaces.Box(-1, 1, (1,))

    def __init__(self, then=lambda: None):
        self.then = then

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left, self.rare = self.np_random.integers(2, 9), seed % 7 == 2
        return np.float32([self.left]), {}

    def step(self, action):
        self.then()
        self.left -= 1
        info = {"docked": self.rare, "intervened": self.left == 1, "lock": threading.Lock()}
        info |= {"infeasible": True} if self.rare else {}
        reward = action[0] + self.np_random.random()
        return np.float32([self.left]), reward, 0.5, self.left == 0, False, info

    def render(self):
        return np.full((2, 2, 3), self.left, np.uint8)


class Echo:
    def predict(self, observation, *_):
        return np.sin(observation[:, :2]), None


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("processes", [2, 9])
def test_episodes_frames_and_identity_are_the_same(processes):
    def make():
        return gymnasium.wrappers.TimeLimit(Walk(), 6)

    here, there = (GymWorld(make, 5, success_key="docked", processes=p) for p in (0, processes))
    with contextlib.closing(there):
        assert evaluate(Echo(), there, 23).equals(evaluate(Echo(), here, 23))
        assert here.__describe__() == there.__describe__()
        for world in here, there:
            world.reset(np.arange(5), np.arange(5))
            world.stop(np.array([3]))
            world.step(np.zeros((5, 1)))
        assert (there.observe() == here.observe()).all() and there.render(3).any()
        assert all((there.render(i) == here.render(i)).all() for i in range(5))
    there.close()
    with pytest.raises(InputError, match="closed"):
        there.render(0)


def test_a_filters_entries_become_columns_even_if_they_come_late():
    one, many = (evaluate(Echo(), GymWorld(Walk, n, success_key="docked"), 23) for n in (1, 23))
    assert one.equals(many) and one.success[0] == 0 and one.success.any()
    assert (one.intervention_rate == 1 / one.length).all()
    assert (one.infeasible == one.success * one.length).all()
    plain = evaluate(Echo(), world := GymWorld(Rink), 1)
    assert {"intervention_rate", "infeasible"}.isdisjoint(plain) and world.qp_seconds == 0


class Rink(gymnasium.Env):
    observation_space = spaces.Box(-9, 9, (4,), float)
    action_space, robot = spaces.Box(-1, 1, (2,)), PointMass(radius=0.2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.steps = np.array([1.0, 0, 0, 0]), 0
        return self.state, {}

    def step(self, action):
        self.state = self.robot.step(self.state, action * self.robot.accel)
        self.steps += 1
        return self.state, 0.0, False, self.steps == 60, {}


def guarded():
    return SafetyWrapper(Rink(), SafetyFilter(Rink.robot, Arena(4, 4)), lambda env: env.state)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("processes", [0, 2])
def test_the_wrapper_reports_its_filter(processes):
    check_env(guarded(), skip_render_check=True)
    with contextlib.closing(GymWorld(guarded, 2, processes=processes)) as world:
        assert world.filtered and world.qp_seconds == 0
        table = evaluate(Echo(), world, 2)
        assert table.intervention_rate.between(0.1, 0.99).all() and world.qp_seconds > 0
        assert (table.infeasible == 0).all()


def refuse():
    raise InputError("Not so.")


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: Walk(lambda: 1 / 0), RunError, "Environment 0 failed. ZeroDivisionError"),
        (lambda: Walk(gravity=1), RunError, "Environment 0 failed. TypeError.*gravity"),
        (lambda: Walk(refuse), InputError, "^Not so.$"),
        (lambda: Walk(lambda: os._exit(1)), RunError, "process has died"),
    ],
)
def test_a_failure_is_one_error(make, kind, message, capfd):
    with (
        pytest.raises(kind, match=message),
        contextlib.closing(GymWorld(make, 3, processes=2)) as world,
    ):
        evaluate(Echo(), world, 3)
    assert capfd.readouterr().err == ""


def test_a_world_that_is_dropped_ends_its_processes():
    world = GymWorld(Walk, 2, processes=2)
    workers = world._copies.vector.processes
    del world
    assert len(workers) == 2 and not any(worker.is_alive() for worker in workers)


PROGRAM = """
from saferl import GymWorld, PPOSettings, Run, make_learner, train

world = GymWorld("MountainCarContinuous-v0", 2, processes=2)
learner = make_learner("ppo", world, PPOSettings(200), width=4)


def first_step(actions):
    del world.step
    print("stepping", flush=True)
    return world.step(actions)


world.step = first_step
train(learner, Run("mine", {"out": "mine"}), 40_000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the program has no __main__ guard")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_group_leaves_a_checkpoint_and_no_process(number, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "program.py"], **options) as program:
        assert any("stepping" in line for line in program.stdout)
        os.killpg(program.pid, number)
        program.communicate(timeout=120)  # the workers share its output, so it waits for them
    if number != signal.SIGKILL:
        assert Checkpoints(tmp_path / "mine/checkpoints").latest().step in range(400, 40_000)
