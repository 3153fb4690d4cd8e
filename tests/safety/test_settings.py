"""Robots and bounds that are out of range, or that no proof covers, are refused by name."""

import numpy as np
import pytest

from saferl import (
    Ball,
    Car,
    DiffDrive,
    Disc,
    Grid,
    Hovercraft,
    InputError,
    PointMass,
    Points,
    Polygon,
    SafetyFilter,
)

FORK = [(0.6, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.6, -0.2), (0.6, -0.1), (0.2, 0), (0.6, 0.1)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SafetyFilter(Car(), delay=0.1), "delay should be a whole number"),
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


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DiffDrive(footprint=[(0, 0), (1, 1)]), "from 3 to 64 corners"),
        (lambda: DiffDrive(footprint=[(0, 0), (1, 1), (2, 2)]), "no area"),
        (lambda: DiffDrive(radius=0.3, footprint=FORK), "not both"),
        (lambda: SafetyFilter(DiffDrive(), delay=(3, 1)), "least, most"),
        (lambda: SafetyFilter(DiffDrive(), brake_error=1), "brake_error"),
        (lambda: SafetyFilter(DiffDrive(), lag=np.nan), "lag"),
        (lambda: SafetyFilter(PointMass(), delay=(1, 2)), "told its acceleration"),
        (lambda: SafetyFilter(Hovercraft(), brake_error=0.1), "cannot prove"),
        (lambda: SafetyFilter(DiffDrive())(np.zeros(5, "f2"), (0, 0)), "float16"),
    ],
)
def test_a_bad_footprint_or_motor_bound_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
