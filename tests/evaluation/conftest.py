import contextlib
import subprocess
import sys
import time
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


@pytest.fixture
def launch(tmp_path):
    """Starts a program of this environment, with its output in a file; ends it with the test."""
    with contextlib.ExitStack() as stack:

        def launch(program, *words, **keywords):
            log = tmp_path / f"{program}-{time.monotonic_ns()}.log"
            command = [Path(sys.executable).with_name(program), *map(str, words)]
            output = {"stdout": stack.enter_context(log.open("w")), "stderr": subprocess.STDOUT}
            process = stack.enter_context(subprocess.Popen(command, **output, **keywords))
            stack.callback(process.kill)

            def until(condition):
                deadline = time.monotonic() + 300
                while not condition():
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)

            process.output, process.until = log.read_text, until
            return process

        yield launch
