"""A parameters cell means the same in JupyterLab, to papermill and to the command line."""

import dis
import re
from dataclasses import replace
from pathlib import Path

import nbclient
import pytest
from nbformat import v4

from saferl.core.errors import InputError
from saferl.runner.notebooks import find_notebook
from saferl.runs.experiments import EXPERIMENTS

ROOT = Path(__file__).parents[2]


def edited(line):
    notebook = find_notebook("train_pursuer")
    text, count = re.subn(r'"timesteps = .*', lambda _: f'"{line}\\n",', notebook.text)
    assert count == 1
    return replace(notebook, text=text).config


@pytest.mark.parametrize("line", ["timesteps = 2e5", "timesteps: int = 200000  # a = b"])
def test_a_retyped_parameter_keeps_its_type_and_range(line):
    assert repr(edited(line).of({}).timesteps) == "200000"
    with pytest.raises(InputError, match="timesteps should be greater"):
        edited(line).of({"timesteps": -1})


@pytest.mark.parametrize(
    ("line", "told"),
    [("timestep = 5", "Did you mean 'timesteps'"), ("timesteps = exit()", "a plain value")],
)
def test_a_cell_that_is_misspelt_or_is_code_is_refused(line, told):
    with pytest.raises(InputError, match=told):
        edited(line)


def test_cells_may_be_edited_and_run_again_in_one_kernel():
    imports, cell, check = (c.source for c in find_notebook("train_pursuer").code()[:3])
    check = check.splitlines()[0] + "\nprint(p.margin, p.gamma)"
    steps = [
        (f"{imports}\nmargin = 7", None),  # a variable of the user's is no parameter
        (f"{cell}\nmargn = 0.2", "Did you mean 'margin'"),
        (f"{cell}\nmargin = 0.2", "0.2 0.3"),
        ("unrelated = 1", "0.2 0.3"),
        (cell.replace('"filter"', '"cbf-beta"'), "0.0 1.0"),
        (f"{cell}\nwind = 1", "Unknown parameter 'wind'"),
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(s) for x, _ in steps for s in (x, check)])
    nbclient.execute(notebook, allow_errors=True, kernel_name="python3")
    for (_, expected), answer in zip(steps, notebook.cells[1::2]):
        told = answer.outputs[0].get("text") or answer.outputs[0].evalue
        assert (expected or "has not run") in told


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_cell_shows_about_a_dozen_parameters_and_no_later_cell_overwrites_one(name):
    notebook = find_notebook(name)
    config, cells = notebook.config, notebook.code()
    assert config is EXPERIMENTS[name].config and {"seed", "out"} <= {*config.in_cell}
    assert len(config.in_cell) <= 14 and all(f.description for f in config.model_fields.values())
    later = (c.source for c in cells if "parameters" not in c.metadata.get("tags", []))
    code = compile("\n".join(later), name, "exec")
    stored = {i.argval for i in dis.get_instructions(code) if i.opname == "STORE_NAME"}
    assert not stored & config.model_fields.keys()


def test_the_reference_page_gives_every_default():
    page = (ROOT / "docs/parameters.md").read_text()
    for section in page.split("\n## ")[1:]:
        shown = {}
        for name, text in re.findall(r"^\| `(\w+)` \| `(.*?)` \|", section, re.M):
            # A default may depend on one above it.
            shown[name] = eval(text.replace("\\|", "|").replace("\\<", "<"), {}, shown)
        assert shown == dict(find_notebook(section.split()[0]).config.of({}))
