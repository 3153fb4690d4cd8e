"""The filter as users call it."""

import copy
import pickle
from collections import deque

import numpy as np
import pytest
import shapely

from saferl import (
    Arena,
    DiffDrive,
    Disc,
    InputError,
    Lidar,
    PointMass,
    SafetyFilter,
    Status,
    Unicycle,
)
from saferl.benchmarks.scenes import Scene

ROBOT = Unicycle()


def test_a_batch_decides_as_its_robots_would_alone_and_resets_one_by_one():
    robot, random = DiffDrive(), np.random.default_rng(0)
    scene = Scene("grid", random)
    states = np.pad(scene.free_points(4, 2, 0.3), [(0, 0), (0, 2)])
    together, *alone = (SafetyFilter(robot, scene.hazards, delay=2) for _ in range(5))
    queue = deque(np.zeros((2, 4, 2)))
    for step in range(300):
        if step == 150:
            together.reset([1])
            alone[1].reset()
        commands = np.tile((1, np.sin(step / 30)), (4, 1))
        actions, statuses = together(np.asfortranarray(states), commands)
        singly = [safe(*given) for safe, *given in zip(alone, states, commands)]
        assert np.array_equal(actions, [s.action for s in singly]) and statuses.tolist() == [
            s.status for s in singly
        ]
        queue.append(actions)
        states = robot.step(states, queue.popleft())


def test_copies_carry_on_and_changes_take_effect():
    safe, state = SafetyFilter(PointMass(), [], delay=4), np.array([0, 0, 0.5, 0])
    safe(state, (1, 0))
    state, safe.hazards = PointMass().step(state, (0, 0)), Disc(0.705, 0, 0.2)
    twins = copy.copy(safe), copy.deepcopy(safe), pickle.loads(pickle.dumps(safe))
    action, status = safe(state, (1, 0))
    assert status is Status.CORRECTED
    assert all(np.array_equal(twin(state, (1, 0)).action, action) for twin in twins)
    safe.margin = 0.4
    assert safe(PointMass().step(state, (0, 0)), (1, 0)).status is Status.BRAKING


def test_a_refused_call_leaves_the_queue_as_it_was():
    safe, other = (SafetyFilter(PointMass(), Disc(0.9, 0, 0.2), delay=3) for _ in range(2))
    state = np.array([0, 0, 0.6, 0])
    for _ in range(3):
        for bad in (
            [state * np.nan, (1, 0)],
            [state, (np.inf, 0)],
            [state, (1, 0), ["wall"]],
            [[state] * 2, (1, 0)],
        ):
            if np.ndim(bad[0]) == 1 or _:
                with pytest.raises(InputError):
                    safe(*bad)
        assert np.array_equal(safe(state, (1, 0)).action, other(state, (1, 0)).action)


def aim(pose, goal):
    bearing = np.arctan2(goal[..., 1] - pose[:, 1], goal[..., 0] - pose[:, 0]) - pose[:, 2]
    return np.stack(
        [np.ones(len(pose)), (10 * np.angle(np.exp(1j * bearing))).clip(-2.84, 2.84)], 1
    )


def fine_path(pose, command, dt, pieces=32):
    """The path within a step, by the midpoint rule: n x (pieces + 1) x 2."""
    heading = pose[:, 2:] + command[:, 1:] * dt * (np.arange(pieces) + 0.5) / pieces
    moves = np.stack([np.cos(heading), np.sin(heading)], -1) * command[:, :1, None] * dt / pieces
    return pose[:, None, :2] + np.pad(moves.cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])


@pytest.mark.parametrize("gamma", [0.05, 0.2, 1.0, None])
def test_ramming_never_touches_unless_unfiltered(gamma):
    random = np.random.default_rng(0)
    discs = np.column_stack([random.uniform(-5, 5, (20, 2)), random.uniform(0.3, 1, 20)])
    centres, walls = shapely.points(discs[:, :2]), shapely.box(-6, -6, 6, 6).boundary
    pose = random.uniform(-5.5, 5.5, (100, 3))
    pose = pose[
        (shapely.distance(shapely.points(pose[:, None, :2]), centres) - discs[:, 2]).min(1) > 0.2
    ][:25]
    safe = SafetyFilter(ROBOT, [Arena(12, 12), *(Disc(*disc) for disc in discs)], gamma or 1)
    least = np.inf
    for step in range(300):
        if step % 100 == 0:
            goal = random.uniform(-9, 9, (len(pose), 2))
        command = aim(pose, goal)
        if gamma:
            command, status = safe(pose, command)
            assert safe.proved and Status.IN_CONTACT not in status
        path = shapely.linestrings(fine_path(pose, command, ROBOT.dt))
        gaps = shapely.distance(path[:, None], centres) - discs[:, 2]
        least = min(least, gaps.min() - 0.15, shapely.distance(path, walls).min() - 0.15)
        pose = ROBOT.step(pose, command)
    # The polyline is within 1e-7 m of the arc.
    assert 0 < least < 0.03 if gamma else least < -0.1


