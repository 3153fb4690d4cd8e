import numpy as np
import pytest
from scipy.integrate import solve_ivp

from saferl.envs.seat import Seat
from saferl.evaluation.evaluator import evaluate
from saferl.pursuit.chase import ChaseGame, poses_in
from saferl.pursuit.chase_players import BestResponse, Direct
from saferl.pursuit.chase_solver import solve_chase


def test_a_step_agrees_with_an_ode_solver_in_the_pursuers_frame():
    game, slots = ChaseGame(20), np.arange(20)
    game.reset(slots, slots)
    before = poses_in(game.observe("pursuer"))
    pursuer, evader = np.random.default_rng(0).uniform(-1, 1, (2, 20, 2))
    game.step({"pursuer": pursuer, "evader": evader})
    for (x, y, cos, sin), a, b, after in zip(
        before, pursuer, evader, poses_in(game.observe("evader"))
    ):
        v, omega, w, turn = (a[0] + 1) / 2, a[1], (b[0] + 1) / 4, 2.84 * b[1]

        def motion(t, s, v=v, omega=omega, w=w, turn=turn):
            return (
                w * np.cos(s[2]) - v + omega * s[1],
                w * np.sin(s[2]) - omega * s[0],
                turn - omega,
            )

        x, y, theta = solve_ivp(motion, (0, 0.1), (x, y, np.arctan2(sin, cos)), rtol=1e-9).y[:, -1]
        assert np.allclose(after, [x, abs(y), np.cos(theta), np.sign(y) * np.sin(theta)], atol=1e-5)


def test_the_tail_chase_is_exact():
    distances = np.array([1.0, 2.0, 3.0])
    poses = [[distance, 0, 1, 0] for distance in distances]
    assert solve_chase(36)(poses) == pytest.approx((distances - 0.5) / 0.5, abs=1e-3)


def test_finer_grids_agree_better():
    game, slots = ChaseGame(500), np.arange(500)
    game.reset(slots, slots)
    coarse, middle, fine = (solve_chase(n)(poses_in(game.observe("pursuer"))) for n in (18, 36, 72))
    assert abs(fine - middle).mean() < 0.6 * abs(middle - coarse).mean()


def test_a_best_response_earns_what_its_table_promises():
    target, game = Direct("evader"), ChaseGame(200)
    response, promised = BestResponse("pursuer", target, 48), []

    def watch(playing):
        promised.append(response.values(poses_in(game.observe("pursuer"))).mean())

    earned = evaluate(response, Seat(game, "pursuer", target), 200, watch=watch).seconds.mean()
    scripted = evaluate(Direct("pursuer"), Seat(game, "pursuer", target), 200).seconds.mean()
    assert earned == pytest.approx(promised[0], rel=0.05) and earned < scripted
