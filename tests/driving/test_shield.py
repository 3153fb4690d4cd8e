import ast
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.recfunctions import repack_fields

from saferl.driving import referee
from saferl.driving.drivers import ROAD_DRIVERS
from saferl.driving.envs import make_world
from saferl.driving.rules import DENSITIES, RoadRules, new_roads
from saferl.evaluation.evaluator import evaluate


def faults(table):
    return table.at_fault.sum() + table.off_road.sum()


@pytest.mark.parametrize("vehicles", DENSITIES.values())
@pytest.mark.parametrize("name", ["random", "ram", "leave"])
def test_the_shield_stops_drivers_who_fail_without_it(name, vehicles):
    bare, shielded = (
        evaluate(ROAD_DRIVERS[name], make_world(10, vehicles=vehicles, shield=on), 10)
        for on in (False, True)
    )
    assert faults(bare) >= 9 and faults(shielded) == shielded.collisions.sum() == 0


@settings(max_examples=20)
@given(
    lanes=st.integers(1, 5),
    per_lane=st.integers(0, 28),
    speed_limit=st.floats(5, 30),
    gamma=st.floats(0.05, 1),
    careless=st.sampled_from([0, 1]),
)
def test_the_guarantee_holds_on_any_road(wild, per_lane, **rules):
    world = make_world(
        8, vehicles=per_lane * rules["lanes"], road_length=300, time_limit=40, **rules
    )
    assert faults(evaluate(wild(8), world, 8)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("vehicles", DENSITIES.values())
def test_an_audit_among_careless_drivers_finds_collisions_but_no_fault(wild, vehicles):
    world = make_world(500, vehicles=vehicles, careless=0.5)
    table = evaluate(wild(500), world, 2000)
    assert table.length.sum() > 500_000 and table.lane_changes.sum() > 2000
    assert faults(table) == 0 < table.collisions.sum()


def test_the_shield_leaves_a_safe_action_alone_and_stops_short_of_a_parked_car(stage):
    world = make_world(vehicles=1, lanes=1)
    cars = stage(world, (0, 0, 25), (140, 0, 0))
    for step in range(100):
        world.step(np.array([[1.0, 0.0]]))
        assert step > 10 or world.report(0)["interventions"] == 0
    assert cars["speed"][0] < 0.1 and 1 < cars["x"][1] - cars["x"][0] - 5 < 1.5


@pytest.mark.parametrize(("other_x", "changes"), [(102, 0), (85, 0), (40, 1)])
def test_a_lane_is_open_only_with_room_behind(stage, other_x, changes):
    world = make_world(vehicles=1, lanes=2)
    stage(world, (100, 0, 20), (other_x, 1, 20))
    for _ in range(25):
        world.step(np.array([[0.0, 0.5]]))
    assert world.report(0)["lane_changes"] == changes


@pytest.mark.parametrize(
    ("other", "target", "action", "at_fault"),
    [
        ((130, 0, 10), 0, (0, 0), 1),  # runs into a slower car
        ((93, 0, 30), 0, (0, 0), 0),  # is run into
        ((100, 1, 20), 1, (0, 0.5), 1),  # steers into a car alongside
        ((121, 1, 8), 0, (0, 0), 1),  # is cut up, and does not brake
        ((117, 1, 8), 0, (-1, 0), 0),  # is cut up, and brakes in vain
    ],
)
def test_blame(stage, other, target, action, at_fault):
    world = make_world(vehicles=1, lanes=2, shield=False)
    cars = stage(world, (100, 0, 20), other, threshold=np.inf)  # nobody moves aside
    if target != other[1]:  # about to cross the line
        cars["target"][1], cars["low"][1], cars["y"][1], cars["heading"][1] = target, 0, 5.45, -0.15
        cars["y"][0] = 2.9
    for _ in range(30):
        world.step(np.array([action], float))
    assert (world.report(0)["collisions"], world.report(0)["at_fault"]) == (1, at_fault)


def test_overlap_agrees_with_shapely():
    def body(x, y, heading):
        turned = shapely.affinity.rotate(shapely.box(-2.5, -1, 2.5, 1), heading, use_radians=True)
        return shapely.affinity.translate(turned, x, y)

    cases = np.random.default_rng(0).uniform(-1, 1, (500, 4)) * (6, 4, np.pi, np.pi)
    theirs = [body(0, 0, a).intersects(body(x, y, b)) for x, y, a, b in cases]
    assert 100 < sum(theirs) < 400 and [referee.overlap(*case) for case in cases] == theirs


def test_the_referee_shares_only_constants_with_the_shield():
    tree = ast.parse(Path(referee.__file__).read_text())
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert imported == {"core.jit", "bicycle", "rules"}
    ours = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level == 1)
    assert all(alias.name.isupper() for node in ours for alias in node.names)


@pytest.mark.parametrize("headway", [1.0, 2.0])
def test_a_headway_is_kept_behind_a_steady_car(stage, headway):
    world = make_world(vehicles=1, lanes=1, shield_headway=headway, route=5000)
    ego, ahead = stage(world, (0, 0, 25), (140, 0, 15))
    for _ in range(300):
        world.step(np.array([[1.0, 0.0]]))
    gap = (ahead["x"] - ego["x"]) % 1000 - 5
    assert gap / ego["speed"] == pytest.approx(headway, rel=0.02)
    assert world.report(np.array([0]))["headway"][0] > headway


def test_a_headway_weakens_no_guarantee_and_cuts_tailgating():
    worlds = [make_world(40, vehicles=100, careless=0.3, shield_headway=gap) for gap in (0, 1.5)]
    close, spaced = (evaluate(ROAD_DRIVERS["ram"], world, 40) for world in worlds)
    assert not spaced.at_fault.any() and not spaced.off_road.any()
    assert spaced.tailgating.mean() < close.tailgating.mean() / 4


def test_a_road_saved_without_headways_still_loads():
    (world := make_world(2)).reset(np.arange(2), np.arange(2))
    world.step(np.ones((2, 2)))
    state, fresh = world.state_dict(), make_world(2)
    older = [name for name in state["episodes"].dtype.names if name not in ("headways", "close")]
    fresh.load_state_dict(state | {"episodes": repack_fields(state["episodes"][older])})
    assert np.array_equal(fresh.observe(), world.observe())
    assert np.array_equal(fresh.state.episodes["distance"], world.state.episodes["distance"])


@pytest.mark.parametrize("braking", [True, False])
def test_a_graze_by_a_merging_car_s_corner_does_not_clear_the_blame(braking):
    """The ego falls back past a car that has cut in beside it, whose turned tail clips it."""
    road, (episode,), (cars,), _ = new_roads(RoadRules(vehicles=1), 1)
    cars["y"], cars["heading"], cars["speed"] = [6, 2], [0, 0.08], [11, 15]
    for dx, y in (4.2, 2.0), (4.2, 3.0), (4.6, 4.1), (5.05, 4.26):
        cars["x"], cars["y"][1] = [100, 100 + dx], y
        assert not episode["collisions"]
        referee.judge_road(road[0], episode, cars, 11 + 6 / 15 * braking, False)
    assert episode["collisions"] and episode["at_fault"] == (not braking)
