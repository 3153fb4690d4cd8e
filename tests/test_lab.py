"""`make lab` in a real browser, on a copy of the project."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.slow
OFFLINE = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
)
FRONT = "#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current"


@pytest.fixture
def lab(page, tmp_path, monkeypatch):
    """Opens a file in a JupyterLab of its own, on loopback. With no file, what opens by itself."""
    monkeypatch.chdir(tmp_path)
    for folder in ("nbs", "docs", "papers", "scripts", "studies"):
        shutil.copytree(ROOT / folder, folder)
    shutil.copy(ROOT / "README.md", ".")
    Path("runs").mkdir(), Path("trials").mkdir()
    own = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    env = os.environ | own | {"JUPYTER_TOKEN": (token := secrets.token_hex())}
    words = sys.executable, "scripts/lab.py", "--no-browser", "--port=0", *OFFLINE
    with subprocess.Popen(words, env=env) as server:
        try:
            while not (
                about := "".join(map(Path.read_text, Path().glob("RUNTIME/jpserver*.json")))
            ):
                assert server.poll() is None
                time.sleep(0.1)
            assert (url := json.loads(about)["url"]).startswith("http://127.0.0.1:")

            def visit(file=""):
                page.goto(f"{url}{file and f'lab/tree/{file}'}?token={token}&reset")

            yield visit
        finally:
            server.terminate()  # which also ends its kernels


def in_front(page, path):
    """Waits until the file is in the front tab, and gives its document."""
    tab = page.locator(FRONT)
    expect(tab).to_have_attribute("title", re.compile(f"Path: {re.escape(str(path))}\n"))
    return page.locator(f"[id='{tab.get_attribute('data-id')}']")


def click_link(page, source, path):
    in_front(page, source).locator(f"a[href*='/files/{path}']").first.click()


def follow_links(page, source, wanted=lambda target: True):
    """Clicks the links of the open file `source`. Returns the paths that they opened."""
    texts = [source.read_text("utf-8")]
    if source.suffix == ".ipynb":
        texts = [c.source for c in nbformat.read(source, 4).cells if c.cell_type == "markdown"]
    targets = re.findall(r"(?<!!)\[[^\]]*\]\(([^)]+)\)", "\n".join(texts))
    prose = in_front(page, source).locator(".jp-MarkdownCell, .jp-MarkdownViewer")
    expect(links := prose.locator("a[href]:not(.jp-InternalAnchorLink)")).to_have_count(
        len(targets)
    )
    opened = set()
    for number, target in enumerate(targets):
        if ":" in target or not wanted(target):
            continue
        file, _, anchor = target.partition("#")
        path = Path(os.path.normpath(source.parent / file))
        expect(links.nth(number)).to_have_attribute("href", re.compile("/files/"))
        links.nth(number).click()
        opened.add(path.as_posix())
        if path.is_dir():
            expect(page.locator(".jp-BreadCrumbs-item").last).to_have_text(path.name)
            continue
        document = in_front(page, path)
        shown = "iframe" if path.suffix == ".pdf" else "h1"  # as a page, not as its source
        expect(document.locator(shown).first).to_be_attached()
        if anchor:
            title = re.compile(f"^{anchor.replace('-', '.')}¶?$", re.I)
            expect(document.locator("h2, h3", has_text=title)).to_be_in_viewport()
        tab = page.locator(f"#jp-main-dock-panel .lm-TabBar-tab[title*='Path: {source}']")
        tab.locator(".lm-TabBar-tabIcon").click()
    return opened


def test_the_tour_opens_and_so_does_each_link_of_it_and_of_the_guides(lab, page, photograph):
    # JupyterLab otherwise hides the cells that are out of sight.
    (settings := Path("CONFIG/lab/user-settings/@jupyterlab/notebook-extension")).mkdir(
        parents=True
    )
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    lab()
    tour = in_front(page, "nbs/index.ipynb")
    expect(tour.locator("h1")).to_contain_text("tour")
    photograph("tour")
    animation = tour.locator("img[src^='data:image/gif']").first
    animation.scroll_into_view_if_needed()
    expect(animation).not_to_have_js_property("naturalWidth", 0)
    opened = follow_links(page, Path("nbs/index.ipynb"))
    doors = {"README.md", "papers/paper.pdf", "nbs/lib/index.ipynb", "runs", "trials"}
    assert opened > doors | {"nbs/experiments/evaluate_policy.ipynb"}
    for guide in sorted(Path("nbs/guides").glob("*.ipynb")):
        page.locator(f"#jp-main-dock-panel .lm-TabBar-tab[title*='Path: {guide}']").click()
        assert follow_links(page, guide)


def test_the_manuals_links_land_on_their_sections(lab, page, photograph):
    pages = [p for p in sorted(Path("docs").glob("*.md")) if ".md#" in p.read_text("utf-8")]
    assert pages
    lab()
    click_link(page, "nbs/index.ipynb", "README.md")
    for source in pages:
        page.locator("#jp-main-dock-panel .lm-TabBar-tab[title*='Path: README.md']").click()
        click_link(page, "README.md", source)
        assert follow_links(page, source, lambda target: "#" in target)


@pytest.mark.parametrize("name", ["index", "experiments/train_pursuer", "lib/safety/index"])
def test_opening_and_saving_a_notebook_leaves_its_file_as_it_was(lab, page, name):
    before, written = (path := Path(f"nbs/{name}.ipynb")).read_bytes(), path.stat().st_mtime_ns
    lab(path)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    page.wait_for_timeout(2000)  # for the kernel to describe itself
    assert "jp-mod-dirty" not in page.locator(FRONT).get_attribute("class")
    with page.expect_response(
        lambda response: (
            response.request.method == "PUT"
            and name in response.url
            and "/contents/" in response.url
        )
    ):
        page.keyboard.press("Control+s")
    assert path.stat().st_mtime_ns > written and path.read_bytes() == before


def test_an_interrupt_names_the_saved_step_and_training_goes_on_from_the_set_up(
    lab, page, photograph, wait_for
):
    def menu(name, item):
        page.get_by_role("menuitem", name=name, exact=True).click()
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    path = Path("nbs/experiments/train_pursuer.ipynb")
    path.write_text(path.read_text().replace("2_000_000", "5_000_000"))  # time enough to interrupt
    lab(path)
    expect(status := page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    notebook = in_front(page, path)
    menu("Run", "Run All Cells")
    wait_for(lambda: any(Path("trials").glob("*/*/checkpoints/step-*")))
    menu("Kernel", "Interrupt Kernel")
    expect(notebook).to_contain_text(re.compile(r"Step [\d,]+ is saved"))
    expect(notebook).not_to_contain_text("Traceback")
    photograph("interrupted")
    for _ in range(2):  # the second time, the run is finished
        expect(status).to_contain_text("| Idle")
        notebook.locator("h2", has_text="Set-up").click()
        menu("Run", "Run Selected Cell and All Below")
        expect(notebook.locator(".jp-InputPrompt").last).to_have_text("[*]:")
        expect(notebook).to_contain_text("0 in training, 0 in test")
