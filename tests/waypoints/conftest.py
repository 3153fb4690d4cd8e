from pathlib import Path

import pytest

from saferl.waypoints.features import cut_windows
from saferl.waypoints.planners import fit_road_ridge
from saferl.waypoints.recordings import generate_tracks, make_recordings


@pytest.fixture(scope="session")
def openacc():
    folder = Path(__file__).parents[3] / "shared" / "data" / "openacc"
    if not folder.is_dir():
        pytest.skip("the OpenACC files are not in ../shared/data/openacc")
    return folder


@pytest.fixture(scope="session")
def recordings():
    return make_recordings(generate_tracks(seed, seconds=80) for seed in range(4))


@pytest.fixture(scope="session")
def unseen():
    return make_recordings(generate_tracks(10))


@pytest.fixture(scope="session")
def ridge(recordings):
    return fit_road_ridge(cut_windows(recordings, 3, push=0.15))
