import numpy as np
import pytest
from onnxruntime import InferenceSession

from saferl import GymWorld, InputError, export_onnx, make_learner
from saferl.app.cli import main
from saferl.pursuit.envs import make_world


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("world", [lambda: make_world(50), lambda: GymWorld("Pendulum-v1", 8)])
def test_the_file_gives_the_policys_actions_even_far_outside_its_training(
    world, normalise, tmp_path
):
    learner = make_learner("ppo", world := world(), normalise=normalise)
    for _ in range(3):
        learner.iterate()
    (tmp_path / "policy.pt").write_bytes(learner.files()["policy.pt"])
    words = ["export", str(tmp_path), "--out", str(file := tmp_path / "policy.onnx")]
    assert main(words) == 0 and main(words) == 1
    for seen in (world.observe(), world.observe()[:1], 300 * world.observe()):
        (actions,) = InferenceSession(file).run(None, {"features": seen})
        np.testing.assert_allclose(actions, learner.policy.predict(seen)[0], atol=1e-4)


def test_a_policy_with_a_safety_layer_is_not_exported_without_it(tmp_path):
    learner = make_learner("cbf-beta", make_world(2, filter="guard", rows=True))
    with pytest.raises(InputError, match="beta is more than a network"):
        export_onnx(learner.policy, tmp_path / "policy.onnx")
    assert not list(tmp_path.iterdir())
