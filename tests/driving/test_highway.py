import numpy as np
import pytest

from saferl.core.errors import InputError
from saferl.driving.drivers import ROAD_DRIVERS
from saferl.driving.envs import make_world
from saferl.driving.highway import ExternalWorld, Highway, make_highway_world
from saferl.driving.models import DriverParameters, idm
from saferl.driving.rules import RoadRules
from saferl.evaluation.evaluator import evaluate

behavior = pytest.importorskip("highway_env.vehicle.behavior", reason="needs the highway extra")
FIRST = np.array([0])


@pytest.mark.parametrize("shield", [False, True])
def test_alone_on_the_road_the_two_simulators_give_the_same_episode(wild, shield):
    options = {"vehicles": 0, "shield": shield, "ring": False, "time_limit": 30}
    ours, theirs = (
        evaluate(wild(1, 3), make(**options), 2) for make in (make_world, make_highway_world)
    )
    assert ours.jerk_across.min() > 1
    np.testing.assert_allclose(theirs, ours, rtol=1e-7, atol=1e-7)


def test_a_platoon_moves_as_highway_envs_does_where_the_models_coincide():
    """Its IDM measures from centre to centre, which is ours if that gap is shortened by a car."""

    class BumperToBumper(behavior.IDMVehicle):
        COMFORT_ACC_MAX, COMFORT_ACC_MIN, TIME_WANTED, DISTANCE_WANTED = 1.5, -2.0, 1.5, 2.0

        def lane_distance_to(self, other, lane=None):
            return super().lane_distance_to(other, lane) - 5

    world = make_world(vehicles=5, lanes=1, road_length=300, ring=False, shield=False)
    world.reset(FIRST, FIRST)
    cars, highway = world.state.cars[0], Highway()
    for name, value in DriverParameters()._asdict().items():
        cars[name] = cars[name] if name == "desired_speed" else value
    highway.reset(cars, world.rules, 0)
    for vehicle in highway.road.vehicles[1:]:
        vehicle.__class__, vehicle.DELTA = BumperToBumper, 4.0
    start = cars["speed"].copy()
    for _ in range(50):
        world.step(np.array([[-0.05, 0.0]]))
        rows = [highway.step(-0.3, 0.0)[0] for _ in range(3)][-1]
    assert abs(cars["speed"] - start).max() > 2
    np.testing.assert_allclose(rows[:, [0, 3]].T, [cars["x"], cars["speed"]], atol=1e-7)


def test_idm_is_highway_envs_at_its_own_parameters():
    driver = DriverParameters(25.0, 3.0, 5.0, 1.5, 10.0)
    for distance, speed, lead in np.random.default_rng(0).uniform((8, 5, 5), (90, 25, 14), (50, 3)):
        highway, cars = Highway(), make_world(vehicles=1).state.cars[0]
        cars["x"], cars["speed"], cars["desired_speed"] = [distance, 0], [lead, speed], 25
        highway.reset(cars, RoadRules(), 0)
        front, rear = highway.road.vehicles
        rear.DELTA = 4.0
        assert idm(driver, speed, distance, speed - lead) == pytest.approx(
            rear.acceleration(rear, front)
        )


def test_its_drivers_merge_in_front_of_the_ego(stage):
    world = make_highway_world(vehicles=2, lanes=2, shield=False)
    cars = stage(world, (55, 1, 20), (100, 0, 20), (140, 0, 15), desired_speed=[25, 25, 15])
    world.simulators[0].reset(cars, world.rules, 0)
    for _ in range(15):
        world.step(np.zeros((1, 2)))
    assert world.report(0)["cut_ins"] == 1 and cars["y"][1] > 4


def test_a_ramming_driver_crashes_there_too_unless_it_is_shielded():
    for shield in (False, True):
        world = make_highway_world(vehicles=8, lanes=2, road_length=300, route=300, shield=shield)
        assert evaluate(ROAD_DRIVERS["ram"], world, 1).at_fault[0] == (not shield)


def test_a_simulator_that_loses_a_car_is_refused():
    class Forgetful(Highway):
        def step(self, *controls):
            return super().step(*controls)[0][:-1], False

    with pytest.raises(InputError, match=r"must give \(3, 5\)"):
        evaluate(ROAD_DRIVERS["park"], ExternalWorld(Forgetful, RoadRules(vehicles=2)), 1)
