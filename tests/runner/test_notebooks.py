import getpass
import json
import signal
import socket
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from saferl.app.cli import main
from saferl.runner.notebooks import Notebook, execute
from saferl.runner.status import run_status
from saferl.runs.folders import is_being_written

NOTEBOOK = Path(__file__).parents[2] / "nbs/experiments/train_pursuer.ipynb"
SMALL = {
    "timesteps": "2e5",
    "envs": 100,
    "episodes": 20,
    "checkpoint_every": 20_000,
    "pictures": "false",
}
WORDS = [f"{name}={value}" for name, value in SMALL.items()]


def results(folder):
    curve = pd.read_csv(folder / "progress.csv").drop(columns="qp_microseconds")
    return [curve.to_csv(), *((folder / n).read_bytes() for n in ("policy.pt", "episodes.csv"))]


def test_papermill_and_a_killed_and_interrupted_command_write_the_same_run(
    tmp_path, start, call, wait_for
):
    flags = [word for name, value in SMALL.items() for word in ("-p", name, value)]
    status, _, errors = call("papermill", NOTEBOOK, "out.ipynb", *flags, "-p", "out", "whole")
    assert status == 0, errors

    command, folder = (
        ("saferl", "run", "train_pursuer", *WORDS, "--out", "broken"),
        tmp_path / "broken",
    )
    process = start(*command)
    wait_for(lambda: run_status(folder).step >= 30_000)
    for victim in [*psutil.Process(process.pid).children(recursive=True), process]:
        victim.kill()
    wait_for(lambda: run_status(folder).health == "interrupted")

    process = start(*command)
    wait_for(lambda: run_status(folder).step >= 90_000)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in errors and "interrupted" in errors
    assert not is_being_written(folder) and not (folder / "metrics.json").exists()

    status, output, errors = call(*command)
    assert (status, errors) == (0, "") and "Resuming from step" in output
    assert results(folder) == results(tmp_path / "whole")

    config = (folder / "config.json").read_text()
    assert json.loads(config)["parameters"]["timesteps"] == 200_000
    assert not any(
        secret in config
        for secret in (str(tmp_path), f'"{socket.gethostname()}"', f'"{getpass.getuser()}"')
    )
    logged = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("kl")
    assert logged[-1].value == pytest.approx(
        pd.read_csv(folder / "progress.csv").kl.iloc[-1], rel=1e-4
    )

    status, _, errors = call(*command, "seed=1")
    assert status == 1 and "seed is 0 there and 1 here" in errors
    assert "2 finished" in call("saferl", "status", ".")[1]


@pytest.mark.slow
def test_ctrl_c_reaches_the_trainer_which_saves_a_checkpoint(tmp_path, start, wait_for):
    words = "timesteps=2e6", "checkpoint_every=2e6", "envs=100"
    process = start("saferl", "run", "train_pursuer", *words, "--out", "run")
    wait_for(lambda: run_status(tmp_path / "run").step > 0)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 130 and "Traceback" not in errors, errors
    assert any(tmp_path.glob("run/checkpoints/step-*/state.pt"))
    assert run_status(tmp_path / "run").health == "interrupted"


@pytest.mark.slow
def test_ctrl_c_just_after_the_summary_loses_no_picture(tmp_path, start, wait_for):
    words = "timesteps=4000", "envs=100", "episodes=5"
    process = start("saferl", "run", "train_pursuer", *words, "--out", "run")
    wait_for((tmp_path / "run/metrics.json").exists)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=120)
    pictures = {path.name for path in (tmp_path / "run/figures").iterdir()}
    assert {"learning_curve.png", "episodes.png", "episode.gif"} <= pictures
    assert run_status(tmp_path / "run").health == "finished"


@pytest.mark.parametrize(("name", "value"), [("sead", 3), ("gamma", 1.5)])
def test_papermill_refuses_a_bad_parameter_before_training(name, value, tmp_path, call):
    status, _, errors = call("papermill", NOTEBOOK, "out.ipynb", "-p", name, value)
    assert status != 0 and name in errors.splitlines()[-2] + errors.splitlines()[-1]
    assert not (tmp_path / "trials").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "train_pursuer", "timestep=5"], "Did you mean 'timesteps'"),
        (["run", "train_pursuer", "timesteps=-5"], "timesteps should be greater"),
        (["run", "train_pursuer", "seed"], "name=value"),
        (["run", "train_pursuer", "--out", "."], "not a run"),
        (["run", "train_pursuer", "method=barrier"], "Did you mean 'barriernet'"),
        (["run", "notes.txt"], "not a notebook"),
        (["sweep", "safty"], "Did you mean 'safety'"),
        (["sweep", "notes.txt"], "not valid TOML"),
        (["sweep", "safety", "gamma=0"], "gamma should be greater"),
        (["status", "nowhere"], "not a folder"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("my notes")
    assert main(words) == 1
    errors = capsys.readouterr().err
    assert message in errors and len(errors.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_the_demo_captures_without_contact(tmp_path, call):
    status, output, errors = call("saferl", "demo")
    assert status == 0, errors
    metrics = json.loads((tmp_path / "trials/demo-1/metrics.json").read_text())
    assert metrics["timesteps"] <= 2e6 and metrics["episodes"] == 500 and metrics["success"] >= 0.99
    assert metrics["train_collisions"] == metrics["test_collisions"] == 0
    pictures = [line.split()[1] for line in output.splitlines() if line.startswith("picture")]
    assert len(pictures) == 3 and all((tmp_path / name).stat().st_size > 5000 for name in pictures)


def test_a_finished_notebook_leaves_no_thread_or_socket_behind():
    cell = nbformat.v4.new_code_cell('out: str = ""', metadata={"tags": ["parameters"]})
    notebook, held = Notebook("empty", nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))), []
    for _ in range(3):
        execute(notebook, {})
        held.append((psutil.Process().num_threads(), psutil.Process().num_fds()))
    assert all(later <= first for first, later in zip(held[0], held[2]))
