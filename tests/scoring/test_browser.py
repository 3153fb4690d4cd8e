"""`make lab` in a real browser, on a copy of the project."""

import json
import os
import re
import secrets
import shutil
import time
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from stable_baselines3 import PPO

from saferl.scoring.evaluation import evaluate_checkpoint

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


@pytest.fixture
def lab(launch, page, tmp_path):
    """Opens a file in a JupyterLab of its own, on loopback. With no file, what opens by itself."""
    for folder in ("nbs", "docs", "papers"):
        shutil.copytree(ROOT / folder, folder)
    for folder in ("scripts", "runs", "trials"):
        Path(folder).mkdir()
    for file in ("README.md", "scripts/lab.py"):
        shutil.copy(ROOT / file, file)
    Path("settings.ini").write_text("[saferl]\n[evaluate CartPole-v1]\nepisodes = 6\nenvs = 4\n")
    own = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    own |= {"JUPYTER_TOKEN": (token := secrets.token_hex())}
    offline = (
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    )
    # JupyterLab otherwise hides the cells that are out of sight.
    settings = Path("CONFIG/lab/user-settings/@jupyterlab/notebook-extension")
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    words = "scripts/lab.py", "--no-browser", "--port=0", *offline
    server = launch("python", *words, env=os.environ | own)
    server.until(lambda: "is running at" in server.output())
    about = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
    assert about["hostname"] == "127.0.0.1"

    def visit(file=""):
        page.goto(f"http://127.0.0.1:{about['port']}/{file and 'lab/tree/' + file}?token={token}")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")

    yield visit
    server.terminate()  # which also ends its kernels
    server.wait(60)


def run_cell(page, number):
    cell = page.locator(".jp-CodeCell").nth(number)
    for _ in range(30):  # JupyterLab drops a request while it is still connecting
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        page.wait_for_timeout(2000)
        if cell.locator(".jp-InputPrompt").inner_text().strip("[ ]:\xa0"):
            return
    pytest.fail("the cell never ran")


def field(page, name):
    label = page.get_by_text(name, exact=True)
    return page.locator(".widget-inline-hbox", has=label).locator("input, select")


def fill(page, **values):
    for name, value in values.items():
        field(page, name).fill(value)
        field(page, name).press("Tab")


def test_two_checkpoints_in_a_row_are_scored_as_the_screen_says(lab, page, photograph):
    checkpoints = "runs/first.zip", "trials/second.zip"
    for seed, path in enumerate(checkpoints):
        PPO("MlpPolicy", "Pendulum-v1", seed=seed).save(path)
    lab("nbs/experiments/evaluate_policy.ipynb")
    run_cell(page, -1)
    typed = {"environment": "Pendulum-v1", "overrides": "g=1.6", "seed": "7", "episodes": "3"}
    fill(page, **typed, **{"max steps": "25"})
    field(page, "video").select_option("single")
    status, scores = page.locator(".saferl-status"), []
    for number, path in enumerate(checkpoints):
        if number:
            fill(page, checkpoint=path)
        else:
            field(page, "found").select_option(label=path)
        expect(status).to_have_text("Ready")
        expect(page.locator(".saferl-summary")).to_have_text("")
        for name, value in (typed | {"video": "single", "checkpoint": path}).items():
            expect(field(page, name)).to_have_value(value)
        page.get_by_role("button", name="Start", exact=True).click()
        expect(status).to_have_text("Finished")
        expect(page.locator(".saferl-log")).to_contain_text(f"checkpoint: {path}")

        video = page.locator(".saferl-video")
        expect(video).to_be_visible()
        video.evaluate("video => { video.muted = true; return video.play() }")
        expect(video).to_have_js_property("ended", True)
        video.scroll_into_view_if_needed()
        photograph(f"panel-{Path(path).stem}")

        same = {"seed": 7, "episodes": 3, "max_steps": 25, "overrides": {"g": 1.6}}
        direct = evaluate_checkpoint(path, "Pendulum-v1", quiet=True, **same)
        log = page.locator(".saferl-log").inner_text()
        written = re.search(r"video: (trials/.*)/videos/", log)[1]
        scores.append(list(pd.read_csv(f"{written}/episodes.csv").episode_return))
        assert scores[-1] == pytest.approx(list(direct.episodes.episode_return), rel=1e-5)
    assert scores[0] != scores[1]


