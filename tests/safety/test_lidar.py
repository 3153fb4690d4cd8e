"""What a robot has not seen is not free."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from saferl import DiffDrive, Grid, InputError, Lidar, PointMass, SafetyFilter, Status

TURTLE = DiffDrive(v_max=0.46, omega_max=1.9, accel=0.9, turn_accel=4.0, radius=0.17)
WALL = shapely.box(1, -5, 1.3, 5)
ROUND = np.radians(np.arange(360))


def fan(degrees, **options):
    return Lidar(np.radians(np.arange(-degrees / 2, degrees / 2 + (degrees < 360))), **options)


@pytest.mark.parametrize("dead", [np.nan, 0.0, None, -1.0])
def test_a_dead_lidar_is_blind_and_never_starts(sim, dead):
    safe = SafetyFilter(TURTLE, lidar=fan(360))
    run = sim.drive(safe, WALL, (0.46, 0), 20, scan=lambda *_: [dead] * 360)
    assert set(run.statuses) == {Status.BLIND} and not run.actions.any()
    assert "No scan has shown any free space" in safe.reason


def test_a_robot_drives_on_its_memory_until_the_timeout_and_again_with_a_new_scan(sim):
    def scan(step, _):
        return None if 10 <= step < 40 else np.full(360, 5.0)

    run = sim.drive(SafetyFilter(TURTLE, lidar=fan(360)), WALL, (0.2, 0), 45, scan=scan)
    assert np.flatnonzero(np.equal(run.statuses, Status.BLIND)).tolist() == list(range(20, 40))
    assert run.statuses[19] is run.statuses[40] is Status.UNCHANGED


def test_zero_can_be_declared_to_mean_no_return():
    safe = SafetyFilter(TURTLE, lidar=fan(360, zero_is_far=True))
    assert safe(np.zeros(5), (0.4, 0), scan=np.zeros(360)).status is Status.UNCHANGED


@pytest.mark.parametrize("too_near", [np.inf, -np.inf, 0.0, np.nan])
@pytest.mark.parametrize("steering", [True, False])
def test_nothing_enters_the_blind_zone_or_is_driven_into_from_within_it(sim, too_near, steering):
    lidar = Lidar(ROUND, min_range=0.3, max_range=8)

    def scan(_, state):
        return sim.ranges(lidar, state, WALL, too_near)

    safe = SafetyFilter(TURTLE, lidar=lidar, steering=steering, recovery=False)
    safe.reset(clear=0.2)
    assert 0.13 < sim.drive(safe, WALL, (0.46, 0), 100, scan=scan).gap < 0.25
    safe.reset()
    run = sim.drive(safe, WALL, (0.46, 0), 40, (0.8, 0, 0, 0, 0), scan=scan)
    assert run.states[:, 0].max() == 0.8


def test_a_return_at_exactly_the_least_range_counts():
    lidar, scan = Lidar(np.radians(np.arange(0, 360, 10)), 0.3, 8), [0.3, None] + [3.0] * 34
    assert len(lidar.points((0, 0, 0), scan)) == 35
    assert (
        SafetyFilter(TURTLE, lidar=lidar)((0, 0, 0, 0.4, 0), (0.46, 0), scan=scan).action[0] < 0.4
    )


@pytest.mark.parametrize("degrees", [180, 270])
@pytest.mark.parametrize("footprint", [False, True])
def test_rammers_with_blind_sectors_and_dropouts_touch_nothing(sim, degrees, footprint):
    random = np.random.default_rng(degrees)
    robot = DiffDrive(2.0, accel=2.5, **{"footprint": sim.JACKAL} if footprint else {})
    posts = [p for p in random.uniform(-3, 3, (40, 2)) if np.hypot(*p) > 0.9]
    walls = shapely.box(-3.3, -3.3, 3.3, 3.3) - shapely.box(-3, -3, 3, 3)
    solid = shapely.union_all([walls, *(shapely.box(*p, *p + 0.12) for p in posts)])
    lidar, commands = fan(degrees, mount=(0.1, 0.02, 0.1)), random.uniform(*robot.limits, (40, 2))
    safe = SafetyFilter(robot, lidar=lidar, delay=1, position_error=0.01, steering=False)
    safe.reset(clear=0.3)

    def scan(_, state):
        read = sim.ranges(lidar, state, solid) + random.uniform(-0.02, 0.02, degrees + 1)
        return None if random.random() < 0.2 else np.where(random.random(len(read)) < 0.1, 0, read)

    def seen(state):
        return state + np.pad(random.uniform(-0.007, 0.007, 2), (0, 3))

    run = sim.drive(safe, solid, lambda t, _: commands[t // 15], 600, delay=1, scan=scan, seen=seen)
    assert 0 < run.gap < 0.15 and np.abs(run.states[:, 3]).sum() * robot.dt > 5
    assert not {Status.INFEASIBLE, Status.OFF_MODEL} & set(run.statuses)


def test_with_nothing_declared_clear_it_drives_ahead_but_neither_reverses_nor_swings_its_tail(sim):
    far = shapely.box(20, 0, 21, 1)
    safe = SafetyFilter(DiffDrive(footprint=sim.JACKAL), lidar=fan(270), recovery=False)
    for command in [(-1, 0), (0, 2)]:
        assert not sim.drive(safe, far, command, 10).actions.any() and "no scan" in safe.reason
    run = sim.drive(safe, far, (1, 1), 40)
    assert run.actions[0].tolist() == [1, 0] and run.statuses[-1] is Status.UNCHANGED


def test_a_fixed_map_shows_what_is_behind_but_not_beyond_its_edge(sim):
    safe = SafetyFilter(TURTLE, Grid(np.zeros((20, 20)), 0.1, (-1, -1)), lidar=fan(180))
    x = sim.drive(safe, shapely.box(20, 0, 21, 1), (-0.46, 0), 80).states[:, 0]
    assert -0.83 < x.min() < -0.75


def test_a_new_return_overrules_older_free_space(sim):
    def scan(step, state):
        return sim.ranges(safe.lidar, state, WALL if step >= 20 else shapely.box(5, -5, 6, 5))

    safe = SafetyFilter(TURTLE, lidar=fan(270), steering=False, recovery=False)
    assert 0 < sim.drive(safe, WALL, (0.46, 0), 80, scan=scan).gap < 0.1


def test_returns_from_its_own_body_are_passed_over():
    scan = np.full(360, 4.0)
    scan[[40, 41, 42, 200]] = 0.08
    assert SafetyFilter(TURTLE, lidar=Lidar(ROUND))(np.zeros(5), (0.4, 0), scan=scan).status == 0


def test_what_moves_shrinks_the_seen_space(sim):
    tops = []
    for speed in (0.0, 1.5):
        safe = SafetyFilter(DiffDrive(2.0), lidar=fan(360, max_range=1.5, speed=speed))
        tops.append(sim.drive(safe, shapely.box(50, 0, 51, 1), (2, 0), 60).states[:, 3].max())
    # It must stop within r: v^2 / 2a + w v / a <= r, where r is 1.5 m less its radius.
    assert 1.7 < tops[0] < np.sqrt(3 * 1.35) and 0.6 < tops[1] < np.sqrt(1.5**2 + 3 * 1.35) - 1.5


def test_a_robot_with_no_heading_may_carry_one(sim):
    safe = SafetyFilter(PointMass(), lidar=Lidar(ROUND), recovery=False)
    run = sim.drive(
        safe, WALL, (1.5, 0), 80, scan=lambda _, s: sim.ranges(safe.lidar, s * (1, 1, 0, 0), WALL)
    )
    assert 0 < run.gap < 0.1


@given(st.integers(0, 10**6), st.sampled_from([36, 90, 1080]), st.sampled_from([0.03, 0.1, 0.3]))
def test_no_obstacle_as_thick_as_declared_reaches_into_the_seen_space(sim, seed, beams, thinnest):
    random = np.random.default_rng(seed)
    lidar = Lidar(np.linspace(-2.4, 2.4, beams), max_range=6, thinnest=thinnest, range_error=0)
    places = random.uniform(0.5, 4, 30) * np.exp(7j * random.random(30))
    squares = [shapely.box(p.real, p.imag, p.real + thinnest, p.imag + thinnest) for p in places]
    solid = shapely.union_all([shapely.affinity.rotate(s, random.uniform(0, 90)) for s in squares])
    safe = SafetyFilter(DiffDrive(radius=0.01), lidar=lidar)
    read = sim.ranges(lidar, np.zeros(5), solid)
    safe(np.zeros(5), (0, 0), scan=np.where(random.random(beams) < 0.1, np.nan, read))
    free = shapely.Polygon(safe.free_space()[0]).buffer(0)
    assert free.area > 0.005 and not free.intersects(solid)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Lidar(ROUND, min_range=np.nan), "min_range"),
        (lambda: Lidar(ROUND, max_range=0), "max_range"),
        (lambda: Lidar(ROUND, min_range=3, max_range=2), "max_range"),
        (lambda: Lidar(ROUND, thinnest=0), "thinnest"),
        (lambda: Lidar(np.arange(360)), "radians"),
        (lambda: SafetyFilter(PointMass(3), lidar=Lidar(ROUND)), "one plane"),
        (lambda: SafetyFilter(TURTLE)(np.zeros(5), (0, 0), scan=ROUND), "has no lidar"),
        (lambda: Lidar(ROUND).readings(ROUND[:-1]), "360 beams"),
        (lambda: Lidar(ROUND).readings(ROUND.astype("f2")), "float16"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
