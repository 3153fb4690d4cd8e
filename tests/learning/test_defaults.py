"""Defaults are the studies' settings, what is given is used, and a learning curve is unbiased."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

from saferl import GymWorld, InputError, PPOSettings, Run, make_learner, train
from saferl.core.parameters import check
from saferl.learning.off_policy import PRESETS, preset_with
from saferl.pursuit.envs import make_world
from saferl.runner.notebooks import find_notebook
from saferl.runner.studies import STUDIES
from saferl.waypoints.recordings import load_split, require_unseen_routes

OF_SAFETY = "guard recovery barrier free_escape learning_rate rollout_steps minibatch envs epochs"
OF_DRIVERS = "updates learning_rate discount noise reward_scale evaluate_every shield_penalty"
OWN = {"penalty": "contact_penalty", "lagrangian": "cost_limit multiplier_rate", "ppo": ""}


@pytest.mark.parametrize(
    ("study", "given", "tuned"),
    [
        ("safety", "method robot", OF_SAFETY),
        ("driving", "method", f"{OF_DRIVERS} careless envs width n_steps noise_steps"),
        ("driving-scripts", "", "careless lanes"),
        ("town", "method", f"{OF_DRIVERS} fused timesteps"),
        ("waypoints", "method", "routes lateral lane authority exploration"),
        ("safety-gym", "method", "margin correction_cost learning_rate real_learning_rate"),
        ("shift", "method", "learning_rate authority exploration discount"),
    ],
)
def test_the_defaults_are_the_settings_of_the_study(study, given, tuned):
    declared = find_notebook(STUDIES[study].experiment).declared
    for run in STUDIES[study].runs().values():
        defaults = check(declared, {name: run[name] for name in given.split()})
        names = f"{tuned} {OWN.get(run['method'], 'gamma') if study == 'safety' else ''}".split()
        assert {name: defaults[name] for name in names} == {name: run[name] for name in names}


@pytest.mark.parametrize("notebook", ["train_driver", "train_town"])
def test_the_reference_preset_is_whole_and_zero_is_a_value(notebook):
    declared = find_notebook(notebook).declared
    assert (
        preset_with("reference", check(declared, {"preset": "reference"})) == PRESETS["reference"]
    )
    settings = preset_with("quick", check(declared, {"noise": 0, "discount": 0}))
    assert settings.noise == settings.discount == 0


@pytest.mark.parametrize(
    ("method", "given", "price", "moves"),
    [
        ("penalty", {}, 0.3, False),
        ("penalty", {"contact_penalty": 0}, 0, False),
        ("ppo", {"contact_penalty": 2}, 2, False),
        ("lagrangian", {"contact_penalty": 2}, 2, True),
        ("lagrangian", {"contact_penalty": 2, "multiplier_rate": 0}, 2, False),
    ],
)
def test_make_learner_uses_the_prices_that_it_is_given(method, given, price, moves):
    learner = make_learner(method, make_world(2, max_steps=5), PPOSettings(10, **given))
    assert learner.env.multiplier == price
    learner.iterate()
    assert (learner.env.multiplier != price) == moves


def test_a_multiplier_is_refused_to_another_method():
    with pytest.raises(InputError, match="would turn ppo into PPO-Lagrangian"):
        make_learner("ppo", make_world(2), PPOSettings(multiplier_rate=0.02))


def test_a_test_road_that_nobody_else_drove_is_refused_unless_the_leak_is_asked_for(tmp_path):
    t = np.arange(300) / 10
    for name, y in {"a": 0.0, "b": 0.5, "far": 500.0}.items():
        pd.DataFrame({"t": t, "x": 10 * t, "y": y}).to_csv(tmp_path / f"{name}.csv", index=False)
    require_unseen_routes(load_split(tmp_path, "b.csv", routes="map"), "map")
    require_unseen_routes(load_split(tmp_path, "far.csv", routes="own"), "own")
    with pytest.raises(InputError, match="Nobody else drove 100%"):
        require_unseen_routes(load_split(tmp_path, "far.csv", routes="map"), "map")


class Lottery(gymnasium.Env):
    """A fifth of the episodes are won within 10 steps, and the rest are lost after 40 to 60."""

    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.won = self.np_random.random() < 0.2
        self.left = self.np_random.integers(*((1, 11) if self.won else (40, 61)))
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.left -= 1
        return np.zeros(1, np.float32), 0.0, not self.left, False, {"success": self.won}


def test_a_success_curve_gives_the_true_rate_from_its_first_point_and_after_resuming(tmp_path):
    for timesteps in (45_000, 90_000):  # the world cannot be saved, so all slots start again
        learner = make_learner("ppo", GymWorld(Lottery, 300), PPOSettings(30, 3000, 1), width=4)
        train(learner, Run("lottery", {"out": tmp_path}), timesteps)
    curve = pd.read_csv(tmp_path / "progress.csv").success
    assert curve.isna()[[0, 5]].all() and curve.notna()[[1, 6]].all()
    assert (abs(curve[[1, 6]] - 0.2) < 0.07).all() and abs(curve.mean() - 0.2) < 0.04
