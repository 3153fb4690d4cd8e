import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.integrate import quad

from saferl.core.errors import InputError
from saferl.core.seeds import EpisodeSeeds
from saferl.evaluation.evaluator import evaluate
from saferl.waypoints.closed_loop import (
    Hindsight,
    NoDelta,
    Task,
    WaypointWorld,
    make_env,
    make_vector_env,
)
from saferl.waypoints.features import PAST, cut_windows
from saferl.waypoints.planners import TIMES, constant_velocity
from saferl.waypoints.recordings import load_split, make_recordings

T = np.arange(400) / 10


def drive(*paths):
    cars = [
        pd.DataFrame({"track": n, "t": T, "x": p.real, "y": p.imag}) for n, p in enumerate(paths)
    ]
    return make_recordings(pd.concat(cars))


def calm(recordings, planner=constant_velocity, policy=None, **task):
    world = WaypointWorld(recordings, planner, 1, Task(disturbance=0, **task))
    world.starts = world.starts[:1]
    return evaluate(policy or NoDelta(), world, 1).iloc[0]


def test_errors_match_the_closed_form():
    """The driver gains 0.2 m/s^2 for 3 s and more; the car is told to hold its speed exactly."""
    steady = lambda z: np.tile(np.outer(TIMES, [10.6, 0]), (len(z), 1, 1))  # noqa: E731
    episode = calm(drive(10 * T + 0.1 * T**2 + 0j), steady)
    assert episode.fde == pytest.approx(0.1 * 10**2, rel=0.02)
    assert episode.ade == pytest.approx(quad(lambda t: 0.1 * t**2, 0, 10)[0] / 10, rel=0.02)
    assert episode.success and episode.length == 22  # 116 m at 10.6 m/s, in steps of 0.5 s


def test_jerk_on_a_circle_is_v_cubed_over_r_squared():
    world = WaypointWorld(
        drive(50 * np.exp(1j * 15 * T / 50)), constant_velocity, 1, Task(10, 0, authority=8)
    )
    episode = evaluate(Hindsight(world), world, 1).iloc[0]
    assert episode.jerk == pytest.approx(15**3 / 50**2, rel=0.1) and episode.ade < 0.1


def test_each_fault_alone_is_a_failure():
    assert calm(drive(10 * T + 0j)).success
    late = calm(drive(10 * T + 0.5 * (T - 3).clip(0) ** 2 + 0j))
    astray = calm(drive(2000 * np.exp(1j * T / 200)))
    slowing = 10 * T - 0.1 * (T - 3).clip(0) ** 2 + 0j
    close = calm(drive(slowing, slowing + 12))
    faults = [[e.late > 0, e.off_route > 1, e.collisions > 0] for e in (late, astray, close)]
    assert (np.array(faults) == np.eye(3)).all() and late.length == 24
    assert not (late.success or astray.success or close.success)


def test_a_good_driver_meets_the_time_limit_despite_the_disturbances(unseen):
    world = WaypointWorld(unseen, constant_velocity, 200, Task(authority=8))
    assert evaluate(Hindsight(world), world, 200).success.all()


def test_the_recorded_timing_does_not_reach_the_observation(unseen, ridge):
    """Scramble all that the driver did after the take-over. Only the score may change."""
    world, seen, rewards = WaypointWorld(unseen, ridge), [], []
    world.reset(np.array([0]), seeds := EpisodeSeeds(0, "test")[3])
    later = np.arange(len(unseen.place)) > world.fleet.cars["row"][0]
    retimed = unseen._replace(place=unseen.place + 7 * later, station=unseen.station + 7 * later)
    for world.recordings in (unseen, retimed):
        world.reset(np.array([0]), seeds)
        steps = [(world.observe(), world.step(np.zeros((1, 6))).reward) for _ in range(20)]
        seen.append([observation for observation, _ in steps])
        rewards.append(sum(reward for _, reward in steps))
    assert np.array_equal(*seen) and rewards[0] != rewards[1]


