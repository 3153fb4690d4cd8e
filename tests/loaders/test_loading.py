import base64
import contextlib
import io
import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from saferl.core.errors import InputError
from saferl.envs.gym_world import GymWorld
from saferl.loaders.loading import open_policy
from saferl.loaders.saved import read_normaliser
from saferl.scoring.evaluation import evaluate_checkpoint

IMAGE, BOX = spaces.Box(0, 255, (36, 36, 3), np.uint8), spaces.Box(-1, 3, (2,))
BOTH = spaces.Dict(z=spaces.Box(-9, 9, (3,)), a=spaces.Box(0, 50, (2,)), k=spaces.Discrete(3))
SHAPE = {"net_arch": {"pi": [8, 12], "vf": [4]}, "activation_fn": nn.LeakyReLU}


class Noise(gymnasium.Env):
    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), float(np.sum(action)), False, False, {}


def maker(env):
    return lambda: gymnasium.make(env) if isinstance(env, str) else Noise(*env)


def trained(algorithm, env, policy="MlpPolicy", callback=None, **options):
    if algorithm in (PPO, A2C):
        options |= {"n_steps": 8} | ({"batch_size": 8, "n_epochs": 1} if algorithm is PPO else {})
    else:
        options |= {"learning_starts": 8, "buffer_size": 50, "batch_size": 4}
    env = env if isinstance(env, VecNormalize) else maker(env)()
    return algorithm(policy, env, seed=0, **options).learn(16, callback)


def observations(env, n=64):
    world = GymWorld(maker(env), n)
    world.reset(np.arange(n), np.arange(n))
    return world, world.observe()


