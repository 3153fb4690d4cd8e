import copy

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.evaluation.evaluator import evaluate
from saferl.learning.agents import pack_policy
from saferl.learning.dagger import DaggerLearner
from saferl.learning.residual import Residual
from saferl.waypoints import stages
from saferl.waypoints.closed_loop import NoDelta, Task, WaypointWorld
from saferl.waypoints.features import FEATURES, cut_windows
from saferl.waypoints.planners import constant_velocity
from saferl.waypoints.recordings import load_split, make_recordings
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


def test_the_observer_cancels_a_steady_push():
    straight = make_recordings(pd.DataFrame({"track": 1, "t": T, "x": 15 * T, "y": 0.0}))

    def accelerations(gain):
        world = WaypointWorld(straight, constant_velocity, 1, Task(disturbance=0, observer=gain))
        world.reset(np.arange(1), np.arange(1, dtype=np.uint64))
        world.fleet.cars["bias"] = 0.3 - 0.2j
        for _ in range(16):
            world.step(np.zeros((1, 6)))
        return world.fleet.cars[0]

    helped, alone = accelerations(0.3), accelerations(0)
    assert helped["estimate"] == pytest.approx(0.3 - 0.2j, abs=1e-4) and alone["estimate"] == 0
    assert abs(helped["acceleration"]) < 0.002 and alone["acceleration"] > 0.1


def test_a_lateral_base_has_the_head_s_inputs_and_survives_its_checkpoint(unseen, tmp_path):
    model = stages.train_base(unseen, epochs=1, lateral=True)[0]
    assert model.features == FEATURES and model.body[0].weight.abs().sum(0).min() > 0
    (tmp_path / "base.pt").write_bytes(pack_policy(model))
    z = cut_windows(unseen).z
    assert np.array_equal(stages.load_base(tmp_path / "base.pt")(z), stages.as_planner(model)(z))


def dagger(recordings, base):
    torch.manual_seed(0)
    world = WaypointWorld(recordings, base, 200)
    return DaggerLearner(world, Residual(45, 6, 32), world.hindsight)


def test_dagger_mends_a_poor_base_and_resumes_exactly(recordings, unseen):
    first = dagger(recordings, constant_velocity)
    for _ in range(3):
        first.iterate()
    second = dagger(recordings, constant_velocity)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    first.iterate()
    second.iterate()
    assert first.files() == second.files()
    world = WaypointWorld(unseen, constant_velocity, 100)
    assert evaluate(first.policy, world).ade.mean() < evaluate(NoDelta(), world).ade.mean() / 2


def test_a_world_saved_before_there_was_an_observer_carries_on(unseen, ridge):
    world, other = (WaypointWorld(unseen, ridge, 5) for _ in range(2))
    world.reset(np.arange(5), np.arange(5, dtype=np.uint64))
    saved = world.state_dict()
    saved["cars"] = saved["cars"][list(saved["cars"].dtype.names[:-2])]
    other.load_state_dict(saved)
    assert np.array_equal(*(w.step(np.zeros((5, 6))).reward for w in (world, other)))
