from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_safety_analysis_rebuilds_the_published_tables(call, tmp_path):
    status, _, errors = call("saferl", "run", "safety", f"runs={ROOT / 'runs'}", "--out", "made")
    assert status == 0, errors
    published = {path.name: path for path in (ROOT / "papers/figures").glob("safety_*")}
    assert {path.name for path in (tmp_path / "made").iterdir()} == set(published)
    # The other tables replay episodes, and so may differ by a machine's rounding.
    for table in ("tuning", "capture", "contacts", "interventions", "swapped", "gamma", "faults"):
        name = f"safety_{table}.md"
        assert (tmp_path / "made" / name).read_text() == published[name].read_text(), name
