import json
import signal

import nbclient
import nbformat
import pandas as pd
import psutil
import pytest

from saferl.app.cli import main
from saferl.runner.status import run_status
from saferl.runs.folders import find_runs, is_being_written

TOY = """
import os, time
from saferl.core.parameters import resolve
from saferl.runs.folders import Run
p = resolve(globals())
run = Run("toy", vars(p))
if not run.finished:
    with open(run.folder / "writers.txt", "a") as file:
        print(os.getpid(), file=file)
    time.sleep(p.seconds)
    run.finish({"score": 1 / p.divisor})
"""
REAL = """
experiment = "train_pursuer"
seeds = [0, 1, 2]
[parameters]
timesteps = 3e5
envs = 100
episodes = 20
checkpoint_every = 2e4
pictures = false
"""


@pytest.fixture
def toy(tmp_path):
    """A study of a notebook that takes no time, whose method `broken` divides by zero."""
    declared = 'seed: int = 0\ndivisor: int = 1\nseconds: float = 0\nout: str = ""'
    cells = [
        nbformat.v4.new_code_cell(declared, metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(TOY),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "toy.ipynb")
    study = (
        'experiment = "toy.ipynb"\nseeds = [0, 1]\n[methods.broken]\ndivisor = 0\n[methods.fine]\n'
    )
    (tmp_path / "toy.toml").write_text(study)
    return "saferl", "sweep", "toy.toml", "--out", "out"


def writers(tmp_path):
    return [len(path.read_text().split()) for path in tmp_path.glob("out/toy/*/fine/*/writers.txt")]


def test_a_sweep_carries_on_past_failures_skips_finished_runs_and_refuses_a_mixture(
    toy, call, tmp_path
):
    status, output, errors = call(*toy)
    assert status == 1 and "2 finished, 2 failed" in output
    assert errors.count("ZeroDivisionError") == len(errors.splitlines()) == 2
    assert "2 failed, 2 finished" in call("saferl", "status", "out")[1]

    assert call(*toy, "--method", "fine", "--seeds", 3)[0] == 0
    assert writers(tmp_path) == [1, 1, 1]

    status, _, errors = call(*toy, "seconds=1")
    assert status == 1 and "seconds is 0.0 there and 1.0 here" in errors


def test_a_sweep_mixes_runs_of_different_code_only_when_told_to(toy, call, tmp_path):
    notebook, command = tmp_path / "toy.ipynb", (*toy, "--method", "fine", "--seeds", 1)
    (tmp_path / "reward.py").write_text("SCALE = 1")
    notebook.write_text(notebook.read_text().replace("import os, time", "import os, time, reward"))
    assert call(*command)[0] == 0
    code = json.loads(next(tmp_path.glob("out/**/config.json")).read_text())["code"]
    assert code["notebook"]["name"] == "toy.ipynb" and list(code["modules"]) == ["reward.py"]
    assert "other code" not in call(*command)[1]

    (tmp_path / "reward.py").write_text("SCALE = 2")
    notebook.write_text(notebook.read_text().replace("1 / p.divisor", "2 / p.divisor"))
    status, output, _ = call(*command)
    assert status == 0 and writers(tmp_path) == [1]
    assert "other code: toy.ipynb has changed; reward.py has changed" in output

    for more in (("--seeds", 2), ("--method", "broken")):
        status, _, errors = call(*toy, *more)
        assert status == 1 and "reward.py has changed" in errors and "--mix-code" in errors
    assert len(list(tmp_path.glob("out/**/config.json"))) == 1
    assert call(*toy, "--method", "fine", "--seeds", 2, "--mix-code")[0] == 0
    assert writers(tmp_path) == [1, 1]

    next(tmp_path.glob("out/**/metrics.json")).write_text("")
    status, _, errors = call(*command)
    assert status == 1 and "damaged: metrics.json" in errors
    assert main(["run", str(notebook), "--out", str(next(tmp_path.glob("out/**/seed-0")))]) == 1


def test_a_sweep_fails_if_its_code_changes_between_its_runs(toy, call, tmp_path):
    notebook = tmp_path / "toy.ipynb"
    (tmp_path / "reward.py").write_text("with open(__file__, 'a') as file: file.write('#')")
    notebook.write_text(notebook.read_text().replace("import os, time", "import os, time, reward"))
    status, _, errors = call(*toy, "--method", "fine", "--seeds", 2, "--workers", 1)
    assert status == 1 and "reward.py changed during the sweep" in errors


def test_a_notebook_runs_under_a_temporary_folder_too_long_for_a_socket(
    toy, call, tmp_path, monkeypatch
):
    (long := tmp_path / ("t" * 100)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    status, output, errors = call("saferl", "run", "toy.ipynb", "--out", "one")
    assert status == 0 and output.count("The finished run is in one") == 1, errors


def test_in_jupyterlab_a_run_starts_at_the_projects_root_and_says_where_it_is(toy, tmp_path):
    (tmp_path / "settings.ini").write_text("[saferl]")
    (home := tmp_path / "nbs/experiments").mkdir(parents=True)
    notebook = nbformat.read(tmp_path / "toy.ipynb", as_version=4)
    notebook.cells[0].source = 'seed: int = 0\ndivisor = 4\nseconds = 0\nout = "trials/mine"'
    nbclient.execute(notebook, cwd=str(home), kernel_name="python3")
    assert json.loads((tmp_path / "trials/mine/metrics.json").read_text())["score"] == 0.25
    shown = "".join(output.get("text", "") for output in notebook.cells[1].outputs)
    assert "The finished run is in trials/mine" in shown and not any(home.iterdir())


def test_a_worker_leaves_no_event_loop_to_the_garbage_collector(toy, call, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "always:unclosed event loop")
    status, _, errors = call(*toy, "--method", "fine", "--workers", 1)
    assert (status, errors) == (0, "")


def test_a_dry_run_prints_the_plan_and_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["sweep", "safety", "timesteps=1e5", "--seeds", "2", "--dry-run"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 55 and lines[0].startswith("54 runs in trials/")
    assert "standard/script/seed-42" in lines[1] and not any(tmp_path.iterdir())


@pytest.mark.slow
def test_two_sweeps_on_one_folder_never_both_write_a_run(toy, start, tmp_path):
    sweeps = [start(*toy, "seconds=2", "--method", "fine", "--seeds", 6) for _ in range(2)]
    assert all("6 finished, 0 failed" in sweep.communicate(timeout=600)[0] for sweep in sweeps)
    assert writers(tmp_path) == [1] * 6


@pytest.mark.slow
def test_ctrl_c_stops_a_sweep_and_its_kernels(toy, start, wait_for, tmp_path):
    sweep = start(*toy, "seconds=600", "--method", "fine")
    wait_for(lambda: writers(tmp_path))
    for process in [*psutil.Process(sweep.pid).children(), sweep]:  # as a terminal does
        process.send_signal(signal.SIGINT)
    _, errors = sweep.communicate(timeout=120)
    assert sweep.returncode == 130 and "Traceback" not in errors, errors
    wait_for(lambda: not any(map(is_being_written, find_runs(tmp_path))))


@pytest.mark.slow
def test_a_real_cluster_that_loses_a_worker_gives_the_rows_of_a_local_sweep(
    start, call, wait_for, tmp_path
):
    (tmp_path / "real.toml").write_text(REAL)
    assert call("saferl", "sweep", "real.toml", "--out", "local")[0] == 0

    quiet = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    start("dask", "scheduler", *quiet, "--port", 0, "--scheduler-file", "scheduler.json")
    file = tmp_path / "scheduler.json"
    address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
    workers = [
        start("dask", "worker", address, *quiet, "--nthreads", 1, "--no-nanny") for _ in range(2)
    ]
    sweep = start("saferl", "sweep", "real.toml", "--out", "cluster", "--scheduler", address)

    def training():
        states = map(run_status, find_runs(tmp_path / "cluster"))
        return sum(state.health == "running" and state.step > 30_000 for state in states)

    wait_for(lambda: training() == 2)
    workers[0].kill()
    output, errors = sweep.communicate(timeout=900)
    assert sweep.returncode == 0 and "3 finished" in output, errors

    executed = [path.read_text() for path in tmp_path.glob("cluster/*/*/*/*/train_pursuer.ipynb")]
    assert any("Resuming from step" in text for text in executed)
    for local, remote in zip(
        find_runs(tmp_path / "local"), find_runs(tmp_path / "cluster"), strict=True
    ):
        for name in ("episodes.csv", "policy.pt"):
            assert (local / name).read_bytes() == (remote / name).read_bytes()
        one, other = (pd.read_csv(run / "progress.csv") for run in (local, remote))
        assert one.drop(columns="qp_microseconds").equals(other.drop(columns="qp_microseconds"))
