"""What cbfpy is given, and what happens without it."""

import sys
from functools import partial

import numpy as np
import pytest

from saferl.benchmarks import filter as beside
from saferl.benchmarks.scenes import Scene, Trial, head_along


def test_cbfpy_is_given_the_state_at_which_its_action_starts():
    scene, given, true = Scene("discs", np.random.default_rng(0)), [], []
    trial = Trial(beside.POINT_MASS, scene, 30, (4,))

    def peer(scene, states, commands):
        given.append(states)
        return commands

    trial.safe = partial(beside._through, peer, trial)
    for _ in range(30):
        true.append(trial.state.copy())
        trial.step(head_along(trial.robot, trial.state, trial.near[:, 1:]))
    assert np.allclose(given[:-4], true[4:]) and not np.allclose(given, true)


@pytest.mark.parametrize("python", ["nowhere/python", sys.executable])
def test_cbfpy_is_skipped_with_the_reason_when_absent(python, monkeypatch, capsys):
    monkeypatch.setenv("CBFPY_PYTHON", python)
    table = beside.cbfpy_table(rooms=1, delays=(4,))
    assert table["filter"].tolist() == ["saferl", "saferl, recovery=False"]
    assert not table["rammers that touch (%)"].any()
    assert "cbfpy is skipped" in capsys.readouterr().err


@pytest.mark.slow
def test_cbfpy_solves_the_barrier_problem_that_we_mean():
    scene = Scene("discs", np.random.default_rng(0))
    scene.solids.spheres[:] = (1, 0, np.nan, 0.35)
    with beside.cbfpy() as ask:
        if ask is None:
            pytest.skip("cbfpy is not installed: run `make cbfpy`")
        action = ask(scene, 2.0, 0.0, states=[[0, 0, 0.6, 0]], commands=[[1.5, 0.3]])
    # With h = 0.5 and its rate -0.6, the acceleration is at most alpha^2 h + 2 alpha (-0.6).
    assert np.allclose(action, [[-0.4, 0.3]], atol=1e-2)
