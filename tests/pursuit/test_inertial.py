"""The game's pursuer with inertia, against `SafetyFilter` and against a referee in NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl import Arena, DiffDrive, Disc, SafetyFilter, Status, evaluate
from saferl.core.errors import InputError
from saferl.pursuit.envs import make_parallel_env, make_world
from saferl.pursuit.inertial import filter_settings
from saferl.pursuit.players import PurePursuit

CLUTTER = {"width": 10, "height": 10, "discs": 14, "opponent": "flee"}
REAL = {"robot": DiffDrive(), "delay": 2, "pose_error": 0.02, **CLUTTER}


def started(n, **options):
    world = make_world(n, **REAL | options)
    world.reset(np.arange(n), np.arange(n, dtype=np.uint64))
    return world


def ram(world, random):
    """Full speed ahead, with a little steering."""
    return np.column_stack([np.ones(world.num_envs), random.normal(0, 0.2, world.num_envs)])


@pytest.mark.parametrize(("kind", "recovery"), [("full", None), ("full", True), ("guard", None)])
def test_the_game_acts_as_the_safety_filter_does(kind, recovery):
    world, random, seen = (
        started(6, filter=kind, recovery=recovery, rows=True),
        np.random.default_rng(0),
        set(),
    )
    game, drives = world.game, world.game.inertial.drives
    filters = [
        SafetyFilter(DiffDrive(), [Arena(10, 10), *(Disc(*disc) for disc in discs)])
        for discs in game.state.discs
    ]
    for safe in filters:
        safe.settings = filter_settings(game.rules.pursuer)
    for _ in range(300):
        actions, states, rows = ram(world, random).clip(-1, 1), drives.seen.copy(), world.observe()
        going = np.flatnonzero(game.state.episodes["over"] == 0)
        world.step(actions)
        for i in going:
            G, h_fixed, h_gain = (part[0, 4:] for part in filters[i].constraints(states[i]))
            command = (1, 2.84 * actions[i, 1])
            room = rows["h_fixed"][i] + 0.2 * rows["h_gain"][i] - rows["G"][i] @ actions[i]
            assert np.allclose(room, h_fixed + 0.2 * h_gain - G @ command)
            action, status = filters[i](states[i], command)
            assert (action == drives.queue[i, -1]).all() and status == game.status("pursuer")[i]
            seen.add(status)
    assert {Status.UNCHANGED, Status.CORRECTED, Status.RECOVERING} <= seen


def least_gap(world, steps):
    """The least clearance of any pursuer, from its states alone, at 20 points of each step."""
    drives, discs, least = world.game.inertial.drives, world.game.state.discs, np.inf
    random, t = np.random.default_rng(1), (np.arange(20)[:, None] + 0.5) / 20
    for _ in range(steps):
        x, y, theta, v, omega = drives.true.T.copy()
        going = world.game.state.episodes["over"] == 0
        world.step(ram(world, random))
        after = drives.true.T
        heading = theta + 0.05 * (omega * t + (after[4] - omega) * t**2 / 2)
        path = (
            x + 1j * y + np.cumsum((v + (after[3] - v) * t) * np.exp(1j * heading), 0) * 0.05 / 20
        )
        assert np.abs(path[-1] - after[0] - 1j * after[1])[going].max(initial=0) < 1e-5
        gaps = np.abs(path[..., None] - discs[..., 0] - 1j * discs[..., 1]) - discs[..., 2]
        walls = 5 - np.maximum(np.abs(path.real), np.abs(path.imag))
        least = min(least, np.minimum(gaps.min(-1), walls)[:, going].min(initial=np.inf) - 0.15)
    return least


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.sampled_from(["full", "guard"]), st.integers(0, 8), st.floats(0, 0.05), st.floats(0.5, 3))
def test_a_checked_rammer_touches_nothing(kind, delay, error, accel):
    world = started(20, filter=kind, robot=DiffDrive(accel=accel), delay=delay, pose_error=error)
    least, report = least_gap(world, 200), world.report(np.arange(20))
    assert least > 0 and report["least_clearance"].min() == pytest.approx(least, abs=1e-4)
    assert not report["collisions"].any() and not report["infeasible"].any()


def test_the_estimate_is_wrong_by_the_declared_error_and_is_what_the_policy_sees():
    world = started(50)
    world.step(np.ones((50, 2)))
    true, seen = world.game.inertial.drives.true, world.game.inertial.drives.seen
    assert np.allclose(np.hypot(*(seen - true)[:, :2].T), 0.02)
    assert np.allclose(np.abs(seen - true)[:, 2], 0.02)
    assert np.allclose(10 * world.observe()[:, :2], seen[:, :2], atol=1e-5)


def test_a_command_arrives_after_the_delay_and_the_speed_ramps():
    world, speeds = started(1, filter="off"), []
    for _ in range(4):
        world.step(np.array([[1.0, 0.0]]))
        speeds.append(world.game.inertial.drives.true[0, 3])
    assert np.allclose(speeds, [0, 0, 0.075, 0.15])


def test_without_the_backup_check_it_touches_and_its_rate_is_blank():
    table = evaluate(PurePursuit(), make_world(20, filter="off", **REAL), 20)
    assert table.collisions.sum() > 0 and table.guard_rate.isna().all()


def test_episodes_depend_neither_on_the_batch_nor_on_a_save():
    one, many = (evaluate(PurePursuit(), make_world(n, max_steps=150, **REAL), 6) for n in (2, 6))
    assert one.equals(many)
    world, copy, random = started(8), make_world(8, **REAL), np.random.default_rng(0)
    for step in range(200):
        actions = ram(world, random)
        if step == 100:
            copy.load_state_dict(world.state_dict())
        outcome = world.step(actions)
        assert step < 100 or (copy.step(actions).reward == outcome.reward).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_world(**REAL, capture_radius=0.35), "Raise capture_radius"),
        (lambda: make_world(**REAL, overspeed=1.2), "no sensors, pose_noise or overspeed"),
        (lambda: make_world(pose_error=0.02), "for a DiffDrive"),
        (lambda: make_parallel_env(robot=DiffDrive()), "Only the pursuer"),
        (lambda: make_world(recovery="all"), "recovery should be a valid boolean"),
    ],
)
def test_what_the_game_cannot_guarantee_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