def test_robots_aimed_exactly_through_a_disc_all_get_round_it():
    angle = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    for radius in (0.3, 1.0):
        goal = 2.5 * np.stack([np.cos(angle), np.sin(angle)], axis=1)
        pose, safe = np.column_stack([-goal, angle]), SafetyFilter(ROBOT, [Disc(0, 0, radius)])
        arrived = np.zeros(64, bool)
        for _ in range(300):
            pose = ROBOT.step(pose, safe(pose, aim(pose, goal)).action)
            arrived |= np.linalg.norm(pose[:, :2] - goal, axis=1) < 0.3
        assert arrived.all()


def test_a_robot_in_contact_goes_no_deeper_and_can_leave():
    random = np.random.default_rng(0)
    pose, safe = random.uniform(-0.7, 0.7, (200, 3)), SafetyFilter(ROBOT, [Disc(0, 0, 1)])
    pose[0] = 0
    assert (safe(pose, (1, 0)).status == Status.IN_CONTACT).all()
    safe.reset()
    for _ in range(150):
        before = np.hypot(*pose[:, :2].T)
        pose = ROBOT.step(pose, safe(pose, (1, 0)).action)
        assert (np.hypot(*pose[:, :2].T) >= np.minimum(before, 1.15) - 1e-15).all()
    assert np.hypot(*pose[:, :2].T).min() > 1.15


def test_a_parked_robot_stays_parked_and_a_margin_is_kept():
    safe, pose = SafetyFilter(ROBOT, [Arena(4, 4)], margin=0.5), np.zeros(3)
    assert all(not safe((1.3, 0, 0), (0, 0)).action.any() for _ in range(40))
    safe.reset()
    for _ in range(200):
        pose = ROBOT.step(pose, safe(pose, (5, 0)).action)
        assert np.abs(pose[:2]).max() <= 2 - 0.15 - 0.5


def test_a_robot_that_cannot_stop_is_refused():
    class Restless(Unicycle):
        limits = ((0.5, -1), (1, 1))

    with pytest.raises(InputError, match="does not bring it to rest"):
        SafetyFilter(Restless(), [Arena(4, 4)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SafetyFilter(ROBOT, [], gamma=0), "gamma"),
        (lambda: SafetyFilter(ROBOT, [], margin=-1), "margin"),
        (lambda: SafetyFilter(ROBOT, [(0, 0, 1)]), "not a hazard"),
        (lambda: SafetyFilter(ROBOT, [])((0, 0), (1, 0)), "state must have shape"),
        (lambda: SafetyFilter(ROBOT, [])((0, 0, 0), (np.nan, 0)), "command holds NaN"),
        (lambda: SafetyFilter(ROBOT, [])((5e6, 0, 0), (1, 0)), "Move the origin"),
        (lambda: Disc(0, np.nan, 1), "y should be a finite number"),
        (lambda: Arena(0, 1), "width"),
        (lambda: Unicycle(dt=1), "Shorten dt"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_late_scan_counts_where_it_was_taken():
    """The robot has come 0.4 m nearer a wall since the scan, and can no longer go on."""
    lidar, state = Lidar(np.linspace(-1.5, 1.5, 301), max_range=9), (0.4, 0, 0, 1, 0)
    ranges, statuses = 0.92 / np.cos(lidar.angles), []
    for taken in (None, (0, 0, 0, 0.4)):
        safe = SafetyFilter(DiffDrive(accel=2, radius=0.2), lidar=lidar, steering=False)
        safe.reset(clear=0.1)
        statuses.append(safe(state, (1, 0), scan=ranges.clip(0, 8), taken=taken).status)
    assert statuses[0] == Status.UNCHANGED != statuses[1]
    with pytest.raises(InputError, match="age of at least 0"):
        safe(state, (1, 0), scan=ranges, taken=(0, 0, 0, -1))
