from functools import partial

import numpy as np

from saferl import DiffDrive
from saferl.app.cli import main
from saferl.benchmarks import arrivals
from saferl.benchmarks.scenes import Scene, Trial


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
