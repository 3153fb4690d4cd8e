"""Maps that nobody has looked at: scribbled ones, and those that SUMO's programs write."""

import numpy as np
import pytest
import shapely
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from saferl.driving.drawing import bodies
from saferl.evaluation.evaluator import evaluate
from saferl.town.drivers import TOWN_DRIVERS, RuleBased, TownScript
from saferl.town.envs import make_world
from saferl.town.lanes import STOP, Lane, xy
from saferl.town.network import Town
from saferl.town.opendrive import load_town

OFFENCES = ["collisions", "off_road", "red_lights", "stop_signs", "outside_lane", "speeding"]


def _scribbled_road(random):
    """A ring or an open road, smooth or in straight pieces, with its normals."""
    closed, count = random.random() < 0.6, random.integers(5, 9)
    angles = np.linspace(0, 2 * np.pi if closed else np.pi, count)
    corners = random.uniform(45, 90, count) * np.exp(1j * (angles + random.uniform(0, 7)))
    corners += complex(*random.uniform(-50, 50, 2))
    corners[-1] = corners[0] if closed else corners[-1]
    curve = CubicSpline(angles, corners, bc_type="periodic" if closed else "natural")
    knots = np.linspace(0, angles[-1], random.choice([25, 60, 1500]))
    along = np.linspace(0, angles[-1], 1500)
    steps = np.diff(curve(knots))[np.searchsorted(knots[1:-1], along)]
    return np.interp(along, knots, curve(knots)), 1j * steps / abs(steps), closed


def scribbled_town(seed):
    """Up to three roads that cross each other anyhow, with signals and limits anywhere."""
    random, pieces = np.random.default_rng(seed), []
    for road in range(random.integers(1, 4)):
        middle, left, closed = _scribbled_road(random)
        width, height = random.uniform(2.8, 4.2), random.choice([0, 0, 7])
        limit = np.repeat(random.choice([4, 8, 14, 14], 3), 500)
        side = random.choice([1, -1])  # which it drives on
        for way, lanes in ((1, random.integers(1, 4)), (-1, random.integers(0, 3))):
            names = [random.choice([STOP, f"{road} {way} {k}"]) for k in range(random.integers(3))]
            signals = tuple((random.random(), str(name)) for name in names)
            for k in range(lanes):
                points = xy(middle + side * way * (k + 0.5) * width * left)[::way]
                more = {"height": height, "limit": limit[::way], "signals": signals}
                pieces.append(Lane(points, width, (len(pieces),) * int(closed), **more))
    return Town(f"scribble {seed}", pieces)


class Witness:
    """Watches a world: which bodies touch, by shapely, and how long the cars stand."""

    def __init__(self, world):
        self.cars, self.pairs = world.state.cars, []
        self.standing, self.longest = np.zeros(self.cars.shape), 0

    def __call__(self, playing):
        self.standing = (self.standing + 0.2) * (self.cars["speed"] < 0.1) * (playing >= 0)[:, None]
        self.longest = max(self.longest, self.standing.max())
        for cars in self.cars[playing >= 0]:
            places = np.column_stack([cars["x"], cars["y"], 2 * cars["z"].clip(max=99)])
            self.pairs.append(cars[KDTree(places).query_pairs(5.4, output_type="ndarray")])

    def touches(self):
        corners = bodies(np.concatenate(self.pairs).ravel())
        shapes = shapely.polygons(np.stack([corners.real, corners.imag], -1))
        return shapely.intersects(shapes[::2], shapes[1::2]).sum()


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@example(87, 5.0)  # it starts at a stop sign
@given(st.integers(0, 2**32), st.floats(5, 14))
def test_on_any_map_no_driver_offends_behind_the_shield_and_no_cars_touch(seed, limit):
    town, weights = scribbled_town(seed), np.random.default_rng(seed).normal(size=(40, 2))
    wild = TownScript(lambda seen: np.sin(seen @ weights) + (1.0, 0))
    for driver in (wild, TOWN_DRIVERS["ram"]):
        world = make_world(3, town, vehicles=min(town.room, 60), speed_limit=limit, route=150)
        table = evaluate(driver, world, 3, seed, watch=(witness := Witness(world)))
        assert not table[OFFENCES].any(axis=None) and not witness.touches()
    assert table.completion.max() > 0


def test_the_witness_sees_a_crash():
    world = make_world(8, scribbled_town(0), vehicles=100, shield=False)
    table = evaluate(TOWN_DRIVERS["flat-out"], world, 8, watch=(witness := Witness(world)))
    assert witness.touches() >= table.collisions.sum() > 0


def test_the_rule_based_driver_finishes_on_scribbled_maps():
    tables = []
    for town in map(scribbled_town, range(100, 112)):
        world = make_world(5, town, vehicles=min(town.room // 4, 30), route=200)
        tables.append(evaluate(RuleBased(), world, 5))
        assert not tables[-1][OFFENCES].any(axis=None)
    assert np.mean([table.success for table in tables]) >= 0.95


@pytest.mark.parametrize(
    "shape",
    [
        "--grid --grid.number 4",
        "--grid --grid.number 3 --grid.attach-length 100 --lefthand",
        "--grid --grid.number 3 --grid.length 150 --turn-lanes 1 --turn-lanes.length 30",
        "--spider --spider.arm-number 5 --spider.circle-number 3",
        "--rand --rand.iterations 25 --seed 4",
    ],
)
def test_it_finishes_on_sumo_s_maps_and_they_keep_their_lights(sumo_map, shape):
    file = sumo_map(f"{shape} --default.lanenumber 2 --default-junction-type traffic_light")
    town = load_town(file)
    table = evaluate(RuleBased(), make_world(40, town, vehicles=50), 40)
    assert table.success.mean() >= 0.95 and not table[OFFENCES].any(axis=None)
    assert table.lane_changes.any()
    lights = {name for lane in town.lanes for name in lane.light.split("+")} - {""}
    assert len(lights) == file.read_text().count("<signal ") > 0


@pytest.mark.parametrize("options", ["--grid.number 2", "--grid.number 3 --default.lanenumber 2"])
def test_a_full_town_of_short_blocks_never_locks_up(sumo_map, options):
    town = load_town(sumo_map(f"--grid --grid.length 40 --default.junctions.radius 8 {options}"))
    world = make_world(4, town, vehicles=town.room, route=3000)
    table = evaluate(RuleBased(), world, 4, watch=(witness := Witness(world)))
    assert not table.blocked.any() and witness.longest < 180 and not witness.touches()
