"""Robots get round things, and through doors."""

from collections import deque

import numpy as np
import pytest

from saferl import Box, Car, DiffDrive, Disc, PointMass, Polygon, SafetyFilter, Status, Unicycle
from saferl.benchmarks.arrivals import NONE, SMALL, GoalSeeker, arrival_table

BUILT_IN = [DiffDrive(), PointMass(), PointMass(3), Car(), Unicycle()]
CUP = Polygon([(1, 1.2), (3.2, 1.2), (3.2, -1.2), (1, -1.2), (1, -1), (3, -1), (3, 1), (1, 1)])


def go(robot, safe, state, goal, steps, seen=lambda step: None):
    """Head for `goal`, with the filter's own delay. Returns the states and the statuses."""
    queue, path, statuses = deque(np.zeros((safe.delay, robot.dims))), [np.array(state, float)], []
    driver = GoalSeeker(robot, 1)
    for step in range(steps):
        way = np.pad(goal - path[-1][: robot.dims], (0, 3 - robot.dims))
        if np.linalg.norm(way) < 0.3:
            break
        action, status = safe(path[-1], driver(path[-1][None], way[None])[0], seen(step))
        queue.append(action)
        path.append(robot.step(path[-1], queue.popleft()))
        statuses.append(status)
    return np.array(path), statuses


def test_robots_arrive_and_small_faults_cost_little_time():
    table = arrival_table(
        5, 7, [(r, "boxes", f) for r in (DiffDrive(), PointMass()) for f in (NONE, SMALL)]
    )
    assert (table["arrive (%)"] >= 97).all() and table["slower (%)"].max() <= 20


@pytest.mark.parametrize("robot", BUILT_IN, ids=str)
@pytest.mark.parametrize(
    "obstacle", [CUP, Disc(3, 0, 0.8), Box(3, 0, 0.3, 3)], ids=["cup", "disc", "wall"]
)
def test_a_goal_right_behind_an_obstacle_is_reached(robot, obstacle):
    steps = 1800
    goal = np.eye(robot.dims)[0] * 6
    path, statuses = go(
        robot, SafetyFilter(robot, obstacle, delay=2), np.zeros(robot.state_size), goal, steps
    )
    assert len(statuses) < steps and Status.INFEASIBLE not in statuses


@pytest.mark.parametrize("robot", BUILT_IN, ids=str)
@pytest.mark.parametrize("offset", [0, 0.1, 0.6])
def test_a_door_with_five_centimetres_to_spare_on_each_side_is_passed(robot, offset):
    wall = [Box(2, side * (10 + robot.radius + 0.05), 0.4, 20) for side in (-1, 1)]
    start, goal = np.zeros(robot.state_size), np.eye(robot.dims)[0] * 4
    start[1] = offset / 3 if isinstance(robot, Car) else offset  # a car has to come at it straight
    _, statuses = go(robot, SafetyFilter(robot, wall, delay=1), start, goal, 2400)
    assert len(statuses) < 2400
