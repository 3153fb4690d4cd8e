"""The `audit` command, and whether its referee would notice a bad filter."""

from functools import partial

import numpy as np
import pytest
import shapely

from saferl import Car, DiffDrive, PointMass, Status
from saferl.app.cli import main
from saferl.benchmarks import ramming
from saferl.benchmarks.plants import HX, HY, PX, PY
from saferl.benchmarks.referee import EXACT
from saferl.benchmarks.scenes import Scene, Trial
from saferl.core.errors import InputError


def trial_of(robot, shape="boxes", faults=(), count=30):
    return Trial(robot, Scene(shape, np.random.default_rng(0)), count, faults)


@pytest.mark.parametrize("blind", [False, True])
def test_the_command_fails_if_the_filter_lets_a_robot_touch(blind, monkeypatch, capsys):
    monkeypatch.setattr(ramming, "ramming_audit", partial(ramming.ramming_audit, robots=20))
    if blind:  # a filter that is never told of the faults
        monkeypatch.setattr(ramming, "Trial", partial(Trial, declared=False))
    assert main(["audit", "ramming", "--steps", "30000"]) == blind
    assert "touch if undeclared" in capsys.readouterr().out


@pytest.mark.parametrize("body", ramming.FOOTPRINTS)
def test_the_referee_finds_what_shapely_finds_at_every_sample(body):
    trial = trial_of(ramming.random_robot("DiffDrive", np.random.default_rng(1), body), "polygons")
    trial.safe = lambda state, command: (command, np.zeros(len(state)))
    walls = shapely.multilinestrings(trial.scene.outline.reshape(-1, 2, 2))
    contacts = 0
    for _, command in zip(range(100), ramming.rammers(trial)):
        found, paths = trial.step(command)[1][:, 0], trial.motors.paths[..., None]
        facing = paths[:, :, HX] + 1j * paths[:, :, HY]
        corners = paths[:, :, PX] + 1j * paths[:, :, PY] + facing * trial.body.corners
        bodies = shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))
        expected = shapely.distance(bodies, walls).min(axis=1)
        assert np.allclose(found.clip(0, EXACT), expected.clip(0, EXACT))
        contacts += np.count_nonzero(found < 0)
    assert contacts > 100


@pytest.mark.parametrize("robot", [DiffDrive(), Car(), PointMass()], ids=str)
def test_a_filter_that_adds_speed_is_counted_and_one_that_only_brakes_is_not(robot):
    def count(action):
        trial = trial_of(robot)
        trial.safe = lambda state, command: (action(state, command), np.zeros(len(state)))
        seen = ramming.ram(trial, 100)
        return seen["faster"] > 0, seen["reversed"] > 0, seen["stuck"] == 30

    assert count(lambda state, command: command) == (False, False, False)
    assert count(lambda state, command: robot.brake(state)) == (False, False, True)
    backwards = np.tile(robot.limits[0], (30, 1))
    assert count(lambda state, command: backwards) == (True, robot.heading is not None, False)


@pytest.mark.parametrize("status", [Status.UNCHANGED, Status.OFF_MODEL])
def test_a_contact_is_unwarned_unless_an_alarm_came_before_it(status):
    trial = trial_of(DiffDrive())
    trial.safe = lambda state, command: (command, np.full(len(state), status))
    seen = ramming.ram(trial, 100)
    assert seen["touched"] > 5
    assert seen["unwarned"] == (seen["touched"] if status == Status.UNCHANGED else 0)
    assert seen["off_model"] == (0 if status == Status.UNCHANGED else 30)


def test_a_scene_of_an_unknown_shape_is_refused():
    with pytest.raises(InputError, match="Did you mean 'boxes'"):
        trial_of(DiffDrive(), "boxs")
