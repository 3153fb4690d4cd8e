"""Bodies that are not round, judged by Shapely."""

from functools import partial

import numpy as np
import pytest
import shapely

from saferl import Box, Car, DiffDrive, Disc, SafetyFilter, Status

FORK = [(0.6, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.6, -0.2), (0.6, -0.1), (0.2, 0), (0.6, 0.1)]
VOID = {Status.INFEASIBLE, Status.OFF_MODEL}


@pytest.mark.parametrize("kind", [DiffDrive, Car])
@pytest.mark.parametrize("seed", range(3))
def test_a_footprint_comes_close_and_never_touches_while_it_turns(sim, kind, seed):
    robot, random, poses = kind(dt=0.1, footprint=FORK), np.random.default_rng(seed), []
    fine = kind(dt=0.01)

    def plant(state, action):
        end, part = robot.step(state, action), state
        for k in range(1, 11):  # a differential drive's speeds change evenly over a step
            even = state[3:] + (end[3:] - state[3:]) * k / 10
            poses.append(part := fine.step(part, even if kind is DiffDrive else action))
        return end

    safe = SafetyFilter(robot, sim.HAZARDS, steering=False, delay=1)
    run = sim.drive(safe, sim.SOLID, sim.slams(robot, random), 200, plant=plant, delay=1)
    assert not VOID & set(run.statuses)
    assert 0 < shapely.distance([sim.body(robot, pose) for pose in poses], sim.SOLID).min() < 0.02


@pytest.mark.parametrize("kind", [DiffDrive, Car, partial(DiffDrive, 2.0, 0.8, 1.0, 1.5)])
def test_a_forklift_passes_a_door_that_its_circle_does_not(sim, kind):
    forklift = kind(footprint=[(2, 0.55), (-0.6, 0.55), (-0.6, -0.55), (2, -0.55)])
    posts = [Box(4, y, 0.3, 10) for y in (5.65, -5.65)]
    wall = shapely.box(3.85, -9, 4.15, 9) - shapely.box(3, -0.65, 5, 0.65)
    safe = SafetyFilter(forklift, posts, delay=2, position_error=0.02)
    run = sim.drive(safe, wall, lambda _, s: (1, -s[1] - 2 * s[2]), 400, delay=2)
    assert run.states[-1, 0] > 5 and run.gap > 0


def test_a_footprint_within_its_own_error_of_a_wall_backs_away(sim):
    safe = SafetyFilter(DiffDrive(footprint=sim.JACKAL), Box(0.764, 0, 1, 9), position_error=0.05)
    assert safe(np.zeros(5), (1, 0)).action[0] == 0
    assert sim.drive(safe, sim.SOLID, (-1, 0), 20).states[-1, 0] < -0.4


def test_a_walker_finds_a_footprint_at_rest(sim):
    robot, state, walker, met = DiffDrive(footprint=FORK), np.zeros(5), np.array([3.0, 0.3]), 0
    safe = SafetyFilter(robot, brake_error=0.1)
    for _ in range(150):
        action, status = safe(state, (1, 1), [Disc(*walker, 0.2, speed=1.0)])
        if sim.body(robot, state).distance(shapely.Point(walker)) < 0.2:
            met += 1
            assert not state[3:].any() and status is not Status.INFEASIBLE
        way = state[:2] - walker
        state, walker = (
            robot.step(state, action),
            walker + way * min(1, 0.05 / (np.hypot(*way) + 1e-9)),
        )
    assert met > 20
