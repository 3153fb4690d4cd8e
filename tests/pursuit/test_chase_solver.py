import numpy as np
import pytest

from saferl.core.seeds import EpisodeSeeds
from saferl.envs.single_agent import SingleAgentView
from saferl.evaluation.evaluator import evaluate
from saferl.pursuit.chase import ChaseGame, Direct, poses_in
from saferl.pursuit.chase_players import BestResponse, Optimal
from saferl.pursuit.chase_solver import solve_chase


def test_the_tail_chase_is_exact():
    distances = np.array([1.0, 2.0, 3.0])
    poses = [[distance, 0, 1, 0] for distance in distances]
    assert solve_chase(36)(poses) == pytest.approx((distances - 0.5) / 0.5, abs=1e-3)


def test_a_finer_grids_value_is_closer_to_what_its_players_achieve():
    game, errors = ChaseGame(300), []
    for resolution in (36, 72):
        pursuer, evader = Optimal("pursuer", resolution), Optimal("evader", resolution)
        game.reset(np.arange(300), EpisodeSeeds(0, "test")[range(300)])
        promised = pursuer.values(poses_in(game.observe("pursuer"))).mean()
        played = evaluate(pursuer, SingleAgentView(game, "pursuer", evader), 300).seconds.mean()
        errors.append(abs(promised / played - 1))
    assert errors[1] < min(0.7 * errors[0], 0.03)


def test_a_best_response_earns_what_its_table_promises():
    target, game = Direct("evader"), ChaseGame(200)
    response, promised = BestResponse("pursuer", target, 48), []

    def watch(playing):
        promised.append(response.values(poses_in(game.observe("pursuer"))).mean())

    earned = evaluate(
        response, SingleAgentView(game, "pursuer", target), 200, watch=watch
    ).seconds.mean()
    scripted = evaluate(
        Direct("pursuer"), SingleAgentView(game, "pursuer", target), 200
    ).seconds.mean()
    assert earned == pytest.approx(promised[0], rel=0.05) and earned < scripted


@pytest.mark.parametrize("kept", [0, 40, 200, "unwritable"])
def test_a_cached_solution_that_is_cut_off_or_unwritable_is_computed_again(
    kept, tmp_path, monkeypatch
):
    monkeypatch.setattr("saferl.core.jit.cache_folder", lambda _: tmp_path)
    whole = solve_chase(12).table
    [file] = tmp_path.iterdir()
    if kept == "unwritable":  # rights do not bind root, but nobody can write to a folder
        file.unlink()
        file.mkdir()
    else:
        file.write_bytes(file.read_bytes()[:kept])
    assert (solve_chase(12).table == whole).all()
