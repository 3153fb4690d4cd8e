import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from stable_baselines3 import PPO
from stable_baselines3.common import env_checker, evaluation
from stable_baselines3.common.vec_env import VecCheckNan, VecMonitor, VecNormalize

from saferl.core.errors import InputError
from saferl.evaluation.evaluator import evaluate
from saferl.pursuit.envs import make_env, make_parallel_env, make_sb3_env, make_world
from saferl.pursuit.players import PurePursuit
from saferl.pursuit.rules import Player
from saferl.safety.robots import Unicycle

ID = "saferl/Pursuit-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("role", ["pursuer", "evader"])
def test_the_gymnasium_and_sb3_checkers(role):
    check_env(gymnasium.make(ID, role=role).unwrapped)
    env_checker.check_env(make_env(role=role))


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_the_gymnasium_checker_with_rows():
    check_env(gymnasium.make(ID, rows=True).unwrapped)


@pytest.mark.filterwarnings("error")
def test_the_pettingzoo_checkers():
    parallel_api_test(make_parallel_env(), num_cycles=1000)
    parallel_seed_test(make_parallel_env)


def test_the_native_vector_env_equals_gymnasiums_own_across_restarts():
    ours, theirs = (
        gymnasium.make_vec(ID, 1, mode, max_steps=7) for mode in ("vector_entry_point", "sync")
    )
    assert (ours.reset(seed=1)[0] == theirs.reset(seed=1)[0]).all()
    for action in np.random.default_rng(0).uniform(-1, 1, (30, 1, 2)):
        *mine, my_info = ours.step(action)
        *expected, info = theirs.step(action)
        assert all((a == b).all() for a, b in zip(mine, expected))
        assert all((my_info[key] == info[key]).all() for key in info)
        assert mine[0] in ours.observation_space


def test_stock_sb3_trains_and_evaluates_on_the_vec_env():
    envs = VecNormalize(
        VecCheckNan(VecMonitor(make_sb3_env(8, max_steps=20)), raise_exception=True)
    )
    model = PPO("MlpPolicy", envs, n_steps=32, seed=0, device="cpu").learn(256)
    assert [episode["l"] for episode in model.ep_info_buffer] == [20] * 8
    assert evaluation.evaluate_policy(model, envs, 8, return_episode_rewards=True)[1] == [20] * 8
    assert envs.render("rgb_array").shape == (1200, 1200, 3)
    assert len(evaluate(model, make_world(3, max_steps=20), 5)) == 5


@pytest.mark.parametrize("opponent", ["random", "flee", "corner"])
def test_rows_do_not_depend_on_the_batch_size(opponent):
    tables = [
        evaluate(PurePursuit(), make_world(n, opponent=opponent, max_steps=250), 7)
        for n in (1, 3, 64)
    ]
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])


@pytest.mark.parametrize(
    "option",
    [
        {"width": 9},
        {"height": 9},
        {"discs": 7},
        {"disc_radius": (0.2, 0.4)},
        {"start_distance": (1, 2)},
        {"capture_radius": 0.8},
        {"max_steps": 50},
        {"hold": 2},
        {"progress_reward": 0},
        {"capture_reward": 1},
        {"filter": "guard"},
        {"filter": False},
        {"gamma": 0.5},
        {"free_escape": True},
        {"margin": 0.1},
        {"pose_noise": 0.01},
        {"delay": 1},
        {"overspeed": 1.1},
        {"robot": Unicycle(omega_max=1)},
        {"evader": Player(filter="off")},
    ],
    ids=lambda option: next(iter(option)),
)
def test_every_option_changes_the_game(option):
    base = {"width": 8, "height": 8, "discs": 12}  # crowded enough for a stall
    before, after = (
        evaluate(PurePursuit(), make_world(20, **o), 20) for o in (base, base | option)
    )
    assert not before.episode_return.equals(after.episode_return)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="Did you mean 'discs'"):
        make_env(disks=3)
    env = make_env()
    env.reset(seed=0)
    for action, message in (([np.nan, 0], "NaN"), ([0, 0, 0], "shape")):
        with pytest.raises(InputError, match=message):
            env.step(action)
