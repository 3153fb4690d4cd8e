"""A policy is scored on its own side, and in its own world."""

import json
import shutil

import pytest

from saferl.core.errors import InputError
from saferl.learning.agents import pack_policy
from saferl.learning.players import new_player
from saferl.pursuit.envs import make_world
from saferl.runs.folders import Run
from saferl.scoring.evaluation import evaluate_checkpoint


@pytest.fixture
def pursuer():
    parameters = {"method": "ppo", "arena": 20, "discs": 2, "evader": "flee", "evader_speed": 1}
    made = Run("train_pursuer", parameters | {"gamma": 0.2, "margin": 0.0, "out": "run"})
    (made.folder / "policy.pt").write_bytes(pack_policy(new_player(make_world().observation_space)))
    made.finish({})
    return made.folder


SHORT = {"episodes": 1, "max_steps": 2}


@pytest.mark.parametrize("env", [None, "saferl/Pursuit-v0"])
def test_a_pursuer_is_not_scored_as_an_evader(pursuer, env):
    with pytest.raises(InputError, match="trained as the pursuer, and cannot be scored as the ev"):
        evaluate_checkpoint(pursuer, env, overrides="role=evader", **SHORT)
    assert len(evaluate_checkpoint(pursuer, env, overrides="role=pursuer", **SHORT).episodes) == 1


def test_an_evader_is_not_scored_as_a_pursuer(pursuer):
    parameters = {"game": "arena", "evader_speed": 1.2, "discs": 3, "filters": True, "out": "both"}
    file = shutil.copy(
        pursuer / "policy.pt", Run("train_selfplay", parameters).folder / "evader.pt"
    )
    with pytest.raises(InputError, match="trained as the evader.*role=evader"):
        evaluate_checkpoint(file, "saferl/Pursuit-v0", **SHORT)
    assert evaluate_checkpoint(file, "saferl/Pursuit-v0", overrides="role=evader", **SHORT).summary


def test_an_edited_config_and_options_that_cannot_apply_are_refused(pursuer):
    with pytest.raises(InputError, match="Unknown option 'opponent'.*evader"):
        evaluate_checkpoint(pursuer, overrides="opponent=flee", **SHORT)
    with pytest.raises(InputError, match="Leave `cost_key` out"):
        evaluate_checkpoint(pursuer, cost_key="hit", **SHORT)
    config = json.loads((pursuer / "config.json").read_text())
    config["parameters"]["discs"] = 0
    (pursuer / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="config.json was edited"):
        evaluate_checkpoint(pursuer, **SHORT)
