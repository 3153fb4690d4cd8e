from dataclasses import replace

import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test

from saferl.pursuit.envs import make_env, make_parallel_env
from saferl.pursuit.game import PursuitGame
from saferl.pursuit.rules import ROLES, Player, Rules, Sensors
from saferl.pursuit.sensors import STATE

N = 40


def started(seed=0, **sensors):
    player = Player(sensors=Sensors(**sensors))
    rules = Rules(12, 9, discs=6, hold=5, start_distance=(1, 15), pursuer=player, evader=player)
    game = PursuitGame(rules, N)
    game.reset(np.arange(N), seed * N + np.arange(N))
    return game


def wander(game, decisions):
    for moves in np.random.default_rng(0).uniform(-1, 1, (decisions, 2, N, 2)):
        game.step(dict(zip(ROLES, moves)))


def shapes(discs):
    return shapely.union_all([shapely.Point(x, y).buffer(r, 128) for x, y, r in discs])


@settings(max_examples=2)
@given(st.integers(0, 10**6), st.sampled_from([0, 1]))
def test_lidar_and_view_agree_with_shapely(seed, side):
    game = started(seed, lidar_noise=0, view_range=7)
    wander(game, 3)
    seen, walls = game.observe(ROLES[side]), shapely.box(-6, -4.5, 6, 4.5).exterior
    for i, (robots, discs) in enumerate(zip(game.state.robots, map(shapes, game.state.discs))):
        here, there = (np.array([r["x"], r["y"]]) for r in (robots[side], robots[1 - side]))
        heading = np.arctan2(robots[side]["sin"], robots[side]["cos"])
        angles = heading + np.radians(np.arange(0, 360, 10))
        beams = [[here, here + 5 * np.array([np.cos(a), np.sin(a)])] for a in angles]
        hits = shapely.intersection(shapely.linestrings(beams), discs.union(walls))
        lengths = np.nan_to_num(shapely.distance(shapely.Point(here), hits), nan=5)
        assert np.allclose(5 * seen["lidar"][i], lengths, atol=5e-3)

        bearing = np.angle(complex(*(there - here)) * np.exp(-1j * heading), deg=True)
        line = shapely.LineString([here, there])
        visible = abs(bearing) <= 60 and line.length <= 7 and not line.intersects(discs)
        assert seen["state"][i, STATE.index("visible")] == visible
    assert 0 < seen["state"][:, STATE.index("visible")].sum() < N


def test_the_lidars_noise_has_the_stated_size_and_changes_nothing_else():
    noisy, clean = started(), started(lidar_noise=0)
    for game in (noisy, clean):
        wander(game, 5)
    exact = clean.observe("evader")["lidar"]
    error = 5 * (noisy.observe("evader")["lidar"] - exact)[exact < 0.98]
    assert error.std() == pytest.approx(0.02, rel=0.1) and abs(error.mean()) < 0.003
    assert (noisy.state.robots["x"] == clean.state.robots["x"]).all()


@pytest.mark.parametrize("role", ROLES)
def test_an_unseen_opponent_leaves_no_trace(role):
    """Two copies of each game differ only in what the opponent does."""
    games, rival = (started(), started()), ROLES[1 - ROLES.index(role)]
    unseen = np.ones(N, bool)
    for own, *others in np.random.default_rng(1).uniform(-1, 1, (12, 3, N, 2)):
        for game, moves in zip(games, others):
            game.step({role: own, rival: moves})
            unseen &= game.observe(role)["state"][:, STATE.index("visible")] == 0
            unseen &= game.state.episodes["over"] == 0
    one, other = (game.observe(role) for game in games)
    assert unseen.sum() > 5 and (one["state"][~unseen] != other["state"][~unseen]).any()
    assert all((one[key][unseen] == other[key][unseen]).all() for key in one)


def test_the_history_is_the_last_frames_of_this_episode_only():
    game, frames = started(), []
    for _ in range(12):
        wander(game, 1)
        seen = game.observe("pursuer")
        frames.append(np.hstack([seen["state"], seen["lidar"]]))
    going = game.state.episodes["over"] == 0
    assert (seen["obs_history"] == np.stack(frames[-10:], axis=1))[going].all()

    game.reset(np.arange(N), np.arange(N))
    fresh = started().observe("pursuer")["obs_history"]
    assert (game.observe("pursuer")["obs_history"] == fresh).all() and (fresh == fresh[:, :1]).all()


@pytest.mark.parametrize(
    "change",
    [{"view_angle": 360}, {"view_range": 2}, {"beams": 8}, {"lidar_range": 2}, {"history": 3}],
)
def test_each_option_changes_the_observation(change):
    usual, changed = (started(**c).observe("evader")["obs_history"] for c in ({}, change))
    assert not np.array_equal(usual, changed)


def test_the_filter_knows_discs_that_the_sensors_miss():
    game = started(lidar_range=0.01, view_range=0.01)
    control = PursuitGame(replace(game.rules, pursuer=Player(filter="off")), N)
    control.reset(np.arange(N), np.arange(N))
    for each in (game, control):
        for _ in range(60):
            each.step(dict.fromkeys(ROLES, np.tile([1.0, 0.05], (N, 1))))
    assert game.state.robots["collisions"].sum() == 0 < control.state.robots["collisions"].sum()


def test_the_libraries_checkers_accept_sensors():
    check_env(make_env(sensors=Sensors()), skip_render_check=True)
    parallel_api_test(make_parallel_env(sensors=Sensors(), max_steps=30), num_cycles=50)
