import pkgutil
import re
import runpy
import shlex
import tomllib
from pathlib import Path

import nbformat
import pytest

import saferl
from saferl.app.cli import make_parser
from saferl.app.commands import assignments
from saferl.runner.notebooks import find_notebook
from saferl.runner.studies import adjust, find_study, notebook_of

ROOT = Path(__file__).parent.parent


def run_examples(page):
    scope = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S):
        exec(block, scope)
    return scope


@pytest.mark.parametrize(
    ("page", "works"),
    [
        ("library.md", lambda made: made["table"].collisions.sum() == 0),
        ("safety.md", lambda made: str(made["status"]) == "corrected" and made["action"][0] < 0.6),
        ("safety-study.md", lambda made: len(made["envs"].reset(seed=0)[0]) == 256),
        ("safety-gym.md", lambda made: made["world"].horizon == 1000),
        ("barn.md", lambda made: made["observation"] in made["env"].observation_space),
        ("driving.md", lambda made: made["table"].success.all()),
        ("statistics.md", lambda made: made["result"].verdict == "better"),
        pytest.param(
            "selfplay.md",
            lambda made: made["env"].action_space.contains(made["action"]),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_pages_examples_run(page, works, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").symlink_to(ROOT / "runs")
    assert works(run_examples(page))


def test_every_dotted_name_that_the_manual_shows_exists_and_reads_as_plain_text():
    names = runpy.run_path(str(ROOT / "scripts/docs.py"))["documented_names"](ROOT)
    assert {"saferl.pursuit.envs.make_world", "saferl.analysis.tables.to_latex"} < set(names)
    for name in [*names, *(f"saferl.{name}" for name in saferl.__all__)]:
        assert "](" not in (pkgutil.resolve_name(name).__doc__ or ""), name


def shown_commands():
    texts = [page.read_text() for page in ROOT.glob("docs/*.md")]
    for path in ROOT.glob("nbs/experiments/*.ipynb"):
        texts += [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown"]
    return sorted(
        {*re.findall(r"(?m)^ *saferl ([a-z]+ [^#`\n]*?[^ .,]) *(?:#.*)?$", "\n".join(texts))}
    )


@pytest.mark.parametrize("line", [line for line in shown_commands() if "swing" not in line])
def test_a_shown_command_has_real_flags_and_parameters(line):
    asked = make_parser().parse_args(words := shlex.split(line))
    if words[0] == "run":
        find_notebook(asked.notebook).config.of(assignments(asked.parameters))
    elif words[0] == "sweep":
        changes = assignments(asked.parameters)
        study = adjust(find_study(asked.study), changes, asked.seeds, asked.scenario, asked.method)
        for parameters in study.runs().values():
            notebook_of(study).config.of(parameters)


def test_the_readmes_example_runs_and_prints_what_it_says(capsys):
    (block,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    exec(block, scope := {})
    assert capsys.readouterr().out.startswith("corrected The") and scope["action"][0] < 0.8


def test_the_library_page_lists_exactly_the_top_level_names():
    section = (ROOT / "docs/library.md").read_text().split("\n## ")[1]
    table = "".join(re.findall(r"^\|.*", section, re.M))
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(saferl.__all__)


def test_the_readme_links_to_every_page_of_the_manual():
    linked = set(re.findall(r"\(docs/([\w.-]+)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_table_of_floors_is_the_enforced_one():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    layers = reversed(contracts["contracts"][0]["layers"])
    enforced = {str(floor): re.findall(r"\w+", layer) for floor, layer in enumerate(layers)}
    rows = re.findall(r"^\| (\d+) \|(.*?)\|", (ROOT / "docs/development.md").read_text(), re.M)
    assert {floor: re.findall(r"\w+", names) for floor, names in rows} == enforced


@pytest.mark.parametrize("path", sorted(ROOT.glob("nbs/analysis/*.ipynb")), ids=lambda p: p.stem)
def test_an_analysis_captions_its_tables_and_aligns_their_numbers(path):
    outputs = [
        output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])
    ]
    shown = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    assert (tables := [text for text in shown if "\n| " in text])
    for text in tables:
        caption, _, header, rule, *rows = text.strip().splitlines()
        assert re.fullmatch(r"\*\*.+\*\*", caption), text
        for name, line, *cells in zip(*(row.split("|")[1:-1] for row in (header, rule, *rows))):
            numeric = not re.search("[a-df-zA-Z]", "".join(cells))
            assert name.strip() and (line.strip().endswith(":") or not numeric), (caption, name)
