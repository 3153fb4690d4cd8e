"""The guarantee for real robots, before the independent referee, and what the status promises."""

import copy
import pickle
from collections import deque

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl import (
    Arena,
    Ball,
    Box,
    Car,
    DiffDrive,
    Disc,
    Grid,
    InputError,
    PointMass,
    Points,
    Polygon,
    SafetyFilter,
    Status,
    Unicycle,
)
from saferl.benchmarks.arrivals import NONE, SMALL, GoalSeeker, arrival_table
from saferl.benchmarks.ramming import ROBOTS, ram, ramming_audit, ramming_table, random_robot
from saferl.benchmarks.scenes import SHAPES, Scene, Trial

BUILT_IN = [DiffDrive(), PointMass(), PointMass(3), Car(), Unicycle()]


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


def test_robots_arrive_and_small_faults_cost_little_time():
    table = arrival_table(
        5, 7, [(r, "boxes", f) for r in (DiffDrive(), PointMass()) for f in (NONE, SMALL)]
    )
    assert (table["arrive (%)"] >= 97).all() and table["slower (%)"].max() <= 20


CUP = Polygon([(1, 1.2), (3.2, 1.2), (3.2, -1.2), (1, -1.2), (1, -1), (3, -1), (3, 1), (1, 1)])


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


@pytest.mark.parametrize("robot", [DiffDrive(), PointMass(), Car()], ids=str)
def test_two_filtered_robots_pass_each_other_without_touching(robot):
    states, goals = np.zeros((2, robot.state_size)), np.array([[3.0, 0, 0], [-3, 0, 0]])
    states[:, 0], states[1, 2] = (-3, 3), np.pi * bool(robot.heading)
    filters, queue = [SafetyFilter(robot, delay=2) for _ in states], deque(np.zeros((2, 2, 2)))
    closest, driver = np.full(2, np.inf), GoalSeeker(robot, 2)
    for _ in range(600):
        way = goals - np.pad(states[:, :2], [(0, 0), (0, 1)])
        closest, commands = (
            np.minimum(closest, np.linalg.norm(way, axis=1)),
            driver(states, way),
        )
        others = [Disc(*state[:2], robot.radius, speed=robot.v_max) for state in states[::-1]]
        actions, statuses = zip(
            *(f(*given) for f, *given in zip(filters, states, commands, others))
        )
        queue.append(np.array(actions))
        states = robot.step(states, queue.popleft())
        assert np.linalg.norm(states[0, :2] - states[1, :2]) > 2 * robot.radius
        assert Status.INFEASIBLE not in statuses
    assert closest.max() < 0.3


@pytest.mark.parametrize("robot", BUILT_IN, ids=str)
@pytest.mark.parametrize("offset", [0, 0.1, 0.6])
def test_a_door_with_five_centimetres_to_spare_on_each_side_is_passed(robot, offset):
    wall = [Box(2, side * (10 + robot.radius + 0.05), 0.4, 20) for side in (-1, 1)]
    start, goal = np.zeros(robot.state_size), np.eye(robot.dims)[0] * 4
    start[1] = offset / 3 if isinstance(robot, Car) else offset  # a car has to come at it straight
    _, statuses = go(robot, SafetyFilter(robot, wall, delay=1), start, goal, 2400)
    assert len(statuses) < 2400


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


@given(st.integers(0, 10**6))
def test_shapes_measure_as_shapely_does(seed):
    random = np.random.default_rng(seed)
    star = random.uniform(0.3, 2, 9) * np.exp(1j * np.arange(9) * 0.69 * random.choice([-1, 1]))
    corners, cells = star.view(float).reshape(-1, 2), random.random((5, 7)) < 0.4
    cells[0, 0], points = True, random.uniform(-3, 3, (100, 2))
    squares = [shapely.box(x, y, x + 0.5, y + 0.5) for y, x in np.argwhere(cells) * 0.5 - (1, 2)]
    for ours, theirs in [
        (Polygon([*corners, corners[0]]), shapely.Polygon(corners)),
        (Grid(cells, 0.5, (-2, -1)), shapely.union_all(squares)),
        (
            Box(1, 0, 2, 1, 0.7),
            shapely.affinity.rotate(shapely.box(0, -0.5, 2, 0.5), 0.7, use_radians=True),
        ),
    ]:
        expected = shapely.distance(shapely.points(points), theirs.boundary)
        expected *= np.where(shapely.contains_xy(theirs, *points.T), -1, 1)
        assert np.allclose(ours.distance(points)[0].reshape(100, -1).min(axis=1), expected)


def test_nothing_is_no_hazard():
    empty = [Points([]), Points(np.zeros((0, 2))), Grid(np.zeros((3, 3)), 1)]
    assert SafetyFilter(DiffDrive(), empty)(np.zeros(5), (1, 0), empty).status is Status.UNCHANGED


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SafetyFilter(Car(), delay=0.1), "delay must be a whole number"),
        (lambda: SafetyFilter(Car(), delay=-1), "delay"),
        (lambda: SafetyFilter(Car(), position_error=np.nan), "position_error"),
        (lambda: SafetyFilter(Car(), heading_error=5), "heading_error"),
        (lambda: SafetyFilter(Car), "not a robot"),
        (lambda: SafetyFilter(Car(), Ball(0, 0, 0, 1)), "three dimensions"),
        (lambda: SafetyFilter(Car())(np.zeros(3), (0, 0)), r"state must have shape \(4,\)"),
        (lambda: SafetyFilter(Car())([1e6, 0, 0, 0], (0, 0)), "Move the origin"),
        (lambda: SafetyFilter(Car())(np.zeros(4), (0, 0), np.zeros((5, 2))), "not a hazard"),
        (lambda: SafetyFilter(PointMass(v_max=1e4)), "steps to stop"),
        (lambda: PointMass(dims=4), "dims"),
        (lambda: DiffDrive(accel=0), "accel"),
        (lambda: Car(steer_max=30), "steer_max"),
        (lambda: Disc(0, 0, 1, speed=-1), "speed"),
        (lambda: Points([(0, np.inf)]), "NaN or infinity"),
        (lambda: Points([1, 2]), "must have shape"),
        (lambda: Polygon([]), "no area"),
        (lambda: Grid([[0.2, 0.9]], 0.1), "Say which cells are solid"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_moving_hazard_among_the_fixed_ones_is_refused():
    with pytest.raises(InputError, match="Give it to each call"):
        SafetyFilter(DiffDrive(), Disc(3, 0, 0.3, speed=1))
