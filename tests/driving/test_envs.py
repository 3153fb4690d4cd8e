import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

from saferl.core.errors import InputError
from saferl.driving.drivers import ROAD_DRIVERS, IdmMobil
from saferl.driving.envs import make_world
from saferl.evaluation.evaluator import evaluate


def test_gymnasium_accepts_the_environment():
    check_env(gymnasium.make("saferl/Traffic-v0", vehicles=20, render_mode="rgb_array").unwrapped)


def test_an_episode_reports_its_row_and_the_metrics_match_what_was_seen():
    env = gymnasium.make("saferl/Traffic-v0", vehicles=50, shield=False)
    (seen, _), over, rewards, speeds = env.reset(seed=1), False, [], []
    while not over:
        speeds.append(10 * seen[0] + 15)
        seen, reward, terminated, over, info = env.step(IdmMobil().predict(seen)[0])
        rewards.append(reward)
        assert not terminated and seen in env.observation_space
    jerk = np.diff(np.diff(speeds) / 0.2, prepend=0) / 0.2
    assert info["is_success"] and info["episode_return"] == pytest.approx(sum(rewards))
    assert info["speed_kmh"] == pytest.approx(3.6 * np.mean(speeds), rel=0.005)
    assert info["route_time"] == pytest.approx(1000 / np.mean(speeds), rel=0.005)
    assert info["jerk_along"] == pytest.approx(np.sqrt(np.mean(jerk**2)), rel=0.001)


@pytest.mark.parametrize("name", ["idm-mobil", "random"])
def test_episodes_do_not_depend_on_the_batch(name):
    one, many = (evaluate(ROAD_DRIVERS[name], make_world(n, time_limit=20), 5) for n in (1, 7))
    pd.testing.assert_frame_equal(one, many)


def test_nobody_can_break_the_speed_limit():
    world = make_world(4, vehicles=0, shield=False, speed_limit=20)
    world.reset(np.arange(4), np.arange(4))
    for _ in range(50):
        world.step(np.tile([100.0, 0.0], (4, 1)))
    assert world.state.cars["speed"] == pytest.approx(20)


def test_memory_is_linear_in_the_cars():
    sizes = [make_world(vehicles=n, road_length=1e4).state for n in (0, 1000, 2000)]
    assert np.diff([sum(part.nbytes for part in state) for state in sizes], 2) == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"vehicles": -1}, "vehicles should be greater than or equal to 0"),
        ({"vehicles": 20.5}, "vehicles should be a valid integer"),
        ({"vehicles": 1000}, "room for 399"),
        ({"speed_limit": float("nan")}, "speed_limit should be"),
        ({"shield": "maybe"}, "shield should be a valid boolean"),
        ({"headway": 1}, "Did you mean 'shield_headway'"),
        ({"sheild": True}, "Did you mean 'shield'"),
        ({"num_envs": 10**6}, "num_envs should be"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        make_world(**options)


@pytest.mark.parametrize("action", [[np.nan, 0], [0, 0, 0], "left"])
def test_a_bad_action_is_refused_and_changes_nothing(action):
    env = gymnasium.make("saferl/Traffic-v0").unwrapped
    seen, _ = env.reset(seed=0)
    with pytest.raises(InputError):
        env.step(action)
    assert (env.world.observe()[0] == seen).all()
