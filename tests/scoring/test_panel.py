"""The panel, driven from code. test_browser.py drives it by hand."""

import contextlib
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import imageio_ffmpeg
import numpy as np
import pandas as pd
import psutil
import pytest
import torch
from PIL import Image

from saferl.scoring import panel as module
from saferl.scoring.evaluation import evaluate_checkpoint
from saferl.scoring.panel import Panel

PRESETS = """[saferl]
[evaluate]
episodes = 2
max_steps = 5
[evaluate Pendulum-v1]
discount = 0.5
seed = 1
env.g = 3.0
"""
STORED = Path(__file__).parents[2] / "runs"
CARTPOLE, PENDULUM = "runs/ppo-CartPole-v1.zip", "runs/ppo-Pendulum-v1.zip"


@pytest.fixture
def panel(models):
    Path("settings.ini").write_text(PRESETS)
    Path("runs").mkdir()
    for env in ("CartPole-v1", "Pendulum-v1"):
        shutil.copy(models(env), "runs")
    panel = Panel()
    panel.live.screen.view.value = "off"
    yield panel
    module._stop_all()
    panel.live.hide_board()


def score(panel):
    panel.start.click()
    panel.thread.join()
    assert panel.live.status.value == "Finished"
    return json.loads((panel.evaluation.folder / "manifest.json").read_text())["evaluation"]


def buttons(widget, name):
    if getattr(widget, "description", "") == name and not widget.disabled:
        yield widget
    for child in getattr(widget, "children", []):
        yield from buttons(child, name)


def test_a_path_keeps_what_was_typed_and_the_score_is_of_the_settings_on_screen(panel):
    typed = {"seed": 7, "episodes": 3, "video": "single"}
    for name, value in typed.items():
        panel.fields[name].value = value
    panel.form.overrides.value, panel.form.env.value = "g=1.6", "Pendulum-v1"
    for path in ("nowhere.zip", CARTPOLE, shutil.copy(PENDULUM, "unnamed.zip")):
        panel.form.path.value = path
        assert {name: panel.fields[name].value for name in typed} == typed
        assert (panel.form.overrides.value, panel.form.env.value) == ("g=1.6", "Pendulum-v1")
    assert panel.live.status.value == "Ready"
    used = score(panel)
    assert used["overrides"] == {"g": 1.6} and {name: used[name] for name in typed} == typed

    same = {"seed": 7, "episodes": 3, "overrides": {"g": 1.6}}
    direct = evaluate_checkpoint(PENDULUM, quiet=True, **same).episodes
    pd.testing.assert_series_equal(panel.evaluation.episodes.episode_return, direct.episode_return)


def test_untouched_fields_follow_each_checkpoints_preset(panel):
    panel.fields["seed"].value = 7
    panel.form.path.value = PENDULUM
    assert panel.fields["discount"].value == 0.5 and "g=3.0" in panel.form.about.value
    assert score(panel)["overrides"] == {"g": 3.0}
    panel.form.path.value = CARTPOLE
    used = score(panel)
    assert [used[key] for key in ("env", "discount", "seed")] == ["CartPole-v1", 0.99, 7]
    assert not used["overrides"]
    panel.form.path.value = PENDULUM
    next(buttons(panel.widget, "Reset")).click()
    assert panel.fields["seed"].value == 1


