import contextlib

import numpy as np
import pytest

from saferl.core.errors import RunError
from saferl.evaluation.evaluator import evaluate
from saferl.town.drivers import TOWN_DRIVERS, RuleBased
from saferl.town.sumo_traffic import make_sumo_world

libsumo = pytest.importorskip("libsumo")


def test_sumo_has_our_lanes_and_the_baseline_drives_them(town):
    with contextlib.closing(make_sumo_world(town=town, vehicles=20, route=120)) as world:
        table = evaluate(RuleBased(), world, 2)
        links = town.network.lanes[town.network.lanes["connector"] == 0]
        theirs = [libsumo.lane.getLength(f"{k}_0") for k in range(len(links))]
        assert libsumo.vehicle.getIDCount() == 21
    assert np.allclose(theirs, links["length"], atol=0.1) and (table.driving_score == 100).all()


def test_a_seed_repeats_and_a_crash_is_seen():
    with contextlib.closing(make_sumo_world(vehicles=60, shield=False)) as world:
        first, again = (evaluate(TOWN_DRIVERS["flat-out"], world, 3) for _ in range(2))
    assert first.equals(again) and first.at_fault.any()


def test_a_world_says_so_when_another_has_taken_its_sumo():
    with contextlib.ExitStack() as stack:
        worlds = [
            stack.enter_context(contextlib.closing(make_sumo_world(vehicles=2))) for _ in "ab"
        ]
        for world in worlds:
            world.reset(np.array([0]), np.array([0]))
        with pytest.raises(RunError, match="one at a time"):
            worlds[0].step(np.zeros((1, 2)))
