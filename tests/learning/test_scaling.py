"""Observations and actions of any size, and the filter's columns in the learning curve."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.spaces import Box
from gymnasium.wrappers import TransformObservation
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from saferl import (
    GymWorld,
    InputError,
    Run,
    evaluate,
    evaluate_checkpoint,
    load_policy,
    make_learner,
    train,
)
from saferl.learning.methods import METHODS
from saferl.pursuit.envs import make_world


def pendulum(unit=1.0, offset=0.0):
    env = gymnasium.make("Pendulum-v1", max_episode_steps=20)
    space = Box(-np.inf, np.inf, (3,), np.float64)
    return TransformObservation(env, lambda seen: unit * seen.astype(float) + offset, space)


def test_a_stored_policy_acts_alike_whatever_the_observations_unit(tmp_path):
    actions, seen = [], np.random.default_rng(0).normal(size=(50, 3))
    for unit, offset in ((1, 0), (1000, -300)):
        learner = make_learner("ppo", GymWorld(lambda u=unit, o=offset: pendulum(u, o), 4))
        train(learner, Run("mine", {"out": tmp_path / str(unit)}), 800)
        stored = load_policy(tmp_path / str(unit))
        actions.append(stored.predict(unit * seen + offset)[0])
        assert (actions[-1] == learner.policy.predict(unit * seen + offset)[0]).all()
    assert np.allclose(*actions, atol=1e-3) and actions[0].std() > 0.03
    evaluate(stored, GymWorld(pendulum), 2)
    assert stored.actor.normaliser.count == learner.actor.normaliser.count
    with pytest.raises(InputError, match="needs 3 features"):
        stored.predict(np.zeros(4))


def test_a_policy_is_scored_in_its_own_box_and_refused_in_another(tmp_path):
    learner = make_learner("ppo", GymWorld("Pendulum-v1"))
    learner.actor.body[-1].weight.data[:], learner.actor.body[-1].bias.data[:] = 0, 0.75
    (file := tmp_path / "policy.pt").write_bytes(learner.files()["policy.pt"])
    assert load_policy(file).predict(np.zeros(3))[0] == 1.5
    result = evaluate_checkpoint(file, env="Pendulum-v1", episodes=1, out=tmp_path / "a")
    assert len(result.episodes) == 1

    def weaker():
        return gymnasium.wrappers.RescaleAction(pendulum(), np.float32(-1), np.float32(1))

    with pytest.raises(InputError, match="needs actions in"):
        evaluate_checkpoint(file, env=weaker, episodes=1, out=tmp_path / "b")


@pytest.mark.parametrize("method", ["ppo", "filter", "barriernet"])
def test_the_curve_and_tensorboard_show_what_a_filter_does(method, tmp_path):
    options = {"filter": METHODS[method].filter, "rows": METHODS[method].rows}
    learner = make_learner(
        method, make_world(50, width=6, height=6, discs=6, max_steps=40, **options)
    )
    train(learner, Run("mine", {"out": tmp_path}), 4000)
    last = pd.read_csv(tmp_path / "progress.csv").iloc[-1]
    shown = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"]
    columns = {"intervention_rate", "infeasible", "qp_microseconds"}
    if method == "ppo":
        assert not columns & {*last.index, *shown}
    else:
        assert columns <= set(shown) and last.infeasible == 0 and last.qp_microseconds > 0
        assert 0.02 < last.get("layer_rate", last.intervention_rate) < 0.9
