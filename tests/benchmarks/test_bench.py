from functools import partial

import pytest

from saferl.benchmarks import bench


@pytest.mark.slow
def test_evaluation_is_timed_beside_its_peer(monkeypatch):
    monkeypatch.setattr(bench, "rate", partial(bench.rate, seconds=0))
    pendulum, *ant = bench.evaluation_bench(ant_episodes=2)
    assert pendulum.value > 0 < pendulum.peers["evaluate_policy"]
    assert all("2 x 1,000" in measurement.name for measurement in ant)
