import sys
from functools import partial

import numpy as np
import pytest

from saferl import DiffDrive
from saferl.app.cli import main
from saferl.benchmarks import arrivals
from saferl.benchmarks.scenes import Scene, Trial, head_along


def test_no_robot_arrives_sooner_than_its_top_speed_allows_and_a_parked_one_never():
    def times(parked):
        trial = Trial(DiffDrive(), Scene("discs", np.random.default_rng(0)), 10)
        if parked:
            trial.safe = lambda state, command: (0 * command, np.zeros(len(state)))
        return arrivals.travel(trial).time

    assert (times(parked=False) > (5 - arrivals.ARRIVED) / DiffDrive().v_max).all()
    assert times(parked=True).isna().all()


def test_the_command_prints_a_row_for_each_setting(monkeypatch, capsys):
    small = partial(arrivals.arrival_table, rooms=1, settings=arrivals.SETTINGS[:2])
    monkeypatch.setattr(arrivals, "arrival_table", small)
    assert main(["audit", "arrivals"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[-2:]]
    assert [(row[3], row[5], row[-1]) for row in rows] == [
        ("none", "20", "0"),
        ("small", "20", "0"),
    ]


def test_cbfpy_is_given_the_state_at_which_its_action_starts():
    scene, given, true = Scene("discs", np.random.default_rng(0)), [], []
    trial = Trial(arrivals.POINT_MASS, scene, 30, (4,))

    def peer(scene, states, commands):
        given.append(states)
        return commands

    trial.safe = partial(arrivals._through, peer, trial)
    for _ in range(30):
        true.append(trial.state.copy())
        trial.step(head_along(trial.robot, trial.state, trial.near[:, 1:]))
    assert np.allclose(given[:-4], true[4:]) and not np.allclose(given, true)


@pytest.mark.parametrize("python", ["nowhere/python", sys.executable])
def test_cbfpy_is_skipped_with_the_reason_when_absent(python, monkeypatch, capsys):
    monkeypatch.setenv("CBFPY_PYTHON", python)
    table = arrivals.cbfpy_table(rooms=1, delays=(4,))
    assert table["filter"].tolist() == ["saferl", "saferl, recovery=False"]
    assert not table["rammers that touch (%)"].any()
    assert "cbfpy is skipped" in capsys.readouterr().err


@pytest.mark.slow
def test_cbfpy_solves_the_barrier_problem_that_we_mean():
    scene = Scene("discs", np.random.default_rng(0))
    scene.solids.spheres[:] = (1, 0, np.nan, 0.35)
    with arrivals.cbfpy() as ask:
        if ask is None:
            pytest.skip("cbfpy is not installed: run `make cbfpy`")
        action = ask(scene, 2.0, 0.0, states=[[0, 0, 0.6, 0]], commands=[[1.5, 0.3]])
    # With h = 0.5 and its rate -0.6, the acceleration is at most alpha^2 h + 2 alpha (-0.6).
    assert np.allclose(action, [[-0.4, 0.3]], atol=1e-2)
