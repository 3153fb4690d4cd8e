from pathlib import Path

import gymnasium
import pytest
from stable_baselines3 import PPO

ZOO = Path(__file__).resolve().parents[3] / "shared/data/checkpoints"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Away from the checkout's presets and trials."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def zoo():
    if not ZOO.is_dir():
        pytest.skip("the RL Zoo's trained agents are not in ../shared/data/checkpoints")
    return ZOO


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Gives the zip of an untrained PPO for an environment."""
    folder = tmp_path_factory.mktemp("models")

    def model(env):
        if not (path := folder / f"ppo-{env}.zip").exists():
            model = PPO("MlpPolicy", gymnasium.make(env), seed=0)
            model.policy.action_net.weight.data *= 100  # so that actions depend on what it sees
            model.save(path)
        return path

    return model
