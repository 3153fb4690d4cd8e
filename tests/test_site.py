"""`make docs`: the whole site in a browser, and a small project with each kind of fault."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import saferl

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.slow
build = runpy.run_path(str(ROOT / "scripts/docs.py"))["build"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    assert build(ROOT, folder := tmp_path_factory.mktemp("site")) == 0
    return folder


def test_pictures_equations_and_search_work_with_no_server(page, photograph, site):
    notebooks = [p for p in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in p.parts]
    for source in [*notebooks, *ROOT.glob("docs/*.md")]:
        assert (site / source.relative_to(ROOT).with_suffix(".html")).is_file()

    page.goto((site / "index.html").as_uri())
    photograph("site-home")
    page.locator("article a[href='nbs/index.html']").first.click()
    expect(page.locator("article img[src$='.gif']").first).to_be_visible()
    for picture in page.locator("article img").all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    photograph("site-tour")

    page.locator("article a[href*='_check.html']").first.click()
    expect(page.locator("article mjx-container").first).to_be_visible()
    expect(page.locator("mjx-merror")).to_have_count(0)
    expect(page.locator("article")).not_to_contain_text("#| export")
    photograph("site-proof")

    page.locator(".sidebar-search").fill("BarrierNet")
    page.keyboard.press("Enter")
    expect(page.locator("ul.search a[href*='_barriernet.html']").first).to_be_visible()
    photograph("site-search")


@pytest.mark.parametrize(("name", "manual"), [("SafetyFilter", "safety"), ("read_log", "logs")])
def test_a_search_for_a_name_begins_with_its_manual_and_reference(
    page, photograph, site, name, manual
):
    page.goto(f"{(site / 'search.html').as_uri()}?q={name}")
    found = page.locator("ul.search li > a")
    expect(found.nth(0)).to_have_attribute("href", re.compile(f"^docs/{manual}.html"))
    expect(found.nth(1)).to_have_attribute("href", f"api.html#saferl.{name}")
    found.nth(1).click()
    expect(page.locator(f"[id='saferl.{name}']")).to_be_in_viewport()
    photograph(f"site-{name}")


def test_every_anchor_is_on_its_page_and_the_reference_has_no_raw_links(site):
    texts = {path: path.read_text("utf-8") for path in site.rglob("*.html")}
    for path, text in texts.items():
        for file, anchor in re.findall(r'href="([\w./-]+\.html)#([^"]+)"', text):
            assert f'id="{anchor}"' in texts[(path.parent / file).resolve()], (path, file, anchor)
    assert not re.search(
        r"\]\(|</code>\]\[", texts[site / "api.html"] + texts[site / "others.html"]
    )
    assert "Validator" not in texts[site / "api.html"] + texts[site / "others.html"]
    assert "a column to divide by" in texts[site / "others.html"]  # the comment on a field of Claim


def test_every_table_fits_or_scrolls(page, site):
    pages = [path for path in site.rglob("*.html") if "<table" in path.read_text("utf-8")]
    assert len(pages) > 30
    hidden = """tables => tables.filter(table => {
        const edge = table.closest('article').getBoundingClientRect().right
        const frame = table.closest('.table-wrapper, .text_html')
        const shown = frame && getComputedStyle(frame).overflowX == 'auto' ? frame : table
        return shown.getBoundingClientRect().right > Math.min(edge, innerWidth) + 1
    }).map(table => table.innerText.slice(0, 60))"""
    cut = {}
    for path in pages:
        page.goto(path.as_uri())
        cut[str(path.relative_to(site))] = page.locator("article table").evaluate_all(hidden)
    assert not {name: tables for name, tables in cut.items() if tables}


def test_every_equation_is_typeset(page, site):
    pages = [path for path in site.rglob("*.html") if 'class="math ' in path.read_text()]
    assert len(pages) > 30
    for path in pages:
        page.goto(path.as_uri())
        expect(page.locator(".math mjx-container")).to_have_count(page.locator(".math").count())
        # MathJax shows an unknown macro in red, and any other fault as an error.
        assert not page.locator("mjx-merror, .math [style*='color: red']").all_inner_texts(), path


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(saferl, "__all__", ["SafetyFilter"])
    (package := tmp_path / "nbs/lib/safety").mkdir(parents=True)
    (tmp_path / "README.md").write_text("# Home\n\n[Start](nbs/lib/safety/index.ipynb#guards)\n")
    markdown, code = nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell
    cells = {
        "index": [markdown("# Guards\n\nRead [this](filter.ipynb) first.")],
        "filter": [markdown("# Filtering"), code("#| default_exp safety.filter"), code("1 / 0")],
    }
    for name, content in cells.items():
        nbformat.write(nbformat.v4.new_notebook(cells=content), package / f"{name}.ipynb")
    return tmp_path


def test_the_reference_has_the_documented_names_only(project):
    with (project / "README.md").open("a") as page:
        page.write("\nCall `saferl.safety.drive_logs.manoeuvres`.\n")
    assert build(project, site := project / "site") == 0
    front, others = ((site / f"{name}.html").read_text() for name in ("api", "others"))
    assert 'id="saferl.SafetyFilter"' in front and "explained in" in front
    described = re.findall(r'<dt class="sig [^>]*id="(.*?)"', others)
    assert described == ["saferl.safety.drive_logs.manoeuvres"]
    assert "Read" in (site / "nbs/lib/safety/index.html").read_text()


@pytest.mark.parametrize(
    "link", ["[a](gone.md)", "![a](gone.png)", "[a](nbs/lib/safety/index.ipynb#gone)"]
)
def test_a_broken_link_fails_the_build_and_keeps_the_last_site(project, link, capsys):
    (site := project / "site").mkdir()
    (site / "index.html").write_text("the last site")
    (project / "README.md").write_text(f"# Home\n\n{link}\n")
    assert build(project, site) != 0 and "gone" in capsys.readouterr().err
    assert (site / "index.html").read_text() == "the last site"
