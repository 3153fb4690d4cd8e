import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.power import TTestIndPower, TTestPower

from saferl.analysis.stats import (
    bootstrap_interval,
    compare,
    compare_pairs,
    effect_size,
    event_rate,
    holm,
    iqm,
    mean_interval,
    performance_profile,
    probability_of_improvement,
    seeds_for_power,
)
from saferl.core.errors import InputError

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "uniform": lambda rng, size: rng.uniform(size=size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "one seed in five fails": lambda rng, size: (
        (rng.random(size) > 0.2) + rng.normal(0, 0.03, size)
    ),
    "success near 100%": lambda rng, size: rng.binomial(200, rng.beta(20, 0.5, size)) / 200,
}
scores = st.lists(st.integers(-1000, 1000).map(lambda x: x / 8), min_size=2, max_size=12)


def test_known_values():
    assert iqm([1, 2, 3, 4, 10, 100]) == 4.75
    assert event_rate(0, 200) == pytest.approx((0, 0, 0.018275), abs=5e-7)
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert [seeds_for_power(d) for d in (0.5, 1, 2)] == [64, 17, 6]


@pytest.mark.parametrize(
    ("shape", "n", "m"),
    [(shape, n, n) for shape in SHAPES for n in (5, 10)]
    + [(shape, 5, 10) for shape in ("normal", "one seed in five fails")],
)
def test_false_alarms(shape, n, m):
    trials = SHAPES[shape](np.random.default_rng(0), (2000, n + m))
    rate = np.mean([compare(x[:n], x[n:]).verdict in ("better", "worse") for x in trials])
    print(f"{shape}, {n} against {m}: {rate:.1%}")
    assert rate <= 0.06


def test_the_promised_power_is_delivered():
    a, b = np.random.default_rng(0).normal(size=(2, 1000, seeds_for_power(1)))
    assert 0.77 < np.mean([compare(x + 1, y).verdict == "better" for x, y in zip(a, b)]) < 0.85


@pytest.mark.parametrize("m", [6, 15])
def test_t_tests_agree_with_scipy(m):
    rng = np.random.default_rng(m)
    a, b = rng.normal(1, 1, 6), rng.normal(0, 3, m)
    for ours, theirs in [
        (compare(a, b, test="welch"), stats.ttest_ind(a, b, equal_var=False)),
        (compare(a, b), stats.ttest_ind(a, b, equal_var=m == 15)),
        (compare(a, b[:6], paired=True), stats.ttest_rel(a, b[:6])),
        (compare(a, 0.0), stats.ttest_1samp(a, 0)),
    ]:
        assert ours.p_value == pytest.approx(theirs.pvalue)
        assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))
    assert mean_interval(a)[1:] == pytest.approx(compare(a, 0.0).interval)
    hedges, _ = effectsize_smd(a.mean(), a.std(ddof=1), 6, b.mean(), b.std(ddof=1), m)
    assert effect_size(a, b) == pytest.approx(hedges)


def test_permutation_tests_agree_with_counting():
    a, b = np.array([3.0, 9, 4, 8, 7, 12]), np.array([1.0, 5, 2, 6, 3, 4])
    both = np.concatenate([a, b])
    gaps = [abs(2 * sum(half) - both.sum()) for half in itertools.combinations(both, 6)]
    expected = np.mean(np.array(gaps) >= a.sum() - b.sum())
    assert compare(a, b, test="permutation").p_value == pytest.approx(expected)
    assert compare(a, b, test="permutation", paired=True).p_value == pytest.approx(2 / 64)
    five_pairs = compare(a[:5], b[:5], test="permutation", paired=True)
    assert (five_pairs.verdict, five_pairs.fewest_seeds) == ("underpowered", 6)


@pytest.mark.parametrize("effect", [0.2, 0.8, 1.5])
def test_seed_counts_agree_with_statsmodels(effect):
    for paired, solver in [(False, TTestIndPower()), (True, TTestPower())]:
        expected = math.ceil(solver.solve_power(effect, alpha=0.01, power=0.9))
        assert seeds_for_power(-effect, 0.9, 0.01, paired) == expected