@pytest.mark.parametrize("folder", [".", "nbs/experiments"])
def test_paths_start_at_the_projects_root(panel, folder, tmp_path, monkeypatch, capsys):
    Path(folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr("saferl.core.settings.in_notebook", lambda: True)
    panel = Panel()
    assert panel.form.found.options[1] == (CARTPOLE, CARTPOLE)
    panel.form.path.value, panel.form.out.value = f' "{CARTPOLE}" ', "trials/mine"
    panel.form.normaliser.value, panel.live.screen.view.value = "None", "off"
    score(panel)
    assert list(tmp_path.rglob("episodes.csv")) == [tmp_path / "trials/mine/episodes.csv"]

    np.savez(tmp_path / "runs/statistics.npz", mean=np.zeros(4), var=np.ones(4))
    evaluate_checkpoint(CARTPOLE, out="trials/direct", normaliser="runs/statistics.npz")
    assert (tmp_path / "trials/direct/episodes.csv").exists()
    assert "The results are in trials/direct" in capsys.readouterr().out


def test_a_new_panel_can_stop_what_an_earlier_one_started(panel):
    panel.form.path.value, panel.fields["batches"].value = CARTPOLE, 0
    panel.start.click()
    while panel.thread.is_alive() and not panel.evaluation.summary:
        time.sleep(0.01)
    (stop,) = buttons(Panel().widget, "Stop")
    stop.click()
    panel.thread.join()
    summary = json.loads((panel.evaluation.folder / "eval_summary.json").read_text())
    assert summary["state"] == "stopped" and not list(buttons(Panel().widget, "Stop"))


@pytest.mark.slow
def test_leaving_python_stops_the_evaluation(panel):
    program = f"""
import time
from saferl.scoring.panel import Panel
panel = Panel()
panel.form.path.value, panel.form.out.value, panel.fields["batches"].value = {CARTPOLE!r}, "out", 0
panel.start.click()
while panel.thread.is_alive() and not panel.evaluation.summary.get("episodes"):
    time.sleep(0.01)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert json.loads(Path("out/eval_summary.json").read_text())["state"] == "stopped"


def test_errors_name_fields_and_go_when_they_are_put_right(panel):
    panel.form.path.value = shutil.copy(CARTPOLE, "unnamed.zip")
    assert "the environment field" in panel.live.status.value
    for wrong in ("Nope-v0", "Pendulum-v1"):
        panel.form.env.value = wrong
        assert panel.live.status.value == "Ready"
        panel.start.click()
        panel.thread.join()
        assert "field" in panel.live.status.value and " --" not in panel.live.status.value
    panel.form.env.value = "CartPole-v1"
    score(panel)


def test_a_score_names_its_checkpoint_and_never_stands_beside_another(panel):
    panel.form.path.value, panel.fields["batches"].value = CARTPOLE, 12
    score(panel)
    assert CARTPOLE in panel.live.log.value and "batches=12" in panel.live.log.value
    assert "return" in panel.live.summary.value
    panel.form.path.value = PENDULUM
    assert not (panel.live.summary.value or panel.live.log.value or panel.live.plot.value)
    score(panel)
    panel.fields["episodes"].value = -1
    panel.start.click()
    assert "episodes" in panel.live.status.value and not panel.live.summary.value


def test_the_video_is_shown_unless_it_is_too_large(panel, monkeypatch):
    panel.form.path.value, panel.fields["video"].value = CARTPOLE, "grid"
    score(panel)
    Path("shown.mp4").write_bytes(panel.live.video.value)
    assert imageio_ffmpeg.count_frames_and_secs("shown.mp4")[0] >= 5
    assert panel.live.video.layout.display is None
    monkeypatch.setattr("saferl.scoring.live.MAX_VIDEO_BYTES", 10)
    score(panel)
    assert not panel.live.video.value and "too large" in panel.live.log.value


def test_on_macos_nothing_opens_a_window_in_the_thread(panel, monkeypatch):
    monkeypatch.setattr(module, "sys", type("sys", (), {"platform": "darwin"}))
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if "SDL" not in k})
    panel.form.path.value = CARTPOLE
    score(panel)
    assert os.environ["SDL_VIDEODRIVER"] == "dummy" and not panel.live.screen.view.disabled

    panel.form.env.value, panel.fields["video"].value, panel.live.screen.view.value = (
        "Ant-v5",
        "single",
        "grid",
    )
    panel.start.click()
    assert "cannot draw MuJoCo" in panel.live.status.value and panel.live.screen.view.value == "off"


def test_a_scripted_drivers_run_plays_in_tiles_that_can_be_read(panel):
    panel.form.path.value = str(next(STORED.glob("driving/light/idm-mobil/seed-*")))
    panel.fields["episodes"].value, panel.live.screen.view.value = 9, "grid"
    assert score(panel)["env"] == "train_driver"
    width, height = Image.open(io.BytesIO(panel.live.screen.frame.value)).size
    shown = height * min(1, 640 / width)  # the frame is at most 640 pixels wide on screen
    assert shown / 9 >= 40  # even if all nine roads are stacked


def test_cleanrl_ppo_without_its_statistics_gets_no_score_in_the_panel(panel):
    layers = {"0": (64, 3), "2": (64, 64), "4": (1, 64)}
    weights = {"actor_logstd": torch.zeros(1, 1)}
    for network, (number, shape) in itertools.product(("critic", "actor_mean"), layers.items()):
        weights[f"{network}.{number}.weight"] = torch.zeros(shape)
        weights[f"{network}.{number}.bias"] = torch.zeros(shape[0])
    torch.save(weights, path := "runs/Pendulum-v1.cleanrl_model")
    panel.form.path.value = path
    panel.start.click()
    panel.thread.join()
    assert "the normaliser field" in panel.live.status.value and not panel.live.summary.value


def served_returns(url):
    """The mean returns that the TensorBoard at `url` serves, once it has read them."""
    fetch, deadline = build_opener(ProxyHandler({})).open, time.monotonic() + 120
    while not json.load(fetch(f"{url}data/plugin/scalars/tags")).get("."):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    points = json.load(fetch(f"{url}data/plugin/scalars/scalars?run=.&tag=eval/episode_return"))
    return [value for _, _, value in points]


def test_tensorboard_starts_with_its_tab_on_loopback_and_goes_with_the_results(panel):
    board, panel.form.path.value, panel.fields["batches"].value = panel.live.board, PENDULUM, 3
    score(panel)
    assert board.server is None
    panel.live.tabs.selected_index = 1
    server = psutil.Process(board.server.pid)
    listening = [c.laddr for c in server.net_connections() if c.status == psutil.CONN_LISTEN]
    assert [f"http://{ip}:{port}/" for ip, port in listening] == [board.url]
    assert listening[0].ip == "127.0.0.1" and not server.children()
    assert f'<iframe src="{board.url}' in board.page.value
    means = panel.evaluation.episodes.groupby("batch").episode_return.mean()
    assert served_returns(board.url) == pytest.approx(means.tolist())
    panel.form.path.value = CARTPOLE
    assert not server.is_running() and "iframe" not in board.page.value


def test_a_tensorboard_that_cannot_start_says_so_and_costs_no_score(panel, monkeypatch):
    monkeypatch.setattr("saferl.scoring.live._SERVER", "raise SystemExit(1)")
    panel.form.path.value, panel.live.tabs.selected_index = CARTPOLE, 1
    score(panel)
    assert "TensorBoard did not start" in panel.live.board.page.value


@pytest.mark.slow
def test_tensorboard_ends_with_a_kernel_that_is_killed(launch):
    program = """
import pathlib, time
from saferl.scoring.live import Board
(board := Board()).show(pathlib.Path("out"), "running")
print("serving", board.url, flush=True)
time.sleep(600)
"""
    kernel = launch("python", "-c", program)
    kernel.until(lambda: "serving http://127.0.0.1:" in kernel.output())
    (server,) = psutil.Process(kernel.pid).children()
    kernel.kill()
    deadline = time.monotonic() + 60
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)
