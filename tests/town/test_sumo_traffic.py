import contextlib

import numpy as np
import pytest

from saferl.core.errors import RunError
from saferl.evaluation.evaluator import evaluate
from saferl.town.drivers import TOWN_DRIVERS, RuleBased
from saferl.town.sumo_traffic import lanes_of_edges, make_sumo_world

libsumo = pytest.importorskip("libsumo")


def test_sumo_has_our_lanes_and_the_baseline_drives_them(town):
    with contextlib.closing(make_sumo_world(town=town, vehicles=20, route=120)) as world:
        table = evaluate(RuleBased(), world, 2)
        places = lanes_of_edges(town)
        theirs = [libsumo.lane.getShape("{}_{}".format(*place)) for place in places.values()]
        assert libsumo.vehicle.getIDCount() == 21
    ours = [town.lanes[link].points[[0, -1]] for link in places]
    assert np.allclose([(shape[0], shape[-1]) for shape in theirs], ours, atol=0.3)
    assert (table.driving_score == 100).all()


def test_sumo_s_drivers_change_lane_on_a_map_with_dead_ends(sumo_map):
    file = sumo_map("--grid --grid.number 2 --grid.attach-length 150 --default.lanenumber 2")
    with contextlib.closing(make_sumo_world(town=file, vehicles=40, route=200)) as world:
        changing = []
        table = evaluate(
            RuleBased(), world, 4, watch=lambda _: changing.append(world.cars["span"][1:].any())
        )
    assert table.success.all() and table.lane_changes.any() and any(changing)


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