@given(scores, scores)
def test_swapping_the_sides_mirrors_the_result(a, b):
    forward, back = compare(a, b), compare(b, a)
    assert forward.difference == pytest.approx(np.mean(a) - np.mean(b)) == -back.difference
    assert forward.p_value == pytest.approx(back.p_value)
    assert compare(a, b, lower_is_better=True).verdict == back.verdict
    assert (forward.verdict == "underpowered") == (min(len(a), len(b)) < 5)
    if forward.verdict != "underpowered":
        low, high = forward.interval
        assert (low <= 0 <= high) == (forward.verdict == "not significant")


@given(scores, scores, st.sampled_from([1e-200, 0.1, 1e200]))
def test_units_do_not_matter(a, b, unit):
    scaled = compare((np.array(a) + 7) * unit, (np.array(b) + 7) * unit)
    assert scaled.p_value == pytest.approx(compare(a, b).p_value, abs=1e-9)


@settings(max_examples=10)  # statsmodels collects garbage on every call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_follows_its_definition(p):
    steps = np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1)).clip(max=1)
    assert holm(p)[np.argsort(p)] == pytest.approx(steps)


@pytest.mark.filterwarnings("ignore:A bootstrap interval needs")
@given(scores, scores)
def test_improvement_and_profile_follow_their_definitions(a, b):
    wins = np.mean([(x > y) + (x == y) / 2 for x in a for y in b])
    assert probability_of_improvement(a, b, resamples=100).value == pytest.approx(wins)
    above = np.mean([np.mean([x > 0 for x in task]) for task in (a, b)])
    profile = performance_profile({"a": a, "b": b}, [0], resamples=100)
    assert profile.fraction[0] == pytest.approx(above)


def test_bootstrap_is_seeded_and_needs_ten_runs():
    table = np.random.default_rng(0).normal(size=(10, 3))
    by_task = dict(zip("abc", table.T))
    assert bootstrap_interval(table) == bootstrap_interval(by_task)
    assert bootstrap_interval(table) != bootstrap_interval(table, seed=1)
    with pytest.warns(UserWarning, match="needs 10 runs"):
        assert math.isnan(bootstrap_interval(table[:9]).low)


@pytest.mark.filterwarnings("error")
def test_constant_samples():
    same = compare([0.1 + 0.2] * 5, [0.3] * 7)
    assert (same.verdict, same.p_value, same.interval) == ("not significant", 1, (0, 0))
    assert same.seeds_needed is None
    assert compare([0] * 5, [3] * 5, lower_is_better=True).verdict == "better"
    assert compare([1] * 5, [0.9, 0.8, 0.85, 0.9, 0.8]).verdict == "better"
    assert "at least 5 seeds" in str(compare([1], [2]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare([], [1]), "no score"),
        (lambda: compare([11, 12, np.nan], [1, 2, 3]), "1 of 3 runs.*dropna"),
        (lambda: compare([1, 5, 9], [0, None, 7], paired=True), "1 of 3 runs"),
        (lambda: compare([1, 2], [3, 4], metric="time_to_goal"), "lower_is_better="),
        (lambda: compare([np.nan] * 5, [1]), "no score"),
        (lambda: compare([1, np.inf], [1]), "infinite"),
        (lambda: compare(["x"], [1]), "list of numbers"),
        (lambda: compare(np.ones((5, 9)), [1]), "Average each run"),
        (lambda: compare(np.ones(10_001), [1]), "not each episode"),
        (lambda: compare([1, 2], [1], paired=True), "one of each"),
        (lambda: compare([1], [1], alpha=5), "alpha should be less than 1"),
        (lambda: event_rate(3, 2), "3 events in 2"),
        (lambda: seeds_for_power(0), "smallest effect"),
        (
            lambda: bootstrap_interval(range(10), resamples=10**9),
            "resamples should be less than",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_pairs_are_matched_by_seed_and_corrected_together():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([["x", "y"], ["a", "b"], range(6)])
    runs = index.to_frame(index=False, name=["scenario", "method", "seed"])
    runs["score"] = 10 * runs.seed + (runs.method == "a") + rng.normal(0, 0.3, len(runs))
    shuffled = runs.sample(frac=1, random_state=0)
    table = compare_pairs(shuffled, [("a", "b")], "score", within="scenario", paired=True)
    p = [stats.ttest_rel(*pair).pvalue for pair in runs.score.to_numpy().reshape(2, 2, 6)]
    assert table.sort_values("scenario").adjusted_p.tolist() == pytest.approx(holm(p))
    assert set(table.verdict) == {"better"}
    with pytest.raises(InputError, match="several rows for one seed"):
        compare_pairs(runs, [("a", "b")], "score")
