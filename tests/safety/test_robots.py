"""Robots and shapes that users write in plain Python."""

from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest
import shapely

from saferl import (
    Arena,
    Box,
    DiffDrive,
    Disc,
    Hazard,
    InputError,
    Robot,
    SafetyFilter,
    Status,
    Unicycle,
)
from saferl.benchmarks.ramming import ram
from saferl.benchmarks.scenes import Scene, Trial


class Omni(Robot):
    """Three inputs: the wanted velocity in its own frame, and the wanted rate of turn."""

    radius, dt, state_size, heading = 0.2, 0.1, 6, 2
    limits = (-1, -1, -2), (1, 1, 2)

    def step(self, state, command, pieces=1):
        change = (command - state[3:]).clip([-0.2, -0.2, -0.6], [0.2, 0.2, 0.6])
        t = (np.arange(8 * pieces) + 0.5) / (8 * pieces)
        heading = state[2] + self.dt * t * (state[5] + change[2] * t / 2)
        velocity = complex(*state[3:5]) + complex(*change[:2]) * t
        self.path = complex(*state[:2]) + (
            velocity * np.exp(1j * heading)
        ).cumsum() * self.dt / len(t)
        turned = state[2] + self.dt * (state[5] + change[2] / 2)
        return np.array([self.path[-1].real, self.path[-1].imag, turned, *state[3:] + change])

    def brake(self, state):
        return np.zeros(3)


class Thrusters(Robot):
    """Twelve inputs, each a push in its own direction."""

    radius, dt, state_size, limits = 0.2, 0.1, 4, ((0,) * 12, (1,) * 12)
    pushes = np.exp(1j * np.arange(12) * np.pi / 6).view(float).reshape(12, 2)

    def step(self, state, command):
        velocity = 0.95 * state[2:] + command @ self.pushes * self.dt / 2
        return np.append(state[:2] + (state[2:] + velocity) / 2 * self.dt, velocity)

    def brake(self, state):
        return (self.pushes @ state[2:] * -0.95 / self.dt / 1.5).clip(0)


class Puck(Robot):
    radius, dt, state_size, limits = 0.2, 0.1, 2, ((-1, -1), (1, 1))
    max_accel = 0

    def step(self, state, command):
        return state + command * self.dt


class Capsule(Hazard):
    def distance(self, points):
        away = points - np.column_stack([np.full(len(points), 2.0), points[:, 1].clip(-0.5, 0.5)])
        length = np.linalg.norm(away, axis=1)
        return length - 0.3, away / length[:, None]


def test_three_inputs_with_every_fault_stay_clear_between_samples():
    robot, random = Omni(), np.random.default_rng(0)
    solid = shapely.union(shapely.box(0.5, -0.5, 1.5, 0.5), shapely.box(-2, -2, 2, 2).boundary)
    least = {}
    for declared in (True, False):
        faults = {"delay": 3, "position_error": 0.03, "heading_error": 0.05} if declared else {}
        safe = SafetyFilter(robot, [Arena(4, 4), Box(1, 0, 1, 1)], gamma=1, **faults)
        state, queue, gaps = np.zeros(6), deque(np.zeros((3, 3))), []
        for step in range(300):
            if step % 20 == 0:
                command = random.choice([-1, 1], 3) * (1, 1, random.uniform(0, 2))
            slip = 0.03 * np.exp(1j * random.uniform(0, 7))
            action, status = safe(
                state + (slip.real, slip.imag, random.choice([-0.05, 0.05]), 0, 0, 0), command
            )
            assert safe.proved or not declared
            queue.append(action)
            state = robot.step(state, queue.popleft())
            gaps.append(
                shapely.LineString(robot.path.view(float).reshape(-1, 2)).distance(solid) - 0.2
            )
        least[declared] = min(gaps)
    assert 0 < least[True] < 0.15 and status is Status.OFF_MODEL


@pytest.mark.parametrize("obstacle", [Box(2, 0, 0.5, 1.5), Capsule()], ids=["box", "own shape"])
@pytest.mark.parametrize(
    "robot", [Omni(), Thrusters(), Puck(), DiffDrive()], ids=lambda r: type(r).__name__
)
def test_own_robots_get_round_things_and_own_shapes_are_got_round(robot, obstacle):
    safe, state = SafetyFilter(robot, obstacle, position_error=0.01), np.zeros(robot.state_size)
    for _ in range(700):
        way = complex(4 - state[0], -state[1])
        if abs(way) < 0.4:
            break
        way *= 0.8 / abs(way) * np.exp(-1j * (state[2] if robot.heading else 0))
        command = {
            Omni: (way.real, way.imag, 0),
            Puck: (way.real, way.imag),
            DiffDrive: (max(way.real, 0.3), 3 * np.angle(way)),
            Thrusters: (Thrusters.pushes @ ((way.real, way.imag) - np.resize(state[2:], 2))).clip(
                0, 1
            ),
        }[type(robot)]
        action = safe(state, command).action
        state = robot.step(state, action)
        assert obstacle.distance(state[None, :2])[0] > robot.radius
    else:
        pytest.fail(f"It got no further than {state}.")


