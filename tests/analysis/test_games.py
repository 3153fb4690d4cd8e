import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from saferl.analysis.games import nash_conv, solve
from saferl.core.errors import InputError

matrices = arrays(
    int, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.integers(-5, 5)
)


@given(matrices, st.sampled_from([1e-9, 1, 1e9]))
def test_no_pure_strategy_gains_against_the_solution(payoff, unit):
    row, column, value = solve(payoff * unit)
    assert (payoff @ column).max() <= value / unit + 1e-7 <= (row @ payoff).min() + 2e-7
    assert nash_conv(payoff, row, column) < 1e-7


def test_a_game_without_a_saddle_point_matches_its_closed_form():
    a, b, c, d = 3, -1, -2, 4
    row, column, value = solve([[a, b], [c, d]])
    total = a - b - c + d
    assert np.allclose([row[0], column[0], value], np.array([d - c, d - b, a * d - b * c]) / total)


@pytest.mark.parametrize(
    "payoff", [[], [1, 2], [[1, 2], [3]], [["a"]], [[np.inf]], np.ones((2001, 1))]
)
def test_a_bad_matrix_is_named(payoff):
    with pytest.raises(InputError):
        solve(payoff)


@pytest.mark.parametrize("row", [[1], [0.5, 0.6], [2, -1]])
def test_a_bad_strategy_is_named(row):
    with pytest.raises(InputError, match="row must be 2 probabilities"):
        nash_conv(np.eye(2), row, [1, 0])
