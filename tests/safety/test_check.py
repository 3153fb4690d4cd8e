"""The guarantee, before the independent referee, and what each status promises."""

from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl import (
    Arena,
    Box,
    Car,
    DiffDrive,
    Disc,
    Grid,
    PointMass,
    Polygon,
    SafetyFilter,
    Status,
    Unicycle,
)
from saferl.benchmarks.arrivals import NONE, GoalSeeker
from saferl.benchmarks.ramming import ROBOTS, ram, ramming_audit, ramming_table, random_robot
from saferl.benchmarks.scenes import SHAPES, Scene, Trial

BUILT_IN = [DiffDrive(), PointMass(), PointMass(3), Car(), Unicycle()]


@settings(max_examples=40)
@given(
    st.sampled_from(ROBOTS),
    st.sampled_from(SHAPES[:-1]),
    st.tuples(st.integers(0, 8), st.floats(0, 0.08), st.floats(0, 0.1)),
    st.floats(0.05, 1),
    st.sampled_from(["f4", "f8"]),
    st.integers(0, 10**6),
)
def test_no_random_robot_touches_or_loses_its_promise(name, shape, faults, gamma, dtype, seed):
    random = np.random.default_rng(seed)
    robot, count = random_robot(name, random), 2 if shape == "scan" else 30
    trial = Trial(robot, Scene(shape, random), count, faults, gamma=gamma)
    trial.dtype = np.dtype(dtype)
    seen = ram(trial, 120)
    assert seen["touched"] == 0
    assert seen["alarms"] == 0 or shape == "scan"  # a new scan may show what the last one hid


@pytest.mark.parametrize("robot", BUILT_IN, ids=str)
@pytest.mark.parametrize(
    ("shape", "faults"), [("boxes", (6, 0, 0)), ("grid", (0, 0.05, 0.05)), ("walkers", NONE)]
)
def test_each_fault_causes_contact_or_an_alarm_unless_it_is_declared(robot, shape, faults):
    touched = [
        ram(Trial(robot, Scene(shape, np.random.default_rng(0)), 40, faults, told, gamma=1), 200)
        for told in (True, False)
    ]
    assert touched[0]["touched"] == touched[0]["off_model"] == 0 and touched[0]["near"] > 1000
    assert touched[1]["touched"] + touched[1]["off_model"] > 2


@pytest.mark.slow
def test_two_million_steps_of_ramming():
    table = ramming_table(ramming_audit(2_000_000, seed=1, robots=250, length=300))
    assert not table[["contacts", "false OFF_MODEL", "faster steps", "reversed steps"]].any(
        axis=None
    )
    assert table.loc["all", "touch if undeclared (%)"] > 0


@pytest.mark.parametrize("robot", [DiffDrive(), PointMass(), Car()], ids=str)
def test_two_filtered_robots_pass_each_other_without_touching(robot):
    states, goals = np.zeros((2, robot.state_size)), np.array([[3.0, 0, 0], [-3, 0, 0]])
    states[:, 0], states[1, 2] = (-3, 3), np.pi * bool(robot.heading)
    filters, queue = [SafetyFilter(robot, delay=2) for _ in states], deque(np.zeros((2, 2, 2)))
    closest, driver = np.full(2, np.inf), GoalSeeker(robot, 2)
    for _ in range(600):
        way = goals - np.pad(states[:, :2], [(0, 0), (0, 1)])
        closest, commands = (np.minimum(closest, np.linalg.norm(way, axis=1)), driver(states, way))
        others = [Disc(*state[:2], robot.radius, speed=robot.v_max) for state in states[::-1]]
        actions, statuses = zip(
            *(f(*given) for f, *given in zip(filters, states, commands, others))
        )
        queue.append(np.array(actions))
        states = robot.step(states, queue.popleft())
        assert np.linalg.norm(states[0, :2] - states[1, :2]) > 2 * robot.radius
        assert Status.INFEASIBLE not in statuses
    assert closest.max() < 0.3


