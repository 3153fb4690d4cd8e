"""Shapes measure as Shapely does."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from saferl import Box, DiffDrive, Disc, Grid, InputError, Points, Polygon, SafetyFilter, Status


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


def test_a_moving_hazard_among_the_fixed_ones_is_refused():
    with pytest.raises(InputError, match="Give it to each call"):
        SafetyFilter(DiffDrive(), Disc(3, 0, 0.3, speed=1))
