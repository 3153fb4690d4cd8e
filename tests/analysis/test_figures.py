import subprocess
import sys

import pytest

from saferl.analysis.figures import METHOD_STYLES, colour, label
from saferl.runs.experiments import EXPERIMENTS


@pytest.mark.parametrize(
    ("method", "printed"),
    [("idm-mobil", "IDM + MOBIL"), ("evader", "Evader"), ("population", "PSRO")],
)
def test_a_task_names_its_own_methods(method, printed):
    assert method not in METHOD_STYLES and label(method) == printed


def test_one_printed_name_has_one_colour_and_shares_it_with_no_other():
    methods = [*METHOD_STYLES, *(name for one in EXPERIMENTS.values() for name in one.labels)]
    pairs = {(label(method), colour(method)) for method in methods}
    assert len(pairs) == len(dict(pairs)) == len({shade for _, shade in pairs})


@pytest.mark.parametrize(
    ("method", "heavy"), [("ppo", {"pandas", "scipy", "matplotlib"}), ("in no record", set())]
)
def test_a_label_needs_neither_torch_nor_numba(method, heavy):
    code = "import sys, saferl.app.compare; from saferl.analysis.figures import label; "
    code += f"label({method!r}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"torch", "numba", *heavy} & set(done.stdout.split())
