from pathlib import Path

import pytest

from saferl.runs.folders import Run


@pytest.fixture(scope="session")
def real_logs():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data" / "logs"
    if not folder.is_dir():
        pytest.skip("other people's logs are not in ../shared/data/logs")
    return folder


@pytest.fixture
def make_run(tmp_path):
    """Store a run of three test episodes whose mean return is `score`."""

    def make_run(where, seed, score, finish=True, **parameters):
        folder = tmp_path / where / f"seed-{seed}"
        run = Run("example", {"seed": seed, "timesteps": 1000, "out": folder, **parameters})
        episodes = [{"episode": k, "episode_return": score + k - 1} for k in range(3)]
        run.write_table("episodes", episodes)
        run.write_table("progress", [{"step": 512}, {"step": 1024, "episode_return": score - 9}])
        if finish:
            run.finish({"episode_return": score, "collisions": score / 10, "timesteps": 1024})
        return folder

    return make_run
