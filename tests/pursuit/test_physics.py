import ast
import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.envs.schedule import Schedule
from saferl.evaluation.evaluator import evaluate
from saferl.pursuit import contacts
from saferl.pursuit.envs import make_world
from saferl.pursuit.players import PurePursuit
from saferl.pursuit.rules import Player
from saferl.safety.barriers import Barrier
from saferl.safety.hazards import Arena, Disc
from saferl.safety.qp import project
from saferl.safety.robots import Unicycle


def place(robots):
    return robots["x"] + 1j * robots["y"], robots["cos"] + 1j * robots["sin"]


def ram(steps, n=500, **options):
    """Drive flat out at the nearest disc or beside it, among 20 discs.

    Returns the game's count of contacts, and the least clearance at five points of every step by
    the formula for a circle, which is a third piece of geometry.
    """
    world = make_world(n, width=12, height=12, discs=20, capture_radius=0, **options)
    schedule, random, state = Schedule(world, 0), np.random.default_rng(0), world.game.state
    schedule.start()
    counted, least = 0, np.inf
    for step in range(steps // n):
        if step % 40 == 0:
            offset = random.choice([0, 0, 0.3, -0.3, 1.2, -1.2, 3], n)
        position, heading = place(state.robots[:, 0])
        centres = state.discs[..., 0] + 1j * state.discs[..., 1]
        nearest = (np.abs(centres - position[:, None]) - state.discs[..., 2]).argmin(axis=1)
        bearing = np.angle(
            (centres[np.arange(n), nearest] - position) / heading * np.exp(1j * offset)
        )
        outcome = world.step(np.column_stack([np.ones(n), 10 * bearing]))
        counted += outcome.cost.sum()

        v, omega = (state.robots[:, 0][name][:, None] for name in ("v", "omega"))
        t = np.linspace(0.01, 0.05, 5)
        path = position[:, None] + heading[:, None] * v * t * np.sinc(
            omega * t / 2 / np.pi
        ) * np.exp(0.5j * omega * t)
        assert np.abs(path[:, -1] - place(state.robots[:, 0])[0]).max() < 1e-12
        to_discs = np.abs(path[..., None] - centres[:, None]) - state.discs[:, None, :, 2]
        least = min(least, to_discs.min() - 0.15, 5.85 - np.abs([path.real, path.imag]).max())
        schedule.start(np.flatnonzero(outcome.terminated))
    return counted, least


@pytest.mark.parametrize("steps", [150_000, pytest.param(10_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("options", [{}, {"filter": "guard"}], ids=str)
def test_ramming_never_touches(steps, options):
    counted, least = ram(steps, **options)
    # Steering holds the body about a lookahead away. The backup check alone lets it come right up.
    assert counted == 0 and 0 <= least < (1e-6 if "filter" in options else 0.1)


def test_the_unfiltered_control_collides_but_never_passes_through():
    counted, least = ram(100_000, filter=False)
    assert counted > 10_000 and least >= 0


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0.01, 0.5), st.floats(-1.5, 1.5))
@settings(max_examples=500)
def test_the_referee_agrees_with_dense_sampling(a, b, length, turn):
    s, curvature = np.linspace(0, length, 20_001), round(turn, 6) / length
    path = s * np.sinc(curvature * s / 2 / np.pi) * np.exp(0.5j * curvature * s)
    arc, unit = (length, curvature, (path[-1].real, path[-1].imag)), np.exp(3j * b)
    assert contacts.arc_to_point(a, b, *arc) == pytest.approx(
        np.abs(path - complex(a, b)).min(), abs=2e-5
    )
    assert contacts.arc_reach(unit.real, unit.imag, *arc) == pytest.approx(
        (path / unit).real.max(), abs=1e-8
    )


def test_the_referee_imports_nothing_of_the_filter():
    imports = [
        n for n in ast.walk(ast.parse(inspect.getsource(contacts))) if isinstance(n, ast.ImportFrom)
    ]
    assert [node.module for node in imports] == ["core.jit"]


@pytest.mark.parametrize("filters", ["full", "off"])
def test_two_robots_that_ram_each_other_touch_only_when_unfiltered(filters):
    options = {"discs": 0, "capture_radius": 0, "hold": 3, "evader": Player(filter=filters)}
    table = evaluate(
        PurePursuit(), make_world(100, opponent="pure-pursuit", filter=filters, **options)
    )
    assert (
        (table.collisions > 0).mean() == 0
        if filters == "full"
        else (table.collisions > 0).mean() > 0.9
    )


@pytest.mark.parametrize("free_escape", [False, True])
def test_the_game_solves_the_ideal_robots_qp_through_stalls(free_escape):
    world = make_world(1, width=8, height=8, discs=12, capture_radius=0, free_escape=free_escape)
    state, statuses, wheels = world.game.state, set(), Unicycle()
    for seed in range(3):
        world.reset(np.array([0]), np.array([seed]))
        state.robots["x"][0, 1] = 1000  # out of the way: the barrier knows no other robot
        barrier = Barrier(wheels, [Arena(8, 8), *(Disc(*disc) for disc in state.discs[0])])
        for _ in range(300):
            robot = state.robots[0, 0]
            pose = robot["x"], robot["y"], np.arctan2(robot["sin"], robot["cos"])
            (G,), (h_fixed,), (h_gain,) = barrier.constraints(pose)
            escaping = robot["recovering"] > 0
            rows = slice(20 if escaping and free_escape else None)  # the limits and the check
            wanted = 1, wheels.omega_max * robot["turn"] * escaping
            expected = project(wanted, G[rows], (h_fixed + 0.2 * h_gain)[rows], wheels.weights).u
            world.step(np.array([[1.0, 0.0]]))
            assert np.allclose((robot["v"], robot["omega"]), expected, rtol=0, atol=1e-7)
            statuses.add(int(world.game.status("pursuer")[0]))
    assert statuses == {0, 1, 2}
