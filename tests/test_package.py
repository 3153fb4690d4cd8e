import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from saferl.analysis.claims import read_ledger
from saferl.runner.status import run_status
from saferl.runner.studies import STUDIES
from saferl.runner.sweep import plan
from saferl.runs.folders import find_runs, read_config

ROOT = Path(__file__).parent.parent


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("saferl", {"torch", "numba", "pandas", "pydantic"}),
        ("saferl.app.cli", {"torch", "pandas", "papermill"}),
        ("saferl.safety.filter", {"torch", "stable_baselines3"}),
        ("saferl.pursuit.envs", {"torch", "nbdev"}),
    ],
)
def test_imports_stay_light(module, unwanted):
    assert not unwanted & set(python(f"import sys, {module}; print(*sys.modules)").split())


@pytest.mark.parametrize("order", ["saferl, gymnasium", "gymnasium, saferl"])
def test_the_environment_is_registered_in_either_import_order(order):
    assert python(f"import {order}; print('saferl/Pursuit-v0' in gymnasium.registry)") == "True\n"


@pytest.mark.parametrize("study", read_ledger(ROOT / "papers/claims.toml").studies)
def test_stored_studies_are_whole_and_are_the_declared_ones(study):
    planned = plan(STUDIES[study], ROOT / "runs")
    assert not planned.remaining
    assert set(find_runs((ROOT / "runs" / study).resolve())) == set(planned.runs)
    for folder in planned.runs:
        assert run_status(folder).health == "finished"
        assert read_config(folder)["git"]["dirty"] is False


def test_nothing_published_names_a_machine():
    files = [
        *ROOT.glob("runs/*/*/*/*/[cm]*.json"),
        *ROOT.glob("nbs/*.ipynb"),
        *ROOT.glob("nbs/*/*.ipynb"),
        *ROOT.glob("nbs/lib/*/*.ipynb"),
    ]
    assert len(files) > 100
    for path in files:
        text = re.sub(r'"image/\w+": "[^"]*"', "", json.dumps(json.loads(path.read_text())))
        assert not re.search(r"""[\s"'](/home|/Users|/root|/tmp|/work)/""", text), path


def test_the_filter_runs_where_gymnasium_is_not_installed():
    code = "import sys; sys.modules['gymnasium'] = None; from saferl import SafetyFilter as F"
    assert python(f"{code}; print(F.__name__)") == "SafetyFilter\n"


def test_no_record_loads_torch_or_numba():
    code = "import sys; from saferl.runs.experiments import EXPERIMENTS as E; [*E.values()]"
    assert not {"torch", "numba"} & set(python(f"{code}; print(*sys.modules)").split())
