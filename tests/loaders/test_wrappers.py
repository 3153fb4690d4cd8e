"""Agents as the RL Zoo, sb3-contrib and CleanRL save them, against those libraries' own loops."""

import base64
import copy
import json
import pickle
import sys
from collections import OrderedDict
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
import sb3_contrib as contrib
import torch
import yaml
from gymnasium import spaces
from sb3_contrib.common.wrappers import TimeFeatureWrapper
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from saferl.app.cli import main
from saferl.core.errors import InputError
from saferl.core.seeds import EpisodeSeeds
from saferl.loaders.loading import open_policy
from saferl.loaders.wrappers import Wrapper
from saferl.scoring.evaluation import evaluate_checkpoint

from .test_loading import BOX, cleanrl, observations, rewrite, trained

EPISODES = 3


def lively(algorithm, env, policy="MlpPolicy", **options):
    """An untrained model whose actions depend on what it sees."""
    model = algorithm(policy, env, seed=0, **copy.deepcopy(options))
    generator = np.random.default_rng(0)
    for name, weight in model.policy.named_parameters():
        if name.endswith("weight") and weight.ndim == 2:
            weight.data += weight.new_tensor(generator.normal(0, 0.2, weight.shape))
    return model


def own_returns(model, venv, masked=False):
    returns = []
    for seed in EpisodeSeeds(0, "test")[np.arange(EPISODES)]:
        venv.seed(int(seed))
        seen, state, done, total = venv.reset(), None, [False], 0.0
        while not done[0]:
            masks = {"action_masks": np.stack(venv.env_method("action_masks"))} if masked else {}
            actions, state = model.predict(seen, state, deterministic=True, **masks)
            seen, reward, done, _ = venv.step(actions)
            total += reward[0]
        returns.append(total)
    return pytest.approx(returns, rel=1e-3)


def scored(path, env=None, **options):
    return evaluate_checkpoint(path, env, episodes=EPISODES, envs=2, **options)


def returns(path, env=None, **options):
    return scored(path, env, **options).episodes.episode_return.tolist()


def zoo_folder(model, env, keywords=None, **config):
    (inner := Path(f"{env}_1/{env}")).mkdir(parents=True)
    model.save(f"{inner}.zip")
    for name, content in (("args", {"env": env, "env_kwargs": keywords}), ("config", config)):
        (inner / f"{name}.yml").write_text(yaml.dump(OrderedDict(content)))
    return inner.parent


SHORT = {"max_episode_steps": 30}


def pendulum():
    return gymnasium.make("Pendulum-v1", **SHORT)


SMALL = {"buffer_size": 10, "policy_kwargs": {"net_arch": [16]}}
CONTRIB = {
    "TQC": (contrib.TQC, "Pendulum-v1", SMALL),
    "CrossQ": (contrib.CrossQ, "Pendulum-v1", SMALL),
    "QR-DQN": (contrib.QRDQN, "CartPole-v1", SMALL),
    "TRPO": (contrib.TRPO, "Pendulum-v1", {}),
    "ARS": (contrib.ARS, "Pendulum-v1", {}),
    "ARS linear": (contrib.ARS, "CartPole-v1", {"policy": "LinearPolicy"}),
    "RecurrentPPO": (contrib.RecurrentPPO, "Pendulum-v1", {"policy": "MlpLstmPolicy"}),
    "RecurrentPPO discrete": (contrib.RecurrentPPO, "CartPole-v1", {"policy": "MlpLstmPolicy"}),
}


@pytest.mark.parametrize("case", CONTRIB)
def test_contrib_agents_score_as_in_their_own_library(case):
    algorithm, name, options = CONTRIB[case]
    venv = DummyVecEnv([lambda: gymnasium.make(name, **SHORT)])
    folder = zoo_folder(model := lively(algorithm, venv, **options), name, SHORT)
    assert open_policy(folder).format.endswith(f" {case.split()[0]}")
    assert returns(folder) == own_returns(model, venv)
    sampled = {"episodes": 2, "deterministic": False, "max_steps": 8}
    one, two = (evaluate_checkpoint(folder, envs=n, **sampled).episodes for n in (1, 2))
    assert np.allclose(one.episode_return, two.episode_return, rtol=1e-3)


class Doors(gymnasium.Env):
    observation_space, action_space = spaces.Box(0, 1, (2,)), spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.n = 0
        return self.np_random.random(2, np.float32), {}

    def action_masks(self):
        return np.arange(4) % 2 == self.n % 2

    def step(self, action):
        cost, self.n = float(not self.action_masks()[action]), self.n + 1
        seen = self.np_random.random(2, np.float32)
        return seen, float(action), self.n == 9, False, {"cost": cost}


