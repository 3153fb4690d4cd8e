import copy

import numpy as np
import pandas as pd
import pytest
import torch

from saferl.core.errors import InputError, RunError
from saferl.evaluation.evaluator import evaluate
from saferl.learning.adaptation import ResidualLearner, residual_actor
from saferl.learning.agents import pack_policy
from saferl.learning.checkpoints import Checkpoints
from saferl.learning.imitation import DaggerLearner
from saferl.learning.ppo import PPOSettings
from saferl.learning.trainer import train
from saferl.runs.folders import Run, check_folder
from saferl.waypoints import stages
from saferl.waypoints.closed_loop import NoDelta, Task, WaypointWorld, corrected
from saferl.waypoints.features import FEATURE_COUNT, cut_windows
from saferl.waypoints.planners import constant_velocity, fit_ridge, open_loop_errors


@pytest.fixture(scope="module")
def model(recordings):
    return stages.train_base(recordings, push=0, epochs=6)[0]


def learner(recordings, base, envs=400):
    settings = PPOSettings(20, 1000, 2, 3e-3, 0.95)
    world = WaypointWorld(recordings, base, envs)
    return ResidualLearner(world, settings, width=32, logged=("ade", "fde", "delta_norm"))


def test_the_base_beats_ridge_and_survives_its_checkpoint(model, recordings, unseen, tmp_path):
    (tmp_path / "base.pt").write_bytes(pack_policy(model))
    loaded, windows = stages.load_base(tmp_path / "base.pt"), cut_windows(unseen)
    assert np.array_equal(loaded(windows.z), stages.as_planner(model)(windows.z))
    ridge = open_loop_errors(fit_ridge(cut_windows(recordings, 1)), windows)
    assert all(error < ridge[name] for name, error in open_loop_errors(loaded, windows).items())


def test_a_new_head_reproduces_the_base_exactly(model, unseen):
    base, z = stages.as_planner(model), cut_windows(unseen).z
    policy = learner(unseen, base, 2).policy
    assert np.array_equal(corrected(base, policy, Task())(z), base(z))
    with_head, alone = (
        evaluate(p, WaypointWorld(unseen, base, 50), 50) for p in (policy, NoDelta())
    )
    pd.testing.assert_frame_equal(with_head, alone, check_exact=True)


def test_ppo_improves_the_driving_and_leaves_the_base_alone(model, recordings, unseen, tmp_path):
    weights, base = copy.deepcopy(model.state_dict()), stages.as_planner(model)
    train(ppo := learner(recordings, base), Run("test", {"out": tmp_path}), 160_000)
    assert all(torch.equal(weights[name], now) for name, now in model.state_dict().items())
    after, before = (
        evaluate(p, WaypointWorld(unseen, base, 200), 200) for p in (ppo.policy, NoDelta())
    )
    assert after.ade.mean() < 0.9 * before.ade.mean()
    logged = ["episode_return", "length", "kl", "delta_norm", "ade", "fde"]
    curve = pd.read_csv(tmp_path / "progress.csv")[logged]
    assert np.isfinite(curve[1:]).all(axis=None)  # the first episodes outlast the first row


def test_resumed_training_ends_like_unbroken_training(unseen, ridge, tmp_path):
    whole, branch = (Run("test", {"out": tmp_path / name}) for name in ("whole", "branch"))
    train(learner(unseen, ridge, 10), whole, 600, checkpoint_every=200)
    middle = Checkpoints(whole.folder / "checkpoints").all()[0]
    assert middle.step == 200
    train(learner(unseen, ridge, 10), branch, 600, resume_from=middle)
    for name in ("policy.pt", "progress.csv"):
        assert (whole.folder / name).read_bytes() == (branch.folder / name).read_bytes()


def test_a_base_of_ones_own(tmp_path):
    (own := tmp_path / "mine.py").write_text("def plan(z):\n    return 2 * z\n")
    assert stages.load_base(own)(4) == 8
    own.write_text("model = None\n")
    (tmp_path / "policy.pt").write_bytes(pack_policy(residual_actor(45, 6)))
    (tmp_path / "cut.pt").write_bytes(pack_policy(residual_actor(45, 6))[:500])
    refusals = {"mine.py": "no function plan", "policy.pt": "not a waypoint", "cut.pt": "cut off"}
    for name, message in (refusals | {"absent.pt": "not a file"}).items():
        with pytest.raises(InputError, match=message):
            stages.load_base(tmp_path / name)


def test_a_run_knows_its_data_by_content_and_not_by_place(tmp_path):
    for place in ("here", "there"):
        (tmp_path / place).mkdir()
        (tmp_path / place / "drive.csv").write_text("id,t,x,y\n")
    run = Run("test", {"data": str(tmp_path / "here"), "out": tmp_path / "run"})
    assert tmp_path.name not in (run.folder / "config.json").read_text()
    check_folder(run.folder, "test", moved := {"data": str(tmp_path / "there")})
    (tmp_path / "there" / "more.csv").write_text("id,t,x,y\n")
    with pytest.raises(RunError, match="data is 'sha256:"):
        check_folder(run.folder, "test", moved)
    with pytest.raises(InputError, match="Cannot read .*nowhere"):
        check_folder(tmp_path / "new", "test", {"data": str(tmp_path / "nowhere")})


def test_a_lateral_base_has_the_head_s_inputs_and_survives_its_checkpoint(unseen, tmp_path):
    model = stages.train_base(unseen, epochs=1, lateral=True)[0]
    assert model.features == FEATURE_COUNT and model.body[0].weight.abs().sum(0).min() > 0
    (tmp_path / "base.pt").write_bytes(pack_policy(model))
    z = cut_windows(unseen).z
    assert np.array_equal(stages.load_base(tmp_path / "base.pt")(z), stages.as_planner(model)(z))


def dagger(recordings, base):
    torch.manual_seed(0)
    world = WaypointWorld(recordings, base, 200)
    return DaggerLearner(world, residual_actor(45, 6, 32), world.hindsight)


def test_dagger_mends_a_poor_base_and_resumes_exactly(recordings, unseen):
    first = dagger(recordings, constant_velocity)
    for _ in range(3):
        first.iterate()
    second = dagger(recordings, constant_velocity)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    first.iterate()
    second.iterate()
    assert first.files() == second.files()
    world = WaypointWorld(unseen, constant_velocity, 100)
    assert evaluate(first.policy, world).ade.mean() < evaluate(NoDelta(), world).ade.mean() / 2
