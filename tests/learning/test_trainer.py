import errno
import os
import signal

import pandas as pd
import pytest

from saferl.core.errors import RunError
from saferl.core.progress import Interrupted
from saferl.envs.gym_world import GymWorld
from saferl.learning.checkpoints import Checkpoints
from saferl.learning.methods import METHODS, make_learner
from saferl.learning.ppo import PPOSettings
from saferl.learning.trainer import chosen_checkpoint, train
from saferl.pursuit.envs import make_world
from saferl.runner.status import run_status
from saferl.runs.folders import Run


def attempt(
    folder, name="filter", at_3000=None, resume_from=None, timesteps=5000, every=1000, **parameters
):
    """Five iterations with a checkpoint after each; `at_3000` is called before the fourth."""
    options = {"filter": METHODS[name].filter, "rows": METHODS[name].rows, "pose_noise": 0.01}
    world = make_world(25, width=8, height=8, discs=8, max_steps=55, **options)
    learner = make_learner(name, world)
    iterate = learner.iterate

    def meddle_and_iterate():
        if learner.step == 3000 and at_3000:
            at_3000(learner)
        iterate()

    learner.iterate = meddle_and_iterate
    resume_from = chosen_checkpoint(resume_from, parameters)
    run = Run("example", {"out": folder, "timesteps": timesteps, **parameters})
    return train(
        learner, run, timesteps, every, resume_from, make_world(4, max_steps=9, discs=8, **options)
    )


def interrupt(learner):
    raise KeyboardInterrupt


def results(folder):
    curve = pd.read_csv(folder / "progress.csv").drop(columns="qp_microseconds", errors="ignore")
    return (folder / "policy.pt").read_bytes(), curve.to_csv()


@pytest.mark.parametrize("name", METHODS)
def test_resuming_past_a_damaged_checkpoint_is_exact(name, tmp_path):
    attempt(tmp_path / "unbroken", name)
    with pytest.raises(KeyboardInterrupt):
        attempt(tmp_path / "resumed", name, interrupt)
    with (tmp_path / "resumed/checkpoints/step-00000003000/state.pt").open("r+b") as file:
        file.seek(5000)
        file.write(b"bit rot")
    with pytest.warns(UserWarning, match="step-00000003000 is damaged"):
        attempt(tmp_path / "resumed", name)
    assert results(tmp_path / "resumed") == results(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("signals", "saved"),
    [([signal.SIGINT], 4000), ([signal.SIGTERM], 4000), ([signal.SIGINT] * 2, 0)],
)
def test_ctrl_c_saves_a_checkpoint_from_which_resuming_is_exact(signals, saved, tmp_path):
    def press(learner):
        for number in signals:
            signal.raise_signal(number)

    attempt(tmp_path / "unbroken", "lagrangian", every=10**6)
    with pytest.raises(Interrupted, match=f"Step {saved:,} is saved"):
        attempt(tmp_path / "resumed", "lagrangian", press, every=10**6)
    assert Checkpoints(tmp_path / "resumed/checkpoints").latest().step == saved
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    attempt(tmp_path / "resumed", "lagrangian", every=10**6)
    assert results(tmp_path / "resumed") == results(tmp_path / "unbroken")


def test_resume_from_branches_rolls_back_and_refuses_another_game(tmp_path):
    attempt(tmp_path / "a", discs=8)
    expected, chosen = results(tmp_path / "a"), tmp_path / "a/checkpoints/step-00000003000"
    assert attempt(tmp_path / "b", resume_from=chosen, discs=8)["branched_at"] == 3000
    assert attempt(tmp_path / "c", resume_from=chosen, discs=8, timesteps=7000)["timesteps"] == 7000
    attempt(tmp_path / "a", resume_from=chosen, discs=8)
    assert results(tmp_path / "a") == results(tmp_path / "b") == expected
    assert len(list((tmp_path / "a/checkpoints/abandoned").iterdir())) == 2
    with pytest.raises(RunError, match="discs is 8 there and 9 here"):
        attempt(tmp_path / "d", resume_from=chosen, discs=9)


@pytest.mark.parametrize("name", ["filter", "cbf-beta", "barriernet"])
def test_a_nan_loss_stops_the_run_with_the_last_checkpoint_intact(name, tmp_path):
    def poison(learner):
        learner.penalty = float("nan")

    with pytest.raises(RunError, match="NaN"):
        attempt(tmp_path, name, poison)
    assert Checkpoints(tmp_path / "checkpoints").latest().step == 3000
    assert run_status(tmp_path).health == "failed"


@pytest.mark.parametrize("writes_left", range(5))
def test_a_full_disk_stops_the_run_and_loses_nothing(writes_left, tmp_path, monkeypatch):
    def fill_the_disk(learner):
        left = iter(range(writes_left))

        def fsync(_):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)

    with pytest.raises(RunError, match="No space left on device"):
        attempt(tmp_path / "full", at_3000=fill_the_disk)
    monkeypatch.undo()
    assert Checkpoints(tmp_path / "full/checkpoints").latest().step >= 3000
    attempt(tmp_path / "full")
    attempt(tmp_path / "unbroken")
    assert results(tmp_path / "full") == results(tmp_path / "unbroken")


def test_a_world_that_cannot_be_saved_resumes_and_long_runs_keep_200_rows(tmp_path):
    for timesteps in (1000, 1200):
        learner = make_learner(
            "ppo", GymWorld("MountainCarContinuous-v0", 2), PPOSettings(2, epochs=1)
        )
        assert (
            train(learner, Run("example", {"out": tmp_path}), timesteps)["timesteps"] == timesteps
        )
        assert 100 < len(pd.read_csv(tmp_path / "progress.csv")) <= 200


def test_a_run_of_no_steps_stores_no_speed(tmp_path):
    run = Run("example", {"out": tmp_path})
    metrics = run.finish(train(make_learner("filter", make_world(2)), run, 0))
    assert metrics["timesteps"] == 0 and metrics["steps_per_second"] is None
    assert run_status(tmp_path).health == "finished"
