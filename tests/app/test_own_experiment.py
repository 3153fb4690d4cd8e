"""The study of docs/experiments.md, added from outside the package exactly as the page shows it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import gymnasium
import nbformat
import numpy as np
import pandas as pd
import pytest
from stable_baselines3 import PPO

from saferl import Experiment, GymWorld, Run, Study, evaluate, register_experiment, verify_study
from saferl.analysis.figures import label
from saferl.app.cli import main
from saferl.core.errors import InputError
from saferl.core.files import checksum
from saferl.core.seeds import EpisodeSeeds
from saferl.runs.experiments import EXPERIMENTS, import_named
from saferl.scoring.evaluation import evaluate_checkpoint
from saferl.scoring.panel import Panel

PAGE = (Path(__file__).parents[2] / "docs/experiments.md").read_text()
RECORD, PARAMETERS, CELL, STUDY, COMMANDS = re.findall(r"```\w+\n(.*?)```", PAGE, re.S)
RUN = "mine/swing/earth/default/seed-0"


def saferl(line, folder):
    """A command in a process of its own, which has not seen the record."""
    words = [Path(sys.executable).with_name("saferl"), *shlex.split(line)[1:]]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """The three files lie apart from each other, and from the folder of the sweep."""
    top = tmp_path_factory.mktemp("swept")
    (top / "code/notebooks").mkdir(parents=True)
    cells = [nbformat.v4.new_code_cell(source) for source in (PARAMETERS, CELL)]
    cells[0].metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), top / "code/notebooks/swing.ipynb")
    (top / "code/swing.py").write_text(RECORD)
    (top / "code/swing.toml").write_text(STUDY.replace("swing.ipynb", "notebooks/swing.ipynb"))
    assert "4 finished, 0 failed" in saferl(command(1), top)
    return top


def command(number):
    return re.sub(r"swing\.(toml|py)", r"code/\g<0>", COMMANDS.splitlines()[number])


@pytest.fixture(autouse=True)
def forgetting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(EXPERIMENTS, "registered", {})
    yield
    sys.modules.pop("swing", None)


@pytest.fixture
def project(swept, tmp_path):
    return shutil.copytree(swept, tmp_path, dirs_exist_ok=True)


def plain_return(gains, gravity, episode):
    env, total = gymnasium.make("Pendulum-v1", g=gravity), 0.0
    seen, _ = env.reset(seed=int(EpisodeSeeds(0, "test")[np.array([episode])][0]))
    for _ in range(50):
        seen, reward, *_ = env.step((seen @ gains).clip(-2, 2))
        total += reward
    return total


def test_it_sweeps_verifies_and_evaluates_from_the_command_line(project):
    assert "4 runs checked, 2 replayed, 0 problems." in saferl(command(2), project)
    saferl(command(3) + " --episodes 3 --out scores", project)
    expected = [plain_return(np.load(f"{RUN}/gains.npy"), 1.6, episode) for episode in range(3)]
    assert list(pd.read_csv("scores/episodes.csv").episode_return) == pytest.approx(expected, 1e-4)


def test_its_quick_profile_is_small_and_is_named_as_such(project, capsys):
    assert "2 finished" in saferl(command(0), project)
    config = json.loads(Path("tiny/swing/moon/default/seed-0/config.json").read_text())
    assert config["parameters"] == {"seed": 0, "gravity": 1.6, "tries": 2, "episodes": 3}
    assert list(config["code"]["modules"]) == ["swing.py"]
    assert main(["verify", "code/swing.toml", "--runs", "tiny"]) == 0
    assert "the quick profile" in capsys.readouterr().out


def test_the_panel_offers_its_runs_and_gives_their_stored_episodes(project):
    import_named("code/swing.py")
    panel = Panel("mine")
    assert panel.form.found.options[0][0] == "4 checkpoints"
    panel.form.found.index = 1
    panel.fields["episodes"].value, panel.live.screen.paced.value = 10, False
    assert (panel.form.path.value, panel.form.env.value) == (f"{RUN}/gains.npy", "swing")
    panel.start.click()
    panel.thread.join()
    assert panel.live.status.value == "Finished" and panel.live.screen.frame.value
    stored = pd.read_csv(f"{RUN}/episodes.csv").episode_return
    assert list(panel.evaluation.episodes.episode_return) == pytest.approx(list(stored), 1e-5)


def problems(**options):
    return " ".join(verify_study("code/swing.toml", "mine", **options).problems)


def test_verify_finds_another_player_a_missing_seed_and_a_changed_world(project):
    run = Path(RUN).with_name("seed-1")
    np.save(run / "gains.npy", np.zeros((3, 1)))
    assert "seed-1: gains.npy fails its checksum" in problems()
    with pytest.raises(InputError, match="gains.npy fails its checksum"):
        evaluate_checkpoint(run)

    metrics = json.loads((run / "metrics.json").read_text())
    metrics["checksums"]["gains.npy"] = checksum(run / "gains.npy")
    (run / "metrics.json").write_text(json.dumps(metrics))
    assert not problems() and "seed-1: episode_return replays as" in problems(every=True)

    shutil.rmtree(run)
    study = Path("code/swing.toml")
    study.write_text(study.read_text().replace("9.8", '"9.80"'))  # the same study
    assert problems() == "swing/earth/default/seed-1 is missing or unfinished"

    study.write_text(study.read_text().replace("9.80", "9.7"))
    assert "seed-0 has another gravity" in problems()

    del sys.modules["swing"]
    Path("code/swing.py").write_text(RECORD.replace('["gravity"], "max', '["gravity"] + 1, "max'))
    assert problems().count("replays as") == 2


@pytest.mark.parametrize(
    ("words", "edit", "message"),
    [
        (f"evaluate {RUN}", "", "run of swing, which has no record here.*--import"),
        (f"evaluate {RUN} --import swing.py", "", "no such file"),
        (f"evaluate {RUN} --import code/swing.py --set g=1", "", "gravity can be changed"),
        ("verify code/swing.toml --runs code", "", "no run of swing"),
        ("verify code/swing.toml --runs mine", 'record = "swing.py"', "swing has no record"),
        ("sweep code/swing.toml --quick", 'record = "swing.py"', "swing has no record"),
    ],
)
def test_a_mistake_is_one_line(project, capsys, words, edit, message):
    study = Path("code/swing.toml")
    study.write_text(study.read_text().replace(edit, ""))
    assert main(words.split()) == 1
    assert re.fullmatch(f"saferl: .*{message}.*\n", capsys.readouterr().err)
    assert not Path("trials").exists()


def test_a_record_whose_file_has_another_modules_name_is_refused():
    Path("json.py").write_text("")
    with pytest.raises(InputError, match="another module has its name"):
        import_named("json.py")


def test_a_file_that_loads_needs_no_player_and_a_script_needs_no_file():
    class Still:
        def predict(self, observations, *_):
            return np.zeros((len(observations), 1)), None

    def world(parameters, num_envs, file):
        return GymWorld(lambda: gymnasium.make("Pendulum-v1", max_episode_steps=5), num_envs)

    def player(parameters, file):
        return Still() if parameters["method"] == "still" else None

    register_experiment(Experiment("own", world, player=player, labels={"still": ("Idle", "k")}))
    cell = nbformat.v4.new_code_cell('Run("own", {})', metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "own.ipynb")
    study = Study(
        "own", "own.ipynb", methods={m: {"method": m} for m in ("ppo", "still")}, seeds=[0]
    )
    for folder, parameters in study.runs().items():
        run, policy = Run("own", parameters | {"out": str(folder)}), Still()
        if parameters["method"] == "ppo":
            (policy := PPO("MlpPolicy", "Pendulum-v1", seed=0)).save(run.folder / "model.zip")
        table = evaluate(policy, world(parameters, 2, None), 4)
        run.write_table("episodes", table.to_dict("records"))
        run.finish({})
        again = evaluate_checkpoint(folder, episodes=4, quiet=True).episodes
        assert list(again.episode_return) == pytest.approx(list(table.episode_return), 1e-5)
    assert not verify_study(replace(study, seeds=[0, 1]), ".").passed  # not taken for quick
    report = verify_study(study, ".")
    assert (report.problems, report.replayed, label("still")) == ([], 2, "Idle")
