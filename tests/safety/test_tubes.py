"""Motors that lag, come late or are weak, integrated apart from the model."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl import Car, DiffDrive, PointMass, SafetyFilter, Status

FORK = [(0.6, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.6, -0.2), (0.6, -0.1), (0.2, 0), (0.6, 0.1)]
VOID = {Status.INFEASIBLE, Status.OFF_MODEL}


class Motors:
    """A differential drive's motors, in ten small steps for each of the filter's."""

    def __init__(self, robot, place, lag, strength, delays, random):
        self.robot, self.place, self.lag, self.delays = robot, place, lag, delays
        self.most = strength * np.array([robot.accel, robot.turn_accel]) * robot.dt / 10
        self.inner, self.given, self.random, self.poses = np.zeros(2), [np.zeros(2)] * 9, random, []

    def __call__(self, state, action):
        self.given.append(action)
        u = self.given[-1 - self.random.choice(self.delays)]
        dt, state = self.robot.dt / 10, state.copy()
        share = 1 - np.exp(-dt / self.lag) if self.lag else 1.0
        for _ in range(10):
            before = state[3:].copy()
            if self.place == "before":
                self.inner += share * (u - self.inner)
                state[3:] += (self.inner - before).clip(-self.most, self.most)
            elif self.place == "within":
                state[3:] += (share * (u - before)).clip(-self.most, self.most)
            else:
                self.inner += (u - self.inner).clip(-self.most, self.most)
                state[3:] += share * (self.inner - before)
            v, omega = (before + state[3:]) / 2 * dt
            state[:3] += v * np.cos(state[2] + omega / 2), v * np.sin(state[2] + omega / 2), omega
            self.poses.append(state[:3].copy())
        return state


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["before", "within", "after"]),
    st.sampled_from([None, FORK]),
    st.booleans(),
)
def test_every_bound_at_once_holds_between_samples(sim, seed, place, footprint, steering):
    random, robot = np.random.default_rng(seed), DiffDrive(1.5, footprint=footprint)
    bounds = {"delay": (1, 3), "brake_error": 0.2, "lag": 0.1, "velocity_error": 0.05}
    safe = SafetyFilter(robot, sim.HAZARDS, gamma=1, steering=steering, **bounds)
    motors = Motors(robot, place, 0.1, 0.8, [1, 3, 3, 3], random)

    def seen(state):
        return state - np.sign(state) * (0, 0, 0, 0.05, 0.05) * random.choice([1, 1, -1])

    run = sim.drive(safe, sim.SOLID, sim.slams(robot, random), 250, plant=motors, seen=seen)
    assert not VOID & set(run.statuses), safe.reason
    assert (
        0
        < shapely.distance([sim.body(robot, pose) for pose in motors.poses], sim.SOLID).min()
        < 0.4
    )


@pytest.mark.parametrize("robot", [Car(radius=0.2), Car(footprint=FORK), PointMass()], ids=str)
@pytest.mark.parametrize("delay", [0, 3])
def test_weak_brakes_on_robots_that_are_told_their_acceleration(sim, robot, delay):
    def run(declared):
        random = np.random.default_rng(delay)

        def plant(state, action):
            gain = np.where(random.random(2) < 0.8, 0.7, 1.0)
            return robot.step(state, action * (gain[0], 1 if robot.heading else gain[1]))

        safe = SafetyFilter(robot, sim.HAZARDS, steering=False, delay=delay, brake_error=declared)
        return sim.drive(safe, sim.SOLID, sim.slams(robot, random), 400, plant=plant, delay=delay)

    told = run(0.3)
    assert 0 < told.gap < 0.1 and not VOID & set(told.statuses)
    assert Status.OFF_MODEL in run(0.0).statuses