def test_the_road_ahead_says_nothing_of_the_speed_ahead():
    def road(s):
        return s + 20j * np.sin(s / 60)

    steady, sprinting = (
        cut_windows(drive(road(10 * T + gain * (T - 13).clip(0) ** 2))) for gain in (0, 0.5)
    )
    assert np.abs(steady.z[10] - sprinting.z[10]).max() < 0.02  # the window at 13 s
    assert np.abs(steady.future[10] - sprinting.future[10]).max() > 10


def test_the_loop_starts_from_the_windows_that_the_base_learned_on(unseen):
    world = WaypointWorld(unseen, constant_velocity, 50, Task(disturbance=0))
    world.reset(np.arange(50), EpisodeSeeds(0, "test")[np.arange(50)])
    z = cut_windows(unseen, 1).z[np.searchsorted(unseen.rows(PAST, 50), world.fleet.cars["row"])]
    for entries in (slice(0, 20), slice(44, 52)):  # the frames differ by under a degree
        np.testing.assert_allclose(world.fleet.z[:, entries], z[:, entries], atol=0.6)


def test_episodes_do_not_depend_on_the_batch(unseen, ridge):
    one, many = (evaluate(NoDelta(), WaypointWorld(unseen, ridge, n), 12) for n in (1, 5))
    pd.testing.assert_frame_equal(one, many, rtol=1e-4)


def test_no_action_moves_a_waypoint_past_its_bound(unseen, ridge):
    world = WaypointWorld(unseen, ridge, 2)
    world.reset(np.arange(2), EpisodeSeeds(0, "test")[[0, 0]])
    world.step(np.array([[1, 0] * 3, [50, 0] * 3]))
    assert world.fleet.cars[0] == world.fleet.cars[1]
    assert world.report(np.arange(2))["delta_norm"] == pytest.approx((0.25 + 1 + 2.25) / 3)


def test_gymnasium(unseen, ridge):
    check_env(make_env(tracks=unseen, base=ridge, render_mode="rgb_array"), skip_render_check=True)
    envs, ended = make_vector_env(8, "rgb_array", tracks=unseen), 0
    envs.reset(seed=0)
    for _ in range(52):
        seen, _, terminated, truncated, _ = envs.step(np.zeros((8, 6)))
        assert seen in envs.observation_space
        ended += (terminated | truncated).sum()
    assert ended == 16 and envs.render()[0].std() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": lambda z: z}, r"shape \(1, 10, 2\)"),
        ({"base": lambda z: np.nan * constant_velocity(z)}, "NaN"),
        ({"seconds": 110}, "No track has 136.5 s"),
        ({"seconds": 3.3}, "multiple of 0.5"),
        ({"disturbence": 0}, "Did you mean 'disturbance'"),
    ],
)
def test_bad_settings_are_named(unseen, options, message):
    with pytest.raises(InputError, match=message):
        make_env(tracks=unseen, **options).reset()


def test_tracks_that_would_fill_the_memory_are_refused():
    with pytest.raises(InputError, match="over 556 hours"):
        make_recordings(pd.DataFrame({"track": 1, "t": [0, 1e9], "x": [0, 1], "y": 0}))


def test_one_file_is_split_in_time(tmp_path):
    pd.DataFrame({"id": 1, "t": T, "x": 10 * T, "y": 0}).to_csv(tmp_path / "one.csv")
    train, test, _ = load_split(tmp_path / "one.csv")
    assert train.place.real.max() < test.place.real.min() and len(test.place) == 80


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


def test_a_world_saved_before_there_was_an_observer_carries_on(unseen, ridge):
    world, other = (WaypointWorld(unseen, ridge, 5) for _ in range(2))
    world.reset(np.arange(5), np.arange(5, dtype=np.uint64))
    saved = world.state_dict()
    saved["cars"] = saved["cars"][list(saved["cars"].dtype.names[:-2])]
    other.load_state_dict(saved)
    assert np.array_equal(*(w.step(np.zeros((5, 6))).reward for w in (world, other)))
