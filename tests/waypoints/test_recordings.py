import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.waypoints.recordings import load_split, require_unseen_routes
from saferl.waypoints.routes import make_route, map_route, sample_routes

T = np.arange(0, 40, 0.1)


def drive(folder, name, *lines):
    """Cars that go east at 10 m/s, 20 m apart, each at the y that its line gives."""
    cars = [{"track": k, "t": T, "x": 10 * T + 20 * k, "y": y} for k, y in enumerate(lines)]
    pd.concat(map(pd.DataFrame, cars)).to_csv(folder / name, index=False)


def test_a_mapped_route_is_the_line_of_the_training_files(tmp_path):
    drive(tmp_path, "a.csv", 0.2, 0.2)
    drive(tmp_path, "b.csv", -0.6, -0.6)
    splits = []
    for weave in (0.8 * np.sin(T), 0.9):
        drive(tmp_path, "c.csv", weave, weave)
        splits.append(load_split(tmp_path, routes="map"))
        assert np.abs(splits[-1].test.routes.imag + 0.2).max() < 0.1
    assert np.array_equal(splits[0].train.routes, splits[1].train.routes)
    assert np.allclose(splits[0].train.routes.imag[[0, -1]], [-0.6, 0.2], atol=1e-6)
    assert np.allclose(
        load_split(tmp_path, routes="own").test.routes.imag, 0.9
    )  # its own route tells all


def test_a_road_that_was_driven_once_takes_the_other_cars_and_a_lone_car_says_so(tmp_path):
    drive(tmp_path, "a.csv", 500.0)
    drive(tmp_path, "b.csv", 0.5, -0.5)
    split = load_split(tmp_path, routes="map")
    assert np.allclose(split.test.routes.imag[[0, -1]], [-0.5, 0.5], atol=1e-6)
    kinds = [[name for name in source if "metres" in name] for source in split.sources]
    assert kinds == [["own_metres"], ["cars_metres"]]
    with pytest.raises(InputError, match="Did you mean 'map'"):
        load_split(tmp_path, routes="maps")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(40, 300), st.floats(-3, 3), st.floats(0, 6.28))
def test_the_map_of_a_circle_is_that_circle(radius, aside, turned):
    def arc(r, first, last):
        return make_route(r * np.exp(1j * (turned + np.linspace(first, last, 300) / radius)))

    mapped = map_route(arc(radius + aside, 0, 100), [sample_routes([arc(radius, -15, 115)])], 8)
    assert np.abs(np.abs(mapped) - radius).max() < 0.05


def test_a_test_road_that_nobody_else_drove_is_refused_unless_the_leak_is_asked_for(tmp_path):
    t = np.arange(300) / 10
    for name, y in {"a": 0.0, "b": 0.5, "far": 500.0}.items():
        pd.DataFrame({"t": t, "x": 10 * t, "y": y}).to_csv(tmp_path / f"{name}.csv", index=False)
    require_unseen_routes(load_split(tmp_path, "b.csv", routes="map"), "map")
    require_unseen_routes(load_split(tmp_path, "far.csv", routes="own"), "own")
    with pytest.raises(InputError, match="Nobody else drove 100%"):
        require_unseen_routes(load_split(tmp_path, "far.csv", routes="map"), "map")
