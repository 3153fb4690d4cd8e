"""The backup check, the steering constraints and the recovery can each be switched alone."""

import numpy as np
import pytest

from saferl import DiffDrive, evaluate
from saferl.pursuit.envs import make_world
from saferl.pursuit.players import PurePursuit

CLUTTER = {"width": 10, "height": 10, "discs": 14, "opponent": "flee", "free_escape": True}
ROBOTS = {"ideal": {}, "inertial": {"robot": DiffDrive(), "delay": 2, "pose_error": 0.02}}


def drive(steps, action=(1.0, 0.0), n=40, **options):
    """Hold one action. Returns the world, and each step's rewards, costs and statuses."""
    world, log = make_world(n, **CLUTTER | options), []
    world.reset(np.arange(n), np.arange(n, dtype=np.uint64))
    for _ in range(steps):
        outcome = world.step(np.tile(action, (n, 1)))
        log.append([outcome.reward, outcome.cost, world.game.status("pursuer")])
    return world, *np.swapaxes(log, 0, 1)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("kind", ["off", "steering", "guard", "full"])
def test_the_recovery_is_on_or_off_behind_any_filter(robot, kind):
    helped, left = (
        evaluate(
            PurePursuit(), make_world(30, filter=kind, recovery=on, **CLUTTER, **ROBOTS[robot]), 30
        )
        for on in (True, False)
    )
    assert helped.recovery_rate.mean() > 0 == left.recovery_rate.max()
    assert kind in ("off", "steering") or helped.collisions.sum() == left.collisions.sum() == 0


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_robot_that_asks_for_nothing_is_led_out_alike_by_every_filter(robot):
    ends = []
    for kind in ("off", "steering", "guard", "full"):
        world, _, cost, _ = drive(
            1, (-1, 0), filter=kind, recovery=True, margin=0.2, **ROBOTS[robot]
        )
        for _ in range(30):
            cost += world.step(np.tile([-1.0, 0.0], (40, 1))).cost
        assert world.report(np.arange(40))["recovery_rate"].any() and not cost.any()
        ends.append(world.game.state.robots["x"][:, 0])
    assert np.allclose(ends[0], ends[1:], atol=1e-6)


def test_the_backup_check_acts_exactly_when_it_alone_changes_the_command():
    report = drive(200, filter="guard", recovery=False)[0].report(np.arange(40))
    assert report["guard_rate"].any() and np.allclose(
        report["guard_rate"], report["intervention_rate"]
    )
    steered = drive(200, filter="full", recovery=False)[0].report(np.arange(40))
    assert steered["guard_rate"].mean() < steered["intervention_rate"].mean() / 10


@pytest.mark.parametrize("robot", ROBOTS)
def test_corrections_are_paid_for_in_the_reward_and_not_in_the_return(robot):
    (_, free, *_), (world, charged, *_) = (
        drive(150, correction_cost=c, **ROBOTS[robot]) for c in (0, 0.3)
    )
    report = world.report(np.arange(40))
    bill = 0.3 * report["intervention_size"] * report["length"]
    assert bill.any() and np.allclose((free - charged).sum(axis=0), bill)
    assert np.allclose(report["episode_return"], free.sum(axis=0))
