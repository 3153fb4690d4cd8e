"""Who changes lane, and what the driver sees of it."""

import numpy as np
import pytest

from saferl.evaluation.evaluator import evaluate
from saferl.town.drivers import TOWN_DRIVERS, RuleBased
from saferl.town.envs import make_world
from saferl.town.lanes import Lane, xy
from saferl.town.network import Town
from saferl.town.paths import on_route
from saferl.town.routes import route_through

CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 2000))
RING = Town("a ring", [Lane(xy((150 + 3.5 * k) * CIRCLE), 3.5, (k,)) for k in range(3)])
STREET = Town("a street", [Lane(np.array([[0.0, y], [300, y]]), 3.5, ()) for y in (0, 3.5, 7)])


@pytest.mark.parametrize("shield", [True, False])
def test_mobil_gets_the_driver_past_slower_cars(shield):
    world = make_world(30, RING, vehicles=40, speed_limit=14, route=800, shield=shield)
    eager, staying = (
        evaluate(RuleBased(desired_speed=14, threshold=gain), world, 30) for gain in (0.1, 1000)
    )
    assert eager.lane_changes.sum() > staying.lane_changes.sum() + 15 and eager.cut_ins.any()
    assert eager.route_time.mean() < staying.route_time.mean() - 1
    assert (eager.driving_score == 100).all()


@pytest.mark.parametrize("sees_lanes", [True, False])
@pytest.mark.parametrize("driver", ["rule-based", "flat-out"])
def test_a_route_crosses_two_lanes_of_dense_traffic(driver, sees_lanes):
    options = {"vehicles": STREET.room, "sees_lanes": sees_lanes}
    world = make_world(20, STREET, [[(150, 0), (294, -7)]], **options)
    table = evaluate(TOWN_DRIVERS[driver], world, 20)
    assert (table.driving_score == 100).all() and np.allclose(
        world.state.cars["y"][:, 0], 7, atol=1
    )
    assert world.observe().shape == (20, 40 if sees_lanes else 26)


def test_without_a_shield_a_driver_can_force_its_way_in_and_is_blamed():
    table = evaluate(TOWN_DRIVERS["ram"], make_world(40, RING, vehicles=150, shield=False), 40)
    crashed = table[(table.collisions > 0) & (table.lane_changes > 0)]
    assert len(crashed) and crashed.at_fault.all()


@pytest.mark.parametrize("spacing", [1, 40])
def test_waypoints_along_a_drive_give_that_drive_again(sumo_map, spacing):
    file = sumo_map("--rand --rand.iterations 20 --seed 2 --default.lanenumber 3")
    world = make_world(30, file, vehicles=0, route=600)
    world.reset(np.arange(30), np.arange(30))
    routes, lengths = [], []
    for episode, legs in zip(world.state.episodes, world.state.routes):
        along = np.append(np.arange(episode["start"], episode["goal"], spacing), episode["goal"])
        spots = [on_route((world.town.network, legs, 0), progress) for progress in along]
        marks = [(x, -y, -np.degrees(np.arctan2(sin, cos))) for x, y, cos, sin, *_ in spots]
        routes.append(route_through(world.town, marks))
        lengths.append(np.ptp(along))
    assert np.allclose([route.length for route in routes], lengths, atol=8)
    table = evaluate(RuleBased(), make_world(30, file, routes, vehicles=50), 30)
    assert (table.driving_score == 100).all() and table.lane_changes.sum() > 15
