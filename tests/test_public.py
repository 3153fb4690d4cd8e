"""The names at the top level: they complete, type-check, and explain themselves with examples."""

import doctest
import inspect
import re
import subprocess
import sys
import tomllib
from enum import Enum
from pathlib import Path

import pytest
import yaml

import saferl

ROOT = Path(__file__).resolve().parent.parent


def section(docstring, *titles):
    pattern = rf"^(?:{'|'.join(titles)}):\n((?:(?: .*)?\n)*)"
    return "".join(re.findall(pattern, inspect.cleandoc(docstring or "") + "\n", re.M))


def unexplained(thing):
    """The arguments of a function or a constructor that its docstring gives no entry."""
    if inspect.isclass(thing) and (issubclass(thing, Enum | Exception) or _is_protocol(thing)):
        return []
    docstrings = [thing.__doc__, *([thing.__init__.__doc__] if inspect.isclass(thing) else [])]
    entries = "".join(section(text, "Args", "Attributes") for text in docstrings)
    heads = " ".join(re.findall(r"^    (\S[^:\n]*):\s+\S", entries, re.M))
    named = re.findall(r"\w+", re.sub(r"\(.*?\)", "", heads))
    return [name for name in inspect.signature(thing).parameters if name not in named]


def _is_protocol(cls):
    return getattr(cls, "_is_protocol", False)


def test_an_argument_that_is_only_mentioned_counts_as_unexplained():
    def example(a, b, c, d, *rest):
        """Uses `c`.

        Args:
            a, b (d): Two numbers, unlike
                c: this.
            *rest: Others.

        Returns:
            d: A number.
        """

    assert unexplained(example) == ["c", "d"]


@pytest.mark.parametrize("name", saferl.__all__)
def test_each_name_explains_its_arguments_and_its_example_runs(name, tmp_path, monkeypatch):
    thing, report = getattr(saferl, name), []
    assert not unexplained(thing)
    assert ">>>" in section(thing.__doc__, "Examples")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(False, False, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(thing, name, globs={}):
        runner.run(example, out=report.append)
    assert runner.tries and not runner.failures, "".join(report)


def test_names_and_modules_complete_and_a_misspelt_one_is_an_attribute_error():
    assert {*saferl.__all__, "selfplay"} <= set(dir(saferl))
    assert "profiles" in dir(saferl.selfplay)
    assert not hasattr(saferl, "SafetyFiltre") and not hasattr(saferl.selfplay, "profile")


def test_no_name_hides_a_package():
    assert not [name for name in saferl.__all__ if (ROOT / "saferl" / name).exists()]


def test_the_version_is_the_same_everywhere():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert saferl.__version__ == project["version"] == cited["version"]


@pytest.mark.slow
def test_a_type_checker_sees_the_names_and_their_types():
    program = (
        f"from saferl import {', '.join(saferl.__all__)}\nDisc('a', 0, 1)\nfrom saferl import Disk"
    )
    words = sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "-c", program
    said = subprocess.run(words, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r":(\d): error.*\[([\w-]+)\]", said) == [
        ("2", "arg-type"),
        ("3", "attr-defined"),
    ]
