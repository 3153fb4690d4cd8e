"""The laws of motion, against their differential equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from saferl import Arena, Box, Disc, Hovercraft, SafetyFilter, Unicycle

HAZARDS = [Arena(5, 5), Disc(1, 0.2, 0.4), Box(-1, 0, 0.6, 1.2)]
ROBOT = Unicycle()


def clearance(x, y):
    box = np.hypot(np.maximum(abs(x + 1) - 0.3, 0), np.maximum(abs(y) - 0.6, 0))
    return np.minimum.reduce([2.5 - abs(x), 2.5 - abs(y), np.hypot(x - 1, y - 0.2) - 0.4, box])


def least_gap(safe, robot, delay, error):
    """Rammers, moved by small Euler steps of the differential equation and not by the model."""
    random, n = np.random.default_rng(0), 30
    place, velocity, queue = np.zeros(n, complex), np.zeros(n, complex), [np.zeros((n, 2))] * delay
    heading, least = random.uniform(-3, 3, n), np.inf
    for step in range(300):
        if step % 25 == 0:
            wanted = np.column_stack([random.choice([-1.5, 1.5], n), random.uniform(-2, 2, n)])
        seen, own = place + error * np.exp(7j * random.random(n)), velocity * np.exp(-1j * heading)
        tilt = error * random.choice([-1, 1], n)
        state = np.column_stack([seen.real, seen.imag, heading + tilt, own.real, own.imag])
        queue.append(safe(state, wanted).action)
        (thrust, turn), tick = queue.pop(0).T, robot.dt / 50
        for _ in range(50):
            push = thrust * np.exp(1j * (heading + turn * tick / 2))
            change = (push - velocity) * tick / robot.lag
            place, heading = place + (velocity + change / 2) * tick, heading + turn * tick
            velocity = velocity + change * (1 - tick / robot.lag / 2)
        least = min(least, clearance(place.real, place.imag).min() - robot.radius)
    return least


@pytest.mark.parametrize("steering", [True, False])
def test_a_hovercraft_never_touches_and_hidden_faults_are_noticed(steering):
    robot, options = Hovercraft(), {"steering": steering, "gamma": 1.0}
    told = SafetyFilter(robot, HAZARDS, delay=3, position_error=0.02, heading_error=0.02, **options)
    assert 0 <= least_gap(told, robot, 3, 0.02) < 0.06
    untold = SafetyFilter(robot, HAZARDS, **options)
    least_gap(untold, robot, 3, 0.02)
    assert told.proved and not untold.proved


@given(st.floats(-3, 3), st.floats(0, 1), st.floats(-2.84, 2.84))
def test_a_step_solves_the_differential_equation(theta, v, omega):
    def slope(_, pose):
        return v * np.cos(pose[2]), v * np.sin(pose[2]), omega

    expected = solve_ivp(slope, (0, 0.05), (1, 2, theta), rtol=1e-12, atol=1e-12).y[:, -1]
    x, y, heading = ROBOT.step((1, 2, theta), (v, omega))
    assert np.allclose(
        (x, y, np.exp(1j * heading)), (*expected[:2], np.exp(1j * expected[2])), 0, 1e-10
    )
