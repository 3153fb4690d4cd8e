import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_a_wheel_and_a_git_url_each_train_outside_the_checkout_on_numpy_2(tmp_path):
    def run(*words, check=True):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            words, cwd=tmp_path / "empty", env=env, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stdout[-2000:] + done.stderr[-2000:]
        return done

    (tmp_path / "empty").mkdir()
    shutil.copytree(ROOT / "saferl", tmp_path / "source/saferl")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "source")
    git = "git", "-C", tmp_path / "source", "-c", "user.name=test", "-c", "user.email=test@invalid"
    for words in (["init"], ["add", "."], ["commit", "-m", "The package"]):
        run(*git, *words)
    run(sys.executable, "-m", "build", "--wheel", tmp_path / "source")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    run(programs / "pip", "install", "--no-compile", *tmp_path.glob("source/dist/*.whl"))
    assert any(tmp_path.glob("venv/lib/*/site-packages/saferl/__init__.pyi"))

    (lines,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert run(programs / "python", "-c", lines).stdout.startswith("corrected The")

    words = programs / "saferl", "run", "train_pursuer", "method=barriernet", "timesteps=4e4"
    run(*words, "--out", "run")
    config = json.loads((tmp_path / "empty/run/config.json").read_text())
    assert config["packages"]["numpy"].startswith("2.") and "qpth" not in config["packages"]
    assert config["git"] is None and (tmp_path / "empty/run/figures/episodes.png").exists()
    layer = "import saferl; saferl.QPLayer(backend='qpth')"
    assert "[qpth]" in run(programs / "python", "-c", layer, check=False).stderr
    assert "in a checkout" in run(programs / "saferl", "verify", check=False).stderr

    run(programs / "pip", "uninstall", "-y", "saferl")
    run(programs / "pip", "install", f"git+{(tmp_path / 'source').as_uri()}")
    run(
        programs / "saferl",
        "run",
        "train_pursuer",
        "timesteps=4e4",
        "pictures=false",
        "--out",
        "git",
    )
    metrics = json.loads((tmp_path / "empty/git/metrics.json").read_text())
    assert metrics["timesteps"] == 40_000 and metrics["train_collisions"] == 0
    assert run(programs / "python", "-c", lines).stdout.startswith("corrected The")
    shutil.rmtree(tmp_path / "venv")