def rewrite(source, target, change):
    """Copy a zip, with `change(data, weights)` applied."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        data, weights = json.loads(old.read("data")), torch.load(old.open("policy.pth"))
        change(data, weights)
        torch.save(weights, file := io.BytesIO())
        new.writestr("data", json.dumps(data))
        new.writestr("policy.pth", file.getvalue())
    return target


CASES = {
    "PPO": (PPO, "Pendulum-v1", {"policy_kwargs": SHAPE}),
    "PPO discrete": (PPO, "Acrobot-v1", {}),
    "PPO gSDE": (PPO, "Pendulum-v1", {"use_sde": True, "policy_kwargs": {"squash_output": True}}),
    "PPO grid": (PPO, "FrozenLake-v1", {}),
    "PPO images": (PPO, (IMAGE, spaces.MultiDiscrete([2, 3])), {"policy": "CnnPolicy"}),
    "A2C": (A2C, "CartPole-v1", {}),
    "A2C dict": (A2C, (BOTH, spaces.MultiBinary(3)), {"policy": "MultiInputPolicy"}),
    "DQN": (DQN, "Acrobot-v1", {"policy_kwargs": {"activation_fn": nn.Tanh}}),
    "DDPG": (DDPG, "Pendulum-v1", {"policy_kwargs": {"net_arch": [20, 10]}}),
    "TD3": (TD3, (BOX, BOX), {"policy_kwargs": {"net_arch": {"pi": [9], "qf": [7, 7]}}}),
    "SAC": (SAC, (BOX, BOX), {"policy_kwargs": {"net_arch": [16]}}),
    "SAC gSDE": (SAC, "Pendulum-v1", {"use_sde": True, "policy_kwargs": {"net_arch": [16]}}),
}


@pytest.mark.parametrize("case", CASES)
def test_actions_equal_those_of_stable_baselines(case):
    algorithm, env, options = CASES[case]
    (model := trained(algorithm, env, **options)).save("model")
    before, saved = torch.get_rng_state(), open_policy("model")
    assert torch.equal(before, torch.get_rng_state())
    assert saved.format == f"Stable-Baselines3 {case.split()[0]}" and saved.step == 16

    world, seen = observations(env)
    saved.fit(world)
    assert np.array_equal(saved.predict(seen)[0], model.predict(seen, deterministic=True)[0])
    sampled, _ = saved.predict(seen, deterministic=False)
    assert all(
        world.action_space.contains(np.asarray(a, world.action_space.dtype)) for a in sampled
    )


@pytest.mark.parametrize("case", ["PPO", "PPO discrete", "PPO gSDE", "DQN", "SAC", "SAC gSDE"])
def test_sampled_actions_have_the_distribution_of_stable_baselines(case):
    algorithm, env, options = CASES[case]
    model, n = trained(algorithm, env, **options), 2000
    model.exploration_rate = 0.4
    if case == "PPO discrete":
        model.policy.action_net.bias.data[:] = torch.tensor([1.0, -1.0, 0.0])
    model.save("model")
    saved, seen = open_policy("model"), observations(env, 1)[1].repeat(n, axis=0)
    saved.reset(np.arange(n), np.arange(n))
    if "gSDE" in case:
        model.policy.reset_noise(n)
    # DQN tosses one coin for a whole batch.
    theirs = [model.predict(o)[0] for o in seen] if case == "DQN" else model.predict(seen)[0]
    ours = saved.predict(seen, deterministic=False)[0]
    first = [np.reshape(actions, (n, -1))[:, 0] for actions in (ours, theirs)]
    assert len(np.unique(first[0])) > 2 and stats.ks_2samp(*first, method="asymp").pvalue > 0.01


@pytest.mark.parametrize(
    ("algorithm", "env", "options"),
    [(PPO, "Pendulum-v1", {}), (A2C, (BOTH, BOX), {"policy": "MultiInputPolicy"})],
)
def test_each_checkpoint_finds_its_own_normaliser(algorithm, env, options):
    keys = {"norm_obs_keys": ["a"]} if options else {}
    venv = VecNormalize(make_vec_env(maker(env)), clip_obs=1.5, **keys)
    keep = CheckpointCallback(8, "logs", save_vecnormalize=True)
    trained(algorithm, venv, callback=keep, **options)
    seen = observations(env)[1]
    for step in (8, 16):
        model, file = algorithm.load(f"logs/rl_model_{step}_steps"), f"rl_model_{step}_steps.zip"
        theirs = VecNormalize.load(f"logs/rl_model_vecnormalize_{step}_steps.pkl", venv.venv)
        expected, _ = model.predict(theirs.normalize_obs(seen), deterministic=True)
        assert np.array_equal(open_policy(f"logs/{file}").predict(seen)[0], expected)

    Path("logs/rl_model_vecnormalize_16_steps.pkl").unlink()
    with pytest.raises(InputError, match="normaliser is missing.*`normaliser`"):
        open_policy(f"logs/{file}")
    assert open_policy(f"logs/{file}", normaliser="none").normaliser is None
    with pytest.raises(InputError, match="holds 2 policies"):
        open_policy("logs")


def test_a_strangers_normaliser_is_not_used():
    VecNormalize(make_vec_env("CartPole-v1")).save("vec_normalize.pkl")
    trained(PPO, "Pendulum-v1").save("model")
    assert open_policy("model").normaliser is None and "not used" in open_policy("model").notes[0]
    with pytest.raises(InputError, match="normaliser of model.zip does not fit"):
        open_policy("model", "vec_normalize.pkl").fit(GymWorld("Pendulum-v1"))
    Path("cut.pkl").write_bytes(Path("vec_normalize.pkl").read_bytes()[:-200])
    with pytest.raises(InputError, match="cut off"):
        open_policy("model", "cut.pkl")


def test_layers_that_an_old_release_shared():
    model = trained(PPO, "Pendulum-v1", policy_kwargs={"net_arch": [8, 12]})
    model.save("new")

    def age(data, weights):
        data["policy_kwargs"] = {"net_arch": [8, {"pi": [12], "vf": [12]}], "sde_net_arch": None}
        for kind in ("weight", "bias"):
            for old, new in (("shared_net.0", "policy_net.0"), ("policy_net.0", "policy_net.2")):
                weights[f"mlp_extractor.{old}.{kind}"] = weights.pop(f"mlp_extractor.{new}.{kind}")

    saved, seen = open_policy(rewrite("new.zip", "old.zip", age)), observations("Pendulum-v1")[1]
    assert np.array_equal(saved.predict(seen)[0], model.predict(seen, deterministic=True)[0])


PUBLISHED = {  # the RL Zoo's benchmark: mean and standard deviation over episodes
    "ppo/CartPole-v1_1": (500, 0),
    "dqn/CartPole-v1_1": (500, 0),
    "ppo/Pendulum-v1_1": (-172.2, 104.2),
    "ddpg/Pendulum-v1_1": (-152.1, 94.3),
    "ppo/MountainCarContinuous-v0_1": (88.3, 2.6),
}


@pytest.mark.parametrize("agent", PUBLISHED)
def test_zoo_agents_score_their_published_returns(zoo, agent):
    (mean, spread), n = PUBLISHED[agent], 100 if PUBLISHED[agent][1] else 10
    summary = evaluate_checkpoint(zoo / agent, episodes=n, envs=n, quiet=True).summary
    assert abs(summary["episode_return"] - mean) <= 3 * spread / n**0.5


def test_a_zoo_agent_without_its_normaliser(zoo):
    shutil.copytree(
        zoo / "ppo/MountainCarContinuous-v0_1",
        "copy",
        ignore=lambda _, names: [n for n in names if n.endswith(".pkl")],
    )
    with pytest.raises(InputError, match="config.yml shows, and its normaliser is missing"):
        open_policy("copy")
    shutil.copy(zoo / "ppo/MountainCarContinuous-v0_1/MountainCarContinuous-v0.zip", "alone.zip")
    with pytest.raises(InputError, match="normaliser is missing"):
        open_policy("alone.zip")


class Trap:
    def __reduce__(self):
        return os.mkdir, (str(Path("sprung").absolute()),)


@pytest.mark.parametrize(
    "where",
    [
        "policy_class",
        "policy_kwargs",
        "action_space",
        "weights",
        ".pkl",
        ".yml",
        ".pt",
        ".cleanrl_model",
    ],
)
def test_no_code_runs_from_a_file(models, where):
    def plant(data, weights):
        if where == "weights":
            weights["log_std"] = Trap()
        elif where[0] != ".":
            data[where] = {":serialized:": base64.b64encode(pickle.dumps(Trap())).decode()}

    path = rewrite(models("Pendulum-v1"), "model.zip", plant)
    if where == ".pkl":
        Path("vecnormalize.pkl").write_bytes(pickle.dumps(Trap()))
    elif where == ".yml":
        Path("args.yml").write_text("!!python/object/apply:os.mkdir [sprung]")
    elif where[0] == ".":
        torch.save({"fc1.weight": Trap()}, path := f"model{where}")
    with pytest.raises(InputError):
        open_policy(path)
    assert not Path("sprung").exists()


def test_a_file_cannot_name_a_module_to_import(models):
    shutil.copy(models("Pendulum-v1"), "model.zip")
    Path("args.yml").write_text("env: 'antigravity:Pendulum-v1'")
    assert open_policy("model.zip").env == ""


NORMALISER = pickle.dumps(VecNormalize(make_vec_env("Pendulum-v1", seed=0)))


@settings(max_examples=60)
@given(st.integers(0, len(NORMALISER) - 1), st.integers(0, 255))
def test_a_damaged_normaliser_is_refused_or_is_numbers(tmp_path_factory, place, byte):
    path = tmp_path_factory.getbasetemp() / "damaged.pkl"
    path.write_bytes(NORMALISER[:place])
    with pytest.raises(InputError, match="cut off"):
        read_normaliser(path)
    path.write_bytes(NORMALISER[:place] + bytes([byte]) + NORMALISER[place + 1 :])
    with contextlib.suppress(InputError):
        assert all(np.isfinite(s.mean).all() for s in read_normaliser(path).statistics.values())


def test_bad_zips_are_named(models):
    class Mine(FlattenExtractor):
        pass

    good = models("Pendulum-v1")
    trained(PPO, "Pendulum-v1", policy_kwargs={"features_extractor_class": Mine}).save("custom")
    Path("cut.zip").write_bytes(good.read_bytes()[:-3000])
    Path("lfs.zip").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("empty.zip").touch()
    Path("notes.txt").write_text("hello")
    rewrite(good, "nan.zip", lambda _, weights: weights.update(log_std=torch.tensor([np.nan])))
    rewrite(good, "huge.zip", lambda data, _: data.update(policy_kwargs={"net_arch": [10**5] * 2}))
    causes = {"cut.zip": "cut off", "lfs.zip": "git lfs pull", "empty.zip": "empty"}
    causes |= {"custom.zip": "custom extractor.*register_format", "nan.zip": "NaN"}
    causes |= {"huge.zip": "not those of the weights", "notes.txt": "no format", "no": "not exist"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            open_policy(name)


def test_an_empty_config_is_not_taken_for_one_with_no_wrappers(models):
    shutil.copy(models("Pendulum-v1"), "model.zip")
    Path("model").mkdir()
    Path("model/config.yml").touch()
    with pytest.raises(InputError, match="config.yml is cut off"):
        open_policy("model.zip")


def test_zips_as_people_keep_them(models):
    good, seen = models("Pendulum-v1"), observations("Pendulum-v1")[1]
    with (
        zipfile.ZipFile(good) as old,
        zipfile.ZipFile("again.ZIP", "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(f"model/{name}", old.read(name))
            new.writestr(f"__MACOSX/model/._{name}", b"shadow")
    shutil.copy(good, "lr_0.001")
    for name in ("again.ZIP", "lr_0.001", '"lr_0.001" '):
        assert (open_policy(name).predict(seen)[0] == open_policy(good).predict(seen)[0]).all()


def mlp(sizes, activation):
    layers = [part for pair in zip(sizes, sizes[1:]) for part in (nn.Linear(*pair), activation())]
    return nn.Sequential(*layers[:-1])


def cleanrl(script):
    """A file laid out as CleanRL's `script` saves it, its environment, and its own forward pass."""
    torch.manual_seed(0)
    agent, critic = nn.Module(), mlp([4, 8, 1], nn.ReLU).state_dict()
    if script == "dqn":
        agent.network = mlp([4, 120, 84, 2], nn.ReLU)
        env, content, act = "CartPole-v1", agent.state_dict(), lambda x: agent.network(x).argmax(1)
    elif script == "ppo":
        agent.critic, agent.actor_mean = (mlp([3, 64, 64, 1], nn.Tanh) for _ in range(2))
        agent.actor_logstd = nn.Parameter(torch.full((1, 1), -1.5))
        env, content, act = "Pendulum-v1", agent.state_dict(), agent.actor_mean
    else:
        body = mlp([3, 256, 256, 1], nn.ReLU)
        agent.fc1, agent.fc2, agent.fc_mu = body[::2]
        shape = (1, 1) if script == "ddpg" else (1,)
        agent.register_buffer("action_scale", torch.full(shape, 2.0))
        agent.register_buffer("action_bias", torch.zeros(shape))
        content = (agent.state_dict(), *[critic] * (1 if script == "ddpg" else 2))
        env, act = "Pendulum-v1", lambda x: 2 * body(x).tanh()
    (folder := Path(f"{env}__{script}__1__1700000000")).mkdir()
    torch.save(content, folder / f"{script}.cleanrl_model")
    return folder, env, act


