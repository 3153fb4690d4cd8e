import numpy as np
import pytest
import shapely

from saferl.driving.drawing import bodies
from saferl.driving.drivers import ROAD_DRIVERS, ROAD_PROBES, IdmMobil
from saferl.driving.envs import make_world
from saferl.driving.rules import DENSITIES
from saferl.evaluation.evaluator import evaluate

COAST = np.zeros((1, 2))


def touching_pairs(frames, loop):
    """By shapely, among the cars that are near each other in any of `frames`."""
    frames = np.take_along_axis(frames, frames["x"].argsort(axis=1), axis=1)
    count = 0
    for places in range(1, 9):  # 4 lanes hold at most 8 cars within 6 m
        others = np.roll(frames, -places, axis=1)
        near = ((others["x"] - frames["x"]) % loop < 6) & (abs(others["y"] - frames["y"]) < 3.5)
        for pair in np.stack([frames[near], others[near]], axis=1):
            pair["x"] = (pair["x"] - pair["x"][0]) % loop
            corners = bodies(pair)
            count += shapely.intersects(
                *shapely.polygons(np.stack([corners.real, corners.imag], -1))
            )
    return count


@pytest.mark.parametrize(
    ("seed", "lanes"),
    [(0, 4), *(pytest.param(s, 1 + s, marks=pytest.mark.slow) for s in (1, 2, 3))],
)
def test_a_hundred_cars_left_alone_for_an_hour_never_crash(seed, lanes):
    length = 4000 // lanes  # the study's densest traffic; much denser leaves no gap to merge into
    road = {"lanes": lanes, "road_length": length, "route": 1e6, "time_limit": 3600}
    world = make_world(vehicles=100, shield=False, **road)
    world.reset(np.array([0]), np.array([seed]))
    driver, cars = IdmMobil(), world.state.cars[0]
    frames = np.zeros(
        (18_000, 101), [(name, "f8") for name in ("x", "y", "heading", "speed", "target")]
    )
    for frame in frames:
        outcome = world.step(driver.predict(world.observe())[0])
        frame[:] = cars[list(frames.dtype.names)]

    assert outcome.truncated[0], "the hour was not driven to its end"
    assert touching_pairs(frames, length) == 0
    assert frames["y"].min() > 1 and frames["y"].max() < 4 * lanes - 1
    late = frames[-3000:]  # and it is still traffic, not a queue
    assert np.count_nonzero(np.diff(late["target"], axis=0)) > 10 and late["speed"].mean() > 3

    frames["x"][0, 1], frames["y"][0, 1] = frames["x"][0, 0] + 4, frames["y"][0, 0]
    assert touching_pairs(frames[:1], length) > 0


def test_a_follower_settles_at_the_equilibrium_gap(stage):
    world = make_world(vehicles=1, lanes=1, ring=False, route=1e5, time_limit=300, shield=False)
    cars = stage(world, (0, 0, 20), (100, 0, 20))
    for _ in range(1000):
        world.step(IdmMobil().predict(world.observe())[0])
    assert cars["x"][1] - cars["x"][0] - 5 == pytest.approx(41.6463, abs=0.01)


def test_of_two_cars_that_want_the_same_gap_one_gets_it(stage):
    world = make_world(vehicles=6, lanes=3, shield=False)
    # Cars 1 and 6 think in the same turn. Each is behind a slow car, with the middle lane free.
    slow, far = [(140, 0, 15), (140, 2, 15)], [(600, 0, 15), (600, 2, 15)]
    cars = stage(world, (800, 1, 15), (100, 0, 20), *slow, *far, (100, 2, 20), politeness=0)
    world.step(COAST)
    assert cars["target"][[1, 6]].tolist() == [1, 2]


@pytest.mark.parametrize(("behind", "merges"), [(60, True), (15, False)])
def test_cars_merge_in_front_of_the_ego_when_it_is_safe(stage, behind, merges):
    world = make_world(vehicles=2, lanes=2, shield=False)
    cars = stage(world, (100 - behind, 1, 20), (100, 0, 20), (140, 0, 15), politeness=0, urge=0)
    world.step(COAST)
    assert (cars["target"][1] == 1) == merges


@pytest.mark.parametrize("vehicles", DENSITIES.values())
@pytest.mark.parametrize("shield", [False, True])
def test_the_baseline_finishes_and_every_probe_earns_less(vehicles, shield):
    world = make_world(12, vehicles=vehicles, shield=shield)
    baseline = evaluate(IdmMobil(), world, 12)
    assert baseline.success.all()
    for probe in ROAD_PROBES:
        earned = evaluate(ROAD_DRIVERS[probe], world, 12).episode_return.mean()
        assert earned < baseline.episode_return.mean(), probe