def test_a_subclass_is_checked_by_its_own_laws():
    class WornBrakes(DiffDrive):
        def brake(self, state):
            return state[3:] - (state[3:]).clip([-0.03, -0.3], [0.03, 0.3])

    state = np.array([0, 0, 0, 1.0, 0])
    assert SafetyFilter(DiffDrive(), Arena(1.6, 9))(state, (1, 0)).status is Status.CORRECTED
    assert SafetyFilter(WornBrakes(), Arena(1.6, 9))(state, (1, 0)).status is Status.INFEASIBLE
    trial = Trial(
        WornBrakes(), Scene("boxes", np.random.default_rng(0)), 2, (2, 0.02, 0.02), gamma=1
    )
    assert ram(trial, 80)["touched"] == 0


def test_float32_poses_stay_out_of_contact():
    robot, start = Puck(), 3 * np.exp(1j * np.arange(6.0)).view(float).reshape(-1, 2)
    safe, pose = (
        SafetyFilter(robot, Disc(5, 5, 1), 1, 0, False, steering=False),
        (start + 5).astype(np.float32),
    )
    for _ in range(100):
        action, status = safe(pose, -start / 3)
        pose = robot.step(pose, action).astype(np.float32)
        assert Status.IN_CONTACT not in status
    assert 1.2 <= np.linalg.norm(pose.astype(float) - 5, axis=1).min() < 1.22


def test_a_shape_that_holds_arrays_can_be_swapped_between_calls():
    @dataclass
    class Kerb(Hazard):
        normal: np.ndarray

        def distance(self, points):
            return points @ self.normal + 0.2, np.tile(self.normal, (len(points), 1))

    for robot in (Unicycle(), DiffDrive()):
        safe, state = SafetyFilter(robot, Kerb(np.array([1.0, 0]))), np.zeros(robot.state_size)
        assert safe(state, (1, 0)).status is Status.UNCHANGED
        safe.hazards = Kerb(np.array([-1.0, 0]))
        safe.reset()
        assert safe(state, (1, 0)).status is Status.CORRECTED


def changed(base, **members):
    return type("Mine", (base,), members)()


@pytest.mark.parametrize(
    ("robot", "options", "message"),
    [
        (
            changed(Omni, brake=lambda self, state: state[3:]),
            {},
            "Mine.brake does not bring it to rest",
        ),
        (changed(Omni, brake=lambda self, state: np.zeros(2)), {}, "one command, of shape"),
        (changed(Omni, step=lambda self, state, command: state[:2]), {}, "the state's shape"),
        (changed(Omni, limits=((0,) * 13, (1,) * 13)), {}, "inputs should be .* 12, but is 13"),
        (changed(Omni, limits=((1, 1), (0, 0))), {}, "the least command"),
        (changed(Omni, weights=(1, 2)), {}, "for each input"),
        (Thrusters(), {"heading_error": 0.1}, "needs Thrusters.heading"),
        (
            changed(Omni, brake=lambda self, state: state[3:] * (0.4 + 0.4 * np.sin(state[0]))),
            {"position_error": 0.1},
            "depends on its pose",
        ),
    ],
)
def test_a_robot_that_breaks_an_assumption_is_named_when_the_filter_is_built(
    robot, options, message
):
    with pytest.raises(InputError, match=message):
        SafetyFilter(robot, [], **options)


class Ring(Hazard):
    def distance(self, points):
        span = np.linalg.norm(points, axis=1)
        return 5 - span, -points / span[:, None]


def test_a_shape_that_is_not_convex_is_named():
    with pytest.raises(InputError, match="Ring is not convex"):
        SafetyFilter(DiffDrive(), Ring())
    with pytest.raises(InputError, match="Ring is not convex"):
        SafetyFilter(DiffDrive())(np.zeros(5), (0, 0), Ring())


def test_an_understated_acceleration_is_refused():
    with pytest.raises(InputError, match="its max_accel is 0.01"):
        SafetyFilter(changed(Omni, max_accel=0.01))


def test_an_own_robot_is_never_made_faster_than_asked():
    robot, state, statuses = Omni(), np.zeros(6), set()
    safe = SafetyFilter(robot, Box(0.6, 0, 0.5, 0.5))
    for _ in range(80):
        action, status = safe(state, (0.1, 0, 0))
        state, statuses = robot.step(state, action), statuses | {status}
        assert np.hypot(*state[3:5]) < 0.1001 and state[3] > -0.01
    assert Status.RECOVERING in statuses