def test_pick_start_watch_and_stop(lab, page, photograph, models):
    Path("models").mkdir()
    shutil.copy(models("CartPole-v1"), "models")
    Path("models/<b>cut.zip").write_bytes(models("CartPole-v1").read_bytes()[:900])
    cells = "from saferl.scoring.panel import Panel\nPanel('models')", "print('answer', 6 * 7)"
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, "nbs/panel.ipynb")
    lab("nbs/panel.ipynb")
    run_cell(page, 0)
    status, frame = page.locator(".saferl-status"), page.locator(".saferl-frame")
    start, stop = (page.get_by_role("button", name=name, exact=True) for name in ("Start", "Stop"))

    field(page, "found").select_option(index=1)
    expect(status).to_contain_text("<b>cut.zip is cut off")
    field(page, "found").select_option(index=2)
    expect(field(page, "environment")).to_have_value("CartPole-v1")
    expect(field(page, "episodes")).to_have_value("6")
    fill(page, batches="0", tiles="4", out="out")
    field(page, "deterministic").uncheck()
    start.click()

    expect(frame).to_have_js_property("naturalWidth", 600)
    expect(frame).not_to_have_attribute("src", frame.get_attribute("src"))
    page.get_by_role("button", name="grid").click()
    expect(frame).to_have_js_property("naturalWidth", 960)
    expect(page.locator(".saferl-log")).to_contain_text("batch 3: return")
    expect(page.locator(".saferl-summary")).to_contain_text("95% interval")
    expect(page.locator(".saferl-plot")).to_have_js_property("naturalWidth", 460)

    run_cell(page, 1)  # the kernel answers while the evaluation goes on
    expect(page.locator(".jp-OutputArea-output").last).to_have_text("answer 42")
    expect(stop).to_be_enabled()
    photograph("panel-running")

    run_cell(page, 0)  # the new panel takes over the Stop button
    earlier = page.locator(".saferl-earlier")
    expect(earlier).to_contain_text("Started in an earlier panel")
    stop, status = earlier.locator(stop), earlier.locator(status)
    stop.click()
    expect(status).to_have_text("Stopped")
    expect(start).to_be_enabled()
    rows, summary = (
        pd.read_csv("out/episodes.csv"),
        json.loads(Path("out/eval_summary.json").read_text()),
    )
    assert summary["state"] == "stopped" and summary["episodes"] == 6 * summary["batches"] >= 24
    assert summary["episodes"] + summary["unscored"] == (rows.cut_short == 0).sum()
    expect(earlier.locator(".saferl-summary")).to_contain_text(
        f"over {summary['episodes']:,} episodes"
    )


def test_the_tensorboard_tab_shows_the_scalars_and_stops_with_the_panel_or_the_kernel(
    lab, page, photograph, models
):
    def servers():
        own = psutil.Process().children(recursive=True)
        return [p for p in own if p.status() != "zombie" and "tensorboard_eval" in str(p.cmdline())]

    def evaluate():
        run_cell(page, -1)
        field(page, "found").select_option(index=1)
        expect(field(page, "episodes")).to_have_value("6")
        fill(page, batches="8")
        page.get_by_role("button", name="off", exact=True).click()
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.locator(".saferl-status")).to_have_text("Finished")

    def open_tab():
        page.get_by_role("tab", name="TensorBoard").click()
        board = page.frame_locator(".saferl-board iframe")
        expect(board.get_by_text("tag: eval/episode_return").first).to_be_visible()
        (server,) = servers()
        return server

    shutil.copy(models("CartPole-v1"), "runs")
    lab("nbs/experiments/evaluate_policy.ipynb")
    evaluate()
    assert not servers()
    first = open_tab()
    page.locator(".saferl-board").scroll_into_view_if_needed()
    page.wait_for_timeout(3000)  # for the curves in the picture
    photograph("panel-tensorboard")

    evaluate()  # which takes the old panel off the screen
    first.wait(60)
    second = open_tab()
    page.get_by_role("menuitem", name="Kernel").click()
    page.get_by_text("Shut Down Kernel", exact=True).click()
    deadline = time.monotonic() + 60
    while second.is_running() and second.status() != "zombie":
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)
