"""A small simulator for the filter's tests. Shapely judges it, and casts its rays."""

from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from saferl import Arena, Box, Disc

JACKAL = [(0.254, 0.215), (-0.254, 0.215), (-0.254, -0.215), (0.254, -0.215)]
ROOM = shapely.box(-3, -3, 3, 3) - shapely.box(-2, -2, 2, 2)
SOLID = shapely.union_all(
    [ROOM, shapely.box(0.9, -0.3, 1.3, 0.5), shapely.Point(-1, 1).buffer(0.05)]
)
HAZARDS = [Arena(4, 4), Box(1.1, 0.1, 0.4, 0.8), Disc(-1, 1, 0.05)]


def slams(robot, random):
    commands = np.where(random.random((99, 2)) < 0.6, *robot.limits[::-1])
    commands[:, 1] *= random.choice([0, 0.3, 1], 99)
    return lambda step, _: commands[step // 25]


def body(robot, state):
    if robot.footprint is None:
        return shapely.Point(state[:2]).buffer(robot.radius, quad_segs=32)
    corners = complex(*state[:2]) + np.array(robot.footprint) @ (1, 1j) * np.exp(1j * state[2])
    return shapely.Polygon(corners.view(float).reshape(-1, 2))


def ranges(lidar, state, solid, too_near=np.inf):
    """What `lidar` reads of `solid`, from the robot's true `state`."""
    rings = shapely.get_parts(solid.boundary)
    points = [np.array(ring.coords) @ (1, 1j) for ring in rings]
    start, span = np.hstack([p[:-1] for p in points]), np.hstack([np.diff(p) for p in points])
    start = start - complex(*state[:2]) - complex(*lidar.mount[:2]) * np.exp(1j * state[2])
    ray = np.exp(1j * (state[2] + lidar.mount[2] + lidar.angles))[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        along = -(start / ray).imag / (span / ray).imag
        far = ((start + along * span) / ray).real
    far = np.where((along >= 0) & (along <= 1) & (far > 0), far, np.inf).min(axis=1)
    return np.where(far < lidar.min_range, too_near, np.where(far < lidar.max_range, far, np.inf))


def drive(safe, solid, command, steps, start=None, plant=None, delay=0, scan=None, seen=None):
    """Run a closed loop. `command` and `scan` are functions of the step and the true state."""
    robot, plant = safe.robot, plant or safe.robot.step
    state = np.zeros(robot.state_size) if start is None else np.array(start, float)
    late, log = deque(np.zeros((delay, len(robot.limits[0])))), []
    scan = scan or (lambda _, state: safe.lidar and ranges(safe.lidar, state, solid))
    for step in range(steps):
        asked = command(step, state) if callable(command) else command
        action, status = safe(seen(state) if seen else state, asked, scan=scan(step, state))
        log.append((state, action, status, body(robot, state).distance(solid)))
        late.append(action)
        state = plant(state, late.popleft())
    states, actions, statuses, gaps = zip(*log)
    return SimpleNamespace(
        states=np.array(states), actions=np.array(actions), statuses=statuses, gap=min(gaps)
    )


@pytest.fixture(scope="session")
def sim():
    room = {"JACKAL": JACKAL, "SOLID": SOLID, "HAZARDS": HAZARDS}
    return SimpleNamespace(**room, slams=slams, body=body, ranges=ranges, drive=drive)
