import daqp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, nnls

from saferl.core.errors import InputError
from saferl.safety.qp import project, solve_three


def feasible_problems(n, m, seed=0):
    random = np.random.default_rng(seed)
    G, inside = random.normal(size=(n, m, 2)), random.normal(size=(n, 2))
    h = np.einsum("nmd,nd->nm", G, inside) + random.exponential(size=(n, m))
    return 3 * random.normal(size=(n, 2)), G, h


def by_daqp(u, G, h, weights):
    w = np.array(weights, float)
    x, _, flag, _ = daqp.solve(np.diag(w), -w * u, G.copy(), h.copy(), primal_tol=1e-12)
    assert flag == 1
    return x


@pytest.mark.parametrize("weights", [(1, 1), (150, 1), (1, 1e4)])
def test_agrees_with_daqp_with_and_without_degenerate_constraints(weights):
    u, G, h = feasible_problems(2000, 8)
    expected = np.array([by_daqp(*problem, weights) for problem in zip(u, G, h)])
    assert np.abs(project(u, G, h, weights).u - expected).max() < 1e-9

    random = np.random.default_rng(1)
    scale = 10.0 ** random.uniform(-100, 100, h.shape)
    zero, duplicate, parallel, scaled = (
        (0 * G, 0 * h),
        (G, h),
        (3 * G, 3 * h + 1),
        (G * scale[..., None], h * scale),
    )
    order = random.permutation(32)
    G, h = (np.hstack(parts)[:, order] for parts in zip(zero, duplicate, parallel, scaled))
    result = project(u, G, h, weights)
    assert result.feasible.all()
    assert np.abs(result.u - expected).max() < 1e-9


def test_a_feasible_set_that_is_one_point_or_one_line():
    random = np.random.default_rng(0)
    u, point = random.normal(size=(2, 5000, 2))
    angle = random.uniform(0, 7, (5000, 1)) + np.array([0, 2, 4, 5])
    G = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
    h = np.einsum("nmd,nd->nm", G, point)
    assert np.abs(project(u, G, h).u - point).max() < 1e-9

    on_line = u - G[:, 0] * (np.sum(G[:, 0] * u, axis=1) - h[:, 0])[:, None]
    line = np.stack([G[:, 0], -3 * G[:, 0]], axis=1), np.stack([h[:, 0], -3 * h[:, 0]], axis=1)
    assert np.abs(project(u, *line).u - on_line).max() < 1e-9


small = st.integers(-3, 3)  # whole numbers make ties, zeros and parallels common


@given(st.tuples(small, small), st.lists(st.tuples(small, small, small), min_size=1, max_size=7))
def test_feasibility_is_a_linear_programs_and_solutions_meet_kkt(u, rows):
    G, h = np.array(rows, float)[:, :2], np.array(rows, float)[:, 2]
    x, feasible, _ = project(u, G, h, (2, 1))
    assert feasible == (linprog([0, 0], G, h, bounds=(None, None)).status == 0)
    if feasible:
        assert (G @ x <= h + 1e-12).all()
        tight = G * (G @ x > h - 1e-9)[:, None]
        assert nnls(tight.T, (2, 1) * (u - x))[1] < 1e-9
    else:
        assert np.isnan(x).all()


def test_one_infeasible_problem_leaves_the_others_alone():
    u, G, h = feasible_problems(256, 6)
    before = project(u, G, h).u
    G[7, :2], h[7, :2] = [[1, 0], [-1, 0]], -1
    after = project(u, G, h)
    assert np.flatnonzero(~after.feasible).tolist() == [7]
    assert (np.delete(after.u, 7, 0) == np.delete(before, 7, 0)).all()


def test_no_constraints_no_problems_and_constraints_switched_off():
    assert project([1, 2], np.zeros((0, 2)), []).u.tolist() == [1, 2]
    assert project(np.zeros((0, 2)), np.zeros((0, 3, 2)), np.zeros((0, 3))).u.shape == (0, 2)
    assert project([1, 2], [[0, 1], [1, 0]], [np.inf, 0]).u.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"u": [0, 0, 0]}, "u must have shape"),
        ({"u": [np.inf, 0]}, "u holds NaN"),
        ({"G": [[np.nan, 1]]}, "G holds NaN"),
        ({"G": [[1, 1, 1]]}, "G must have shape"),
        ({"h": [np.nan]}, "h holds NaN"),
        ({"h": [1, 2]}, "h must have one entry"),
        ({"u": np.zeros((3, 2)), "h": np.ones((2, 1))}, "batch sizes differ"),
        ({"weights": (1, 0)}, "weights must be"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        project(**{"u": [0, 0], "G": [[1, 1]], "h": [1]} | change)


@given(st.integers(1, 12), st.integers(0, 30), st.integers(0, 10**6))
def test_any_number_of_variables_agrees_with_least_distance_programming(size, rows, seed):
    random = np.random.default_rng(seed)
    G, u, w = (
        random.normal(size=(rows, size)),
        3 * random.normal(size=size),
        random.uniform(0.1, 9, size),
    )
    h = G @ random.normal(size=size) + random.random(rows)
    expected = u
    if rows:  # Lawson and Hanson: the nearest point follows from one non-negative least squares
        E = np.vstack([-(G / np.sqrt(w)).T, G @ u - h])
        residual = E @ nnls(E, np.eye(size + 1)[-1], maxiter=1000)[0] - np.eye(size + 1)[-1]
        expected = u - residual[:-1] / residual[-1] / np.sqrt(w)
    scale = 10.0 ** random.integers(-8, 9, rows)
    G, h = (
        np.vstack([G * scale[:, None], G, np.zeros((1, size)), G]),
        [*h * scale, *h, 0, *h + np.inf],
    )
    assert np.allclose(project(u, G, h, w).u, expected, atol=1e-7)
    if size == 3:
        assert np.allclose(
            solve_three(u, G[rows : -rows or None], np.array(h[rows : -rows or None])),
            project(u, G, h).u,
            atol=1e-7,
        )


def test_beyond_two_variables_the_infeasible_is_flagged_and_thirteen_are_refused():
    G = [[1, 1, 1], [-1, -1, -1], [0, 0, 0]]
    result = project(np.zeros(3), G, [[-3, 0, 0], [-3, 4, 0], [1, 1, -1]])
    assert result.feasible.tolist() == [False, True, False] and np.isnan(result.u[[0, 2]]).all()
    assert np.allclose(result.u[1], -1) and result.active[1].tolist() == [0, -1, -1]
    with pytest.raises(InputError, match="1 to 12 variables"):
        project(np.zeros(13), np.zeros((1, 13)), [1])