def test_a_maskable_agent_keeps_to_its_masks():
    (model := lively(contrib.MaskablePPO, venv := DummyVecEnv([Doors]))).save("model")
    assert returns("model", Doors) == own_returns(model, venv, masked=True)
    assert scored("model", Doors, deterministic=False).summary["test_cost"] == 0


def test_a_missing_extra_is_named(monkeypatch):
    contrib.TQC("MlpPolicy", pendulum(), buffer_size=10).save("model")
    monkeypatch.setitem(sys.modules, "sb3_contrib.tqc.policies", None)
    with pytest.raises(InputError, match=r"pip install .*\[contrib]"):
        open_policy("model")


def test_old_keywords_and_numpy_integers():
    (model := trained(PPO, "Pendulum-v1", policy_kwargs={"net_arch": [8, 12]})).save("new")
    keywords = {"device": "cuda", "net_arch": [np.int64(8), np.int32(12)]}
    entry = {":serialized:": base64.b64encode(pickle.dumps(keywords)).decode()}
    old = rewrite("new.zip", "old.zip", lambda data, _: data.update(policy_kwargs=entry))
    seen = observations("Pendulum-v1")[1]
    assert np.array_equal(open_policy(old).predict(seen)[0], model.predict(seen, None, None, 1)[0])


@pytest.mark.parametrize(
    "space", [spaces.Discrete(3, dtype=np.int32), spaces.MultiDiscrete([2, 3], np.int32)]
)
def test_a_space_keeps_its_dtype(space):
    trained(PPO, (BOX, space)).save("model")
    saved, (world, seen) = open_policy("model"), observations((BOX, space))
    saved.fit(world)
    assert all(saved.predict(seen, deterministic=d)[0].dtype == np.int32 for d in (True, False))


@pytest.mark.parametrize(("timed", "frames", "normalise"), [(1, 1, 0), (0, 2, 0), (1, 3, 1)])
def test_wrappers_then_the_normaliser_then_the_stack(timed, frames, normalise):
    venv = DummyVecEnv([lambda: TimeFeatureWrapper(pendulum()) if timed else pendulum()])
    config = {"env_wrapper": "sb3_contrib.common.wrappers.TimeFeatureWrapper"} if timed else {}
    if normalise:
        venv = statistics = VecNormalize(venv, training=False, norm_reward=False)
        statistics.obs_rms.mean += 0.5
        statistics.obs_rms.var *= 3
    if frames > 1:
        venv, config["frame_stack"] = VecFrameStack(venv, frames), frames
    model = lively(PPO, venv)
    folder = zoo_folder(model, "Pendulum-v1", SHORT, normalize=bool(normalise), **config)
    if normalise:
        statistics.save(folder / "Pendulum-v1/vecnormalize.pkl")
    assert returns(folder) == own_returns(model, venv)


class Twice(gymnasium.Wrapper):
    def step(self, action):
        first, (seen, second, *rest) = self.env.step(action)[1], self.env.step(action)
        return seen, first + second, *rest


def test_a_wrapper_is_applied_once_whoever_supplies_it():
    model = lively(PPO, venv := DummyVecEnv([lambda: Twice(pendulum())]))
    skip = [{"rl_zoo3.wrappers.FrameSkip": {"skip": 2}}]
    folder = zoo_folder(model, "Pendulum-v1", SHORT, env_wrapper=skip)
    expected = own_returns(model, venv)

    def twice():
        return Twice(pendulum())

    def idle():
        return gymnasium.wrappers.TransformReward(pendulum(), float)

    def monitored():
        return gymnasium.wrappers.RecordEpisodeStatistics(pendulum())

    for env in (None, pendulum, monitored):
        assert returns(folder, env) == expected
    for env, wrap in ((twice, "none"), (idle, "all")):
        with pytest.raises(InputError, match='FrameSkip.*wrap="none".*wrap="all"'):
            scored(folder, env)
        assert returns(folder, env, wrap=wrap) == expected


