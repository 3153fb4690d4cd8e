"""Steering changes little, and only takes away."""

from collections import deque

import numpy as np
import pytest

from saferl import (
    Arena,
    Ball,
    Box,
    Car,
    DiffDrive,
    Disc,
    Hovercraft,
    PointMass,
    SafetyFilter,
    Status,
    Unicycle,
)

BUILT_IN = [DiffDrive(), PointMass(), PointMass(3), Car(), Unicycle()]
HAZARDS = [Arena(4, 4), Box(1.1, 0.1, 0.4, 0.8), Disc(-1, 1, 0.05)]


@pytest.mark.parametrize("robot", BUILT_IN, ids=str)
def test_a_safe_command_is_left_exactly_as_it_is(robot):
    random, safe = np.random.default_rng(0), SafetyFilter(robot, [Box(30, 0, 1, 1)], delay=2)
    state, late = np.zeros((50, robot.state_size)), deque(np.zeros((2, 50, robot.dims)))
    for _ in range(40):
        command = random.uniform(*robot.limits, (50, robot.dims))
        action, status = safe(state, command)
        assert np.array_equal(action, command) and not status.any()
        late.append(action)
        state = robot.step(state, late.popleft())


def test_close_to_a_wall_a_robot_may_park_spin_leave_and_slide():
    wall = Box(0.66, 0, 1, 20)
    for command in [(0, 0), (0, 2.5), (0, -2.5), (-1, 0)]:
        safe = SafetyFilter(DiffDrive(), wall, position_error=0.05, heading_error=0.05)
        assert all(safe(np.zeros(5), command).status is Status.UNCHANGED for _ in range(30))
    action, status = SafetyFilter(PointMass(), wall)([0, 0, 0, 0.5], (1, 1))
    assert status is Status.CORRECTED and np.allclose(action, (0, 1))


def test_a_drone_that_would_stop_by_itself_is_not_steered_in():
    robot, state = PointMass(3, v_max=3, accel=4), np.array([0, 0, 0, 2.0, 0, 0])
    safe = SafetyFilter(robot, Ball(1.2, 0, 0, 0.5))
    for _ in range(20):
        action, status = safe(state, robot.brake(state))
        state = robot.step(state, action)
        assert status is Status.UNCHANGED
    assert np.allclose(state, [0.5, 0, 0, 0, 0, 0])


def speed(robot, state, action):
    after = robot.step(state, action)
    if isinstance(robot, Unicycle):
        return action[:, 0]
    return np.linalg.norm(after[:, 2:], axis=1) if isinstance(robot, PointMass) else after[:, 3]


@pytest.mark.parametrize(
    "robot", [DiffDrive(), Car(), PointMass(), Unicycle(), Hovercraft()], ids=str
)
def test_it_is_never_faster_than_the_command_or_the_brake_and_never_reverses_unasked(robot):
    random, statuses = np.random.default_rng(0), set()
    safe, state = SafetyFilter(robot, HAZARDS), np.zeros((200, robot.state_size))
    for step in range(300):
        if step % 60 == 0:
            command = random.uniform(*robot.limits, (200, 2)) * random.choice([0.06, 1], (200, 2))
        action, status = safe(state, command)
        statuses |= set(status)
        if isinstance(robot, Hovercraft):  # a turn changes which part of its slide is ahead
            got, ends = action[:, 0], [command[:, 0], robot.brake(state)[:, 0]]
        else:
            stop = 0 * command if isinstance(robot, Unicycle) else robot.brake(state)
            got, ends = (
                speed(robot, state, action),
                [speed(robot, state, u) for u in (command, stop)],
            )
        assert (got <= np.max(ends, axis=0).clip(0) + 1e-7).all()
        assert (got >= np.min(ends, axis=0).clip(max=0) - 1e-7).all()
        state = robot.step(state, action)
    assert {Status.CORRECTED, Status.RECOVERING} <= statuses