def test_a_charging_walker_finds_the_robot_at_rest():
    robot, state, walker, met = DiffDrive(), np.zeros(5), np.array([4.0, 0.3]), 0
    safe, queue = SafetyFilter(robot, delay=3), deque(np.zeros((3, 2)))
    for _ in range(200):
        action, status = safe(state, (1, 1), hazards=[Disc(*walker, 0.3, speed=1.5)])
        gap = state[:2] - walker
        if np.linalg.norm(gap) < 0.45:
            met += 1
            assert status is Status.IN_CONTACT and not state[3:].any()
        queue.append(action)
        state, walker = (
            robot.step(state, queue.popleft()),
            walker + gap * min(1, 0.075 / (np.linalg.norm(gap) + 1e-9)),
        )
    assert met > 50


@pytest.mark.parametrize("delay", [0, 3])
def test_a_start_too_fast_is_reported_and_brakes(delay):
    action, status = SafetyFilter(PointMass(), Disc(0.6, 0, 0.3), delay=delay)([0, 0, 1, 0], (1, 0))
    assert status is Status.INFEASIBLE and action.tolist() == [-1.5, 0]


@pytest.mark.parametrize("error", [0, 0.05])
def test_a_hazard_that_appears_too_close_is_reported_until_it_has_gone(error):
    robot, safe = Car(), SafetyFilter(Car(), position_error=error)
    state = np.array([0, 0, 0, 1.5])
    assert safe(state, (2, 0), hazards=[]).status is Status.UNCHANGED
    state = robot.step(state, (2, 0))
    # It is 2 cm inside the stop: less than the error, so contact is possible but not sure.
    action, status = safe(
        state, (2, 0), hazards=Box(state[0] + 0.5625 + 0.35 - 0.02 + 0.5, 0, 1, 9)
    )
    assert status is Status.INFEASIBLE and action.tolist() == [-2, 0]
    assert safe(robot.step(state, action), (2, 0)).status is Status.UNCHANGED


def test_walkers_that_keep_to_their_speed_never_void_the_promise():
    robot, random = Unicycle(v_max=1.5, dt=0.2), np.random.default_rng(0)
    trial = Trial(robot, Scene("walkers", random), 2000, (3, 0, 0), gamma=1)
    assert ram(trial, 100)["alarms"] == 0


def test_what_float32_leaves_of_a_velocity_is_rest():
    safe = SafetyFilter(PointMass(), Arena(4, 4), position_error=0.05)
    assert safe(np.float32([1.84, 0, 1e-6, 0]), (1, 0)).status is not Status.INFEASIBLE


def test_a_robot_that_is_shoved_is_not_told_that_its_old_stop_holds():
    safe = SafetyFilter(PointMass(), Disc(3, 0, 0.5), position_error=0.02)
    assert safe([0, 0, 1, 0], (1, 0)).status is Status.UNCHANGED
    assert safe([2.2, 0, 1, 0], (1, 0)).status is Status.OFF_MODEL


def test_a_jump_of_the_estimate_gives_the_checked_stop():
    robot, safe = PointMass(), SafetyFilter(PointMass(), Arena(4, 4), gamma=1, position_error=0.1)
    state, statuses = np.zeros(4), set()
    for _ in range(80):
        error = 0.1 if state[0] > 1.55 else -0.1
        action, status = safe(state + (error, 0, 0, 0), (1.5, 0))
        assert status is not Status.BRAKING or np.array_equal(action, robot.brake(state))
        state = robot.step(state, action)
        statuses.add(status)
    assert Status.BRAKING in statuses and Status.INFEASIBLE not in statuses and state[0] < 1.85


@pytest.mark.parametrize(
    "solid",
    [Box(0, 0, 4, 4), Polygon([(-2, -2), (2, -2), (0, 3)]), Grid(np.ones((9, 9)), 0.5, (-2, -2))],
)
def test_a_robot_deep_inside_a_solid_is_told(solid):
    assert SafetyFilter(DiffDrive(), solid)(np.zeros(5), (1, 0)).status is Status.IN_CONTACT
