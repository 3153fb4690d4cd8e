import numpy as np
from scipy.integrate import solve_ivp

from saferl.pursuit.chase import ChaseGame, poses_in


def test_a_step_agrees_with_an_ode_solver_in_the_pursuers_frame():
    game, indices = ChaseGame(20), np.arange(20)
    game.reset(indices, indices)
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
