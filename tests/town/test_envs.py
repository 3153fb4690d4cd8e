"""The town's traffic, shield and reward, judged by shapely and by the lights themselves."""

import gymnasium
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from saferl.core.errors import InputError
from saferl.driving.drawing import bodies
from saferl.driving.drivers import Scripted
from saferl.driving.envs import make_world as make_highway
from saferl.evaluation.evaluator import evaluate
from saferl.town.drivers import TOWN_DRIVERS, TOWN_PROBES, RuleBased
from saferl.town.envs import make_world

OFFENCES = ["collisions", "at_fault", "off_road", "red_lights", "outside_lane"]


def shapes(poses):
    corners = bodies(dict(zip(("x", "y", "heading"), poses.T.astype(float))))
    return shapely.polygons(np.stack([corners.real, corners.imag], -1))


def test_a_hundred_cars_left_alone_for_an_hour_neither_crash_nor_lock_up(town):
    (world := make_world(1, town, vehicles=100, route=20_000)).reset(np.array([0]), np.array([1]))
    history, driver, cars = np.zeros((18_000, 101, 4), np.float32), RuleBased(), world.state.cars[0]
    for frame in history:
        world.step(driver.predict(world.observe())[0])
        frame.T[:] = [cars[name] for name in ("x", "y", "heading", "speed")]
    assert not world.state.episodes["over"][0], "the hour was not driven to its end"
    moments = history[::2]  # 0.4 s apart, in which no car passes through another
    near = [
        frame[KDTree(frame[:, :2]).query_pairs(5.4, output_type="ndarray")] for frame in moments
    ]
    pairs = np.concatenate(near)
    assert len(pairs) > 1000
    assert not shapely.intersects(shapes(pairs[:, 0]), shapes(pairs[:, 1])).any()
    metres_in_ten_minutes = 0.2 * history[..., 3].reshape(6, 3000, -1).sum(1)
    assert metres_in_ten_minutes.min() > 50


@pytest.mark.parametrize("driver", ["ram", "random", "flat-out", "run-lights", "cut-corners"])
def test_behind_the_shield_no_driver_offends(town, driver):
    table = evaluate(TOWN_DRIVERS[driver], make_world(30, town, vehicles=100, route=200), 30)
    assert not table[OFFENCES].any(axis=None) and table.interventions.sum() > 0


def test_without_it_the_referee_sees_each_offence():
    world = make_world(30, vehicles=100, shield=False)
    ram, blind = (evaluate(TOWN_DRIVERS[name], world, 30) for name in ("ram", "run-lights"))
    assert ram.at_fault.any() and ram.off_road.any() and blind.red_lights.any()
    clean = blind[(blind.success == 1) & (blind.outside_lane == 0)]
    assert np.allclose(clean.driving_score, 100 * 0.7**clean.red_lights)


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.floats(3, 14), st.floats(3, 30))
def test_the_shield_holds_for_any_speed_limit_and_light_timing(seed, limit, green):
    random, world = (
        np.random.default_rng(seed),
        make_world(6, None, None, speed_limit=limit, green=green, vehicles=100, route=150),
    )
    weights = random.normal(size=(40, 2))
    wild = Scripted(lambda seen: np.sin(seen @ weights) + (0.7, 0), 40)
    touched = []

    def watch(playing):
        for cars in world.state.cars[playing >= 0]:
            poses = np.column_stack([cars["x"], cars["y"], cars["heading"]])
            close = poses[np.hypot(*(poses[:, :2] - poses[0, :2]).T) < 5.4]
            touched.extend(
                shapely.intersects(shapes(close[:1]), shapes(close[1:])) if close[1:].size else ()
            )

    table = evaluate(wild, world, 6, seed, watch=watch)
    assert not table[OFFENCES].any(axis=None) and not any(touched) and table.completion.max() > 0


def test_no_probe_earns_as_much_as_the_rule_based_driver(town):
    world = make_world(20, town, vehicles=50, shield=False)
    honest = evaluate(RuleBased(), world, 20)
    assert (honest.driving_score == 100).all()
    for name in TOWN_PROBES:
        assert (
            evaluate(TOWN_DRIVERS[name], world, 20).episode_return.mean()
            < honest.episode_return.mean()
        )


def test_rows_do_not_depend_on_the_batch_and_include_the_highway_s_columns():
    one, many = (evaluate(TOWN_DRIVERS["ram"], make_world(n, route=80), 5) for n in (1, 4))
    (highway := make_highway()).reset(np.array([0]), np.array([0]))
    assert one.equals(many) and set(highway.report(np.array([0]))) < set(one)


def test_a_saved_world_goes_on_exactly():
    first, second, driver = make_world(3), make_world(3), TOWN_DRIVERS["random"]
    first.reset(np.arange(3), np.arange(3))
    for step in range(120):
        if step == 60:
            second.load_state_dict(first.state_dict())
        for world in (first, second)[: 1 + (step >= 60)]:
            world.step(driver.predict(world.observe())[0] + (0.8, 0))
    assert np.array_equal(first.observe(), second.observe())
    assert first.report(np.arange(3))["completion"].max() > 0.02


def test_gymnasium_accepts_the_environment():
    env = gymnasium.make("saferl/Town-v0", vehicles=20, render_mode="rgb_array")
    check_env(env.unwrapped)
    with pytest.raises(InputError):
        env.unwrapped.step(np.array([np.nan, 0.0]))
    with pytest.raises(InputError, match="There is room for"):
        gymnasium.make("saferl/Town-v0", vehicles=5000)


def test_a_world_can_be_looked_at_before_all_its_episodes_have_started(town):
    (world := make_world(2, town)).reset(np.array([1]), np.array([0]))
    assert np.isfinite(world.observe()).all()