@pytest.mark.parametrize("script", ["ppo", "td3", "ddpg", "dqn"])
def test_cleanrl_actions(script):
    folder, env, act = cleanrl(script)
    saved, (world, _) = open_policy(folder, normaliser="none"), observations(env, 1)
    assert (saved.env, saved.format) == (env, f"CleanRL {script.upper()}")
    saved.fit(world)
    seen = 5 * torch.randn(200, *world.observation_space.shape)
    assert np.allclose(saved.predict(seen.numpy())[0], act(seen).detach(), atol=1e-5)
    with pytest.raises(InputError, match="does not fit .*: it needs . observations"):
        saved.fit(GymWorld("MountainCarContinuous-v0"))


def test_cleanrl_ppo_samples_with_its_own_spread():
    folder, env, act = cleanrl("ppo")
    saved, seen = open_policy(folder, "none"), np.full((2000, 3), 0.5, np.float32)
    saved.fit(GymWorld(env))
    sampled, mean = saved.predict(seen, deterministic=False)[0], act(torch.tensor(seen[0])).item()
    assert np.allclose([sampled.mean(), sampled.std()], [mean, np.exp(-1.5)], atol=0.03)


@pytest.mark.parametrize("normalised", [True, False])
def test_an_off_policy_zip_shows_a_normaliser_of_unbounded_doubles(normalised):
    def make():
        space = spaces.Box(-np.inf, np.inf, (3,), np.float64)
        return gymnasium.wrappers.TransformObservation(
            gymnasium.make("Pendulum-v1"), np.float64, space
        )

    venv = make_vec_env(make)
    SAC("MlpPolicy", VecNormalize(venv) if normalised else venv, buffer_size=9).learn(5).save("sac")
    with pytest.raises(InputError, match="is missing") if normalised else contextlib.nullcontext():
        assert open_policy("sac").normaliser is None
