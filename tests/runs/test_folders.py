import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from saferl.core.errors import InputError, RunError
from saferl.runner.status import run_status, status_report
from saferl.runs.folders import Run, find_runs, is_being_written, is_finished, runs_checksum

ROOT = Path(__file__).parents[2]


@pytest.fixture
def finished(tmp_path):
    run = Run("toy", {"seed": 0, "out": tmp_path / "run"})
    run.write_table("episodes", [{"episode_return": 1.0}])
    (run.folder / "policy.pt").write_bytes(b"weights")
    run.finish({"episode_return": 1.0})
    assert is_finished(run.folder)
    return run.folder


@pytest.mark.parametrize("name", ["metrics.json", "config.json", "policy.pt", "episodes.csv"])
@pytest.mark.parametrize("harm", ["empty", "cut", "zeros", "other"])
def test_damage_is_never_finished(name, harm, finished):
    whole = (finished / name).read_bytes()
    left = {"empty": b"", "cut": whole[:-5], "zeros": bytes(len(whole)), "other": b"{}"}[harm]
    (finished / name).write_bytes(left)
    (finished / ".lock").unlink(missing_ok=True)  # as in a copy that git made
    assert find_runs(finished.parent) == [finished] and not is_finished(finished)
    assert run_status(finished).health == "damaged"
    with pytest.raises(RunError, match=f"damaged: {name}"):
        Run("toy", {"seed": 0, "out": finished})
    assert (finished / name).read_bytes() == left


@pytest.mark.parametrize("key", ["format_version", "experiment", "parameters", None])
def test_an_unfinished_run_with_a_broken_config_is_damaged(key, tmp_path):
    run = Run("toy", {"out": tmp_path})
    config = json.loads((run.folder / "config.json").read_text())
    config.pop(key, None)
    (run.folder / "config.json").write_text(json.dumps(config) if key else "")
    assert status_report([tmp_path]).endswith("1 damaged")
    with pytest.raises(InputError, match=r"config\.json"):
        Run("toy", {"out": tmp_path})


def test_status_opens_nothing_for_writing(tmp_path, monkeypatch):
    """Rights would not show it, since they do not bind root."""
    run, real = Run("toy", {"out": tmp_path}), os.open

    def read_only(path, flags, *others, **options):
        if flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(30, "Read-only file system")
        return real(path, flags, *others, **options)

    monkeypatch.setattr(os, "open", read_only)
    assert is_being_written(run.folder) and run_status(run.folder).health == "running"


def test_a_run_records_the_users_repository_and_modules(tmp_path):
    def git(*words):
        who = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        return subprocess.check_output(["git", *who, *words], cwd=tmp_path, text=True).strip()

    def run(out):
        command = [sys.executable, "-B", "train.py", out]
        said = subprocess.check_output(command, cwd=tmp_path, text=True)
        return json.loads((tmp_path / out / "config.json").read_text()), said

    (tmp_path / "reward.py").write_text("SCALE = 1")
    (tmp_path / "train.py").write_text(
        "import sys, reward\nfrom saferl.runs.folders import Run\n"
        "Run('mine', {'out': sys.argv[1]}).finish({})"
    )
    git("init", "-q"), git("add", "."), git("commit", "-qm", "Start")
    config, _ = run("first")
    assert config["git"]["commit"] == git("rev-parse", "HEAD") and not config["git"]["dirty"]
    assert config["git"]["repository"] == "project" and str(tmp_path) not in json.dumps(config)
    assert list(config["code"]["modules"]) == ["reward.py", "train.py"]
    assert run("first")[1] == ""

    (tmp_path / "reward.py").write_text("SCALE = 2")
    assert run("second")[0]["git"]["dirty"]
    assert "other code: reward.py has changed" in run("first")[1]


@pytest.mark.parametrize(
    ("now", "told"),
    [({"seed": 0, "wind": 0}, "wind is not set there"), ({}, "seed is not set here")],
)
def test_a_run_does_not_answer_for_more_or_fewer_parameters(finished, now, told):
    with pytest.raises(RunError, match=told):
        Run("toy", now | {"out": finished})


@pytest.mark.parametrize(("key", "changed"), [("checksum", 0), ("checksums", 0), ("checksums", 1)])
def test_a_run_does_not_answer_once_the_runs_that_it_read_are_retrained(tmp_path, key, changed):
    def make_source(seed, score):
        shutil.rmtree(out := tmp_path / f"source/seed-{seed}", ignore_errors=True)
        Run("toy", {"seed": seed, "out": out}).finish({"score": score})

    make_source(0, 1), make_source(1, 1)
    given = {"seed": 0, "source": str(tmp_path / "source"), "out": tmp_path / "reader"}
    read = tmp_path / ("source/seed-0" if key == "checksum" else "source")
    Run("reader", given).finish({f"source_{key}": runs_checksum(read)})
    if key == "checksum":
        make_source(1, 2)  # another seed's
    assert Run("reader", given).finished
    make_source(changed, 2)
    with pytest.raises(RunError, match="other runs than its source holds now"):
        Run("reader", given)


def test_a_run_knows_its_own_tuples(tmp_path):
    given = {"sizes": (64, 64), "limit": float("inf"), "out": tmp_path}
    Run("toy", given).finish({"score": 1})
    assert Run("toy", given).finished
