from collections import deque

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common import env_checker

from saferl import (
    Arena,
    DiffDrive,
    Disc,
    GymWorld,
    InputError,
    Lidar,
    PointMass,
    PPOSettings,
    SafetyFilter,
    SafetyWrapper,
    Status,
    Unicycle,
    WithRows,
    make_learner,
)

HAZARDS = [Arena(4, 4), Disc(1, 0, 0.4)]


class Yard(gymnasium.Env):
    """A robot whose commands are mapped onto the actions from `low` to `high`."""

    def __init__(self, robot, low=-1, high=1, delay=0):
        self.robot, self.delay = robot, delay
        self.action_space = spaces.Box(*np.float32([np.broadcast_to(v, 2) for v in (low, high)]))
        self.observation_space = spaces.Box(-99, 99, (robot.state_size,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.steps = np.zeros(self.robot.state_size), 0
        self.state[:2], self.late = (
            self.np_random.uniform(-1, 0, 2),
            deque(np.zeros((self.delay, 2))),
        )
        return self.state.astype(np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        (low, high), box = np.array(self.robot.limits), self.action_space
        self.late.append(low + (high - low) * (action - box.low) / (box.high - box.low))
        self.state, self.steps = self.robot.step(self.state, self.late.popleft()), self.steps + 1
        gap = min(
            2 - np.abs(self.state[:2]).max(), np.hypot(self.state[0] - 1, self.state[1]) - 0.4
        )
        info = {"cost": float(gap < self.robot.radius)}
        return self.state.astype(np.float32), float(self.state[0]), False, self.steps == 100, info


def wrapped(robot, delay=0, low=-1, high=1, **options):
    safe = SafetyFilter(robot, HAZARDS, delay=delay)
    return SafetyWrapper(
        Yard(robot, low, high, delay), safe, state=lambda env: env.state, **options
    )


def play(env, episodes=4):
    env.action_space.seed(0)
    for episode in range(episodes):
        env.reset(seed=episode)
        for step in range(100):
            if step % 50 == 0:
                action, box = env.action_space.sample(), env.action_space
                action[0], action[1] = box.high[0], (2 * action[1] + box.low[1] + box.high[1]) / 4
            yield action, env.step(action)[-1]


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize(
    "robot", [DiffDrive(v_max=1.5), PointMass(accel=3), Unicycle(v_max=1.5)], ids=str
)
@pytest.mark.parametrize("units", ["scaled", "physical", "other", "rows"])
def test_it_is_safe_in_any_units(robot, delay, units):
    low, high = {"physical": robot.limits, "other": (0, 255)}.get(units, (-1, 1))
    options = {"other": {"commands": robot.limits}, "rows": {"rows": True}}.get(units, {})
    assert any(info["cost"] for _, info in play(Yard(robot, low, high, delay)))
    steps = list(play(wrapped(robot, delay, low, high, **options)))
    assert not any(info["cost"] or info["status"] is Status.INFEASIBLE for _, info in steps)
    assert (
        0
        < steps[99][1]["interventions"]
        == sum(info["intervened"] for _, info in steps[:100])
        < 100
    )
    for action, info in steps:
        assert info["intervened"] or np.allclose(info["executed"], action, rtol=1e-5, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*WARN", "ignore:Your observation")
@pytest.mark.parametrize("rows", [False, True])
def test_the_usual_checkers_accept_it(rows):
    check_env(wrapped(DiffDrive(), 2, rows=rows), skip_render_check=True)
    env_checker.check_env(wrapped(DiffDrive(), 2, rows=rows))


def test_one_filter_serves_many_environments_and_each_episode_starts_afresh():
    safe = SafetyFilter(PointMass(), delay=3)
    first, second = (
        SafetyWrapper(Yard(safe.robot, delay=3), safe, lambda env: env.state, lambda env: HAZARDS)
        for _ in range(2)
    )
    alone = [info["executed"] for _, info in play(first, 2)]
    in_turn = [info["executed"] for (_, info), _ in zip(play(first, 2), play(second, 3))]
    assert np.array_equal(alone, in_turn)


@pytest.mark.filterwarnings("error:The filter method")
@pytest.mark.parametrize("method", ["filter", "cbf-beta", "barriernet"])
@pytest.mark.parametrize("robot", [DiffDrive(), PointMass()], ids=str)
def test_the_barrier_methods_train_behind_it_without_contact(method, robot):
    world = GymWorld(lambda: wrapped(robot, 1, rows=method != "filter"), 3)
    learner = make_learner(method, world, PPOSettings(rollout_steps=100, minibatch=150, epochs=2))
    for _ in range(2):
        learner.iterate()
    assert learner.step == 600 and learner.contacts == 0
    assert np.isfinite(learner.policy.predict(world.observe())[0]).all()


@pytest.mark.parametrize(
    "wrong", [{"robot": DiffDrive(accel=3)}, {"robot": DiffDrive(dt=0.1)}, {"delay": 0}]
)
def test_a_wrong_model_is_refused(wrong):
    safe = SafetyFilter(**{"robot": DiffDrive(), "hazards": HAZARDS, "delay": 2} | wrong)
    with pytest.raises(InputError, match="promise is void .OFF_MODEL"):
        list(play(SafetyWrapper(Yard(DiffDrive(), delay=2), safe, lambda env: env.state), 1))


def test_a_start_that_no_stop_can_save_is_refused():
    env = SafetyWrapper(
        Yard(PointMass()), SafetyFilter(PointMass(), Arena(4, 4)), lambda _: (1.8, 0, 1, 0)
    )
    env.reset()
    with pytest.raises(InputError, match="promise is void .INFEASIBLE"):
        env.step(np.zeros(2))


def ranges(angles, state):
    """How far the walls and the disc of `HAZARDS` are along each ray."""
    here, rays = complex(*state[:2]), np.exp(1j * (state[2] + angles))
    parts = np.stack([rays.real, rays.imag])
    walls = ((2 * np.sign(parts) - state[:2, None]) / parts).min(axis=0)
    centre = (1 - here) / rays  # of the disc, in each ray's frame
    hit = (centre.real > 0) & (abs(centre.imag) < 0.4)
    return np.where(hit, centre.real - np.sqrt(abs(0.4**2 - centre.imag**2)), walls)


@pytest.mark.parametrize("rows", [False, True])
def test_a_lidar_alone_keeps_it_safe(rows):
    safe = SafetyFilter(DiffDrive(), lidar=Lidar(np.linspace(-2.3, 2.3, 200)))
    env = SafetyWrapper(
        Yard(DiffDrive()),
        safe,
        lambda env: env.state,
        rows=rows,
        scan=lambda env: ranges(safe.lidar.angles, env.state),
        clear=0.1,
    )
    steps = [info for _, info in play(env, 2)]
    assert not any(info["cost"] for info in steps) and 0 < steps[-1]["interventions"] < 100


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wrapped(DiffDrive(), low=0, high=255), "commands=\\(low, high\\)"),
        (lambda: wrapped(DiffDrive(), commands=[(0, -1), (1, 1)]), "cannot carry out"),
        (lambda: wrapped(PointMass(3)), "takes 3 numbers"),
        (
            lambda: SafetyWrapper(gymnasium.make("CartPole-v1"), SafetyFilter(DiffDrive()), len),
            "bounded Box",
        ),
        (
            lambda: SafetyWrapper(Yard(DiffDrive()), SafetyFilter(DiffDrive()), np.zeros(5)),
            "state=lambda",
        ),
        (
            lambda: SafetyWrapper(
                Yard(DiffDrive()), SafetyFilter(DiffDrive()), lambda env: env.state[:3]
            ).reset(),
            "5 numbers",
        ),
        (
            lambda: WithRows(Yard(DiffDrive()), SafetyFilter(DiffDrive()), lambda env: env.state),
            "Use SafetyWrapper",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