def test_a_wrapper_that_is_not_on_the_list_is_neither_run_nor_passed_over(capsys, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("mine.py").write_text("open('sprung', 'w')")
    folder = zoo_folder(lively(PPO, pendulum()), "Pendulum-v1", env_wrapper="mine.Slow")
    for env in (None, "Pendulum-v1", pendulum):
        with pytest.raises(InputError, match=r"mine.Slow\(\), which is not on the allow-list"):
            scored(folder, env)
    scored(folder, pendulum, wrap="none")
    assert "no wrapper added" in capsys.readouterr().out and not Path("sprung").exists()


class Counter(gymnasium.Env):
    """Shows the step's number and pays the action. The cost is the third of six values."""

    observation_space, action_space = spaces.Box(0, 9, (1,)), spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        self.n = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.n += 1
        seen, info = np.full(1, self.n, np.float32), {"is_success": self.n > 1}
        return seen, float(action[0]), float(self.n % 2), self.n == 6, False, info


@pytest.mark.parametrize(
    ("name", "keywords", "row"),
    [
        ("FrameSkip", {"skip": 2}, [6, 3, 3]),
        ("DelayedRewardWrapper", {"delay": 4}, [6, 6, 3]),
        ("ActionSmoothingWrapper", {"smoothing_coef": 0.5}, [5 + 0.5**6, 6, 3]),
        ("ActionNoiseWrapper", {"noise_std": 0.0}, [6, 6, 3]),
        ("TruncatedOnSuccessWrapper", {"n_successes": 2, "reward_offset": 1}, [6, 3, 2]),
    ],
)
def test_wrappers_of_steps_lose_no_cost(name, keywords, row):
    model = PPO("MlpPolicy", Counter())
    model.policy.action_net.bias.data += 9  # the action is 1
    folder = zoo_folder(model, "Counter-v0", env_wrapper={f"rl_zoo3.wrappers.{name}": keywords})
    rows = scored(folder, Counter).episodes
    assert np.allclose(rows[["episode_return", "length", "cost"]], row)


def test_a_history_is_observations_and_then_actions():
    env = Wrapper("utils.wrappers.HistoryWrapper", {"horizon": 2}).around(Counter())
    env.reset()
    env.step(np.array([0.5]))
    assert env.step(np.array([-1.0]))[0].tolist() == [1, 2, 0.5, -1]


def test_a_task_without_velocities():
    def blind():
        hide = np.float32([1, 1, 0])
        return gymnasium.wrappers.TransformObservation(pendulum(), lambda seen: seen * hide, None)

    model = lively(PPO, venv := DummyVecEnv([blind]))
    assert returns(zoo_folder(model, "PendulumNoVel-v1", SHORT)) == own_returns(model, venv)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("ids", ["Pendulum-v0 Pendulum-v1", "HalfCheetah-v3 HalfCheetah-v5"])
def test_the_advice_for_a_retired_version_works(ids, capsys):
    old, new = ids.split()
    folder = zoo_folder(PPO("MlpPolicy", gymnasium.make(new)), old, {"max_episode_steps": 7})
    words = ["evaluate", str(folder), "--episodes", "1", "--out", "out"]
    assert main(words) == 1 and f"--env {new}" in capsys.readouterr().err
    assert main([*words, "--env", new]) == 0 and f"trained in {old}" in capsys.readouterr().out
    assert pd.read_csv("out/episodes.csv").length.tolist() == [7]


def test_cleanrl_ppo_without_its_statistics_is_refused(capsys):
    folder, *_ = cleanrl("ppo")
    assert main(["evaluate", str(folder), "--out", "out"]) == 1 and not Path("out").exists()
    assert "obs_rms.npz" in (said := capsys.readouterr().err) and "--normaliser none" in said


@pytest.mark.parametrize("suffix", ["npz", "json"])
def test_cleanrl_ppo_takes_plain_statistics_and_flattens(suffix):
    folder, _, act = cleanrl("ppo")
    statistics = {"mean": [0.5, -1, 2], "var": [4, 0.25, 9]}
    if suffix == "npz":
        np.savez(folder / "obs_rms.npz", **statistics)
    else:
        (folder / "obs_rms.json").write_text(json.dumps(statistics))

    def in_parts():
        space = spaces.Dict(angle=spaces.Box(-1, 1, (2, 1)), speed=spaces.Box(-8, 8, (1,)))
        return gymnasium.wrappers.TransformObservation(
            pendulum(), lambda seen: {"angle": seen[:2, None], "speed": seen[2:]}, space
        )

    class ByHand:
        def predict(self, seen, state, deterministic):
            scaled = (seen - statistics["mean"]) / np.sqrt(statistics["var"])
            return act(torch.tensor(scaled).float()).detach().numpy(), None

    result = scored(folder, in_parts)
    assert result.episodes.episode_return.tolist() == own_returns(ByHand(), DummyVecEnv([pendulum]))
    (folder / f"obs_rms.{suffix}").write_text('{"mean": [0, 0, 0]}')
    with pytest.raises(InputError, match="arrays called mean and var"):
        open_policy(folder)
