"""Every link of the README, the manual and the notebooks leads to its file and heading.

tests/test_lab.py and tests/test_site.py follow such links in a browser.
"""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parent.parent


@cache
def parsed(page):
    texts = [page.read_text("utf-8")]
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, 4).cells
        outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
        texts += [data.get("text/markdown", "") for data in outputs]
    return [token for text in texts for token in MarkdownIt().enable("table").parse(text)]


def links(page):
    inline = (child for token in parsed(page) for child in token.children or [])
    found = (urlsplit(to) for t in inline if (to := t.attrGet("href") or t.attrGet("src")))
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment))
        for url in found
        if not url.scheme
    ]


def anchors(page):
    """Those that lead to a heading both in JupyterLab and on a Git host."""
    tokens = parsed(page)
    titles = [b.content for a, b in zip(tokens, tokens[1:]) if a.type == "heading_open"]
    in_lab = {title.replace("`", "").replace(" ", "-") for title in titles}
    if page.suffix == ".ipynb":  # a Git host draws it with Jupyter's anchors
        return in_lab
    marked = re.findall(r'<a id="(.*?)"></a>\n\n#+ (.*)', page.read_text("utf-8"))
    return {name for name, title in marked if name == slug(title)}


def slug(title):
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def broken(page, root):
    def served(file):  # JupyterLab serves nothing hidden, and nothing outside the project
        inside = file.exists() and file.is_relative_to(root)
        return inside and not any(part.startswith(".") for part in file.relative_to(root).parts)

    return [
        f"{page.relative_to(root)} -> {file.name}#{heading}"
        for file, heading in links(page)
        if not served(file) or (heading and heading not in anchors(file))
    ]


@pytest.mark.parametrize("pattern", ["README.md", "docs/**/*.md", "nbs/**/*.ipynb"])
def test_links_lead_somewhere(pattern):
    pages = [page for page in ROOT.glob(pattern) if ".ipynb_checkpoints" not in page.parts]
    assert any(map(links, pages))
    assert not [link for page in pages for link in broken(page, ROOT)]


def test_each_kind_of_broken_link_is_found(tmp_path):
    (root := tmp_path.resolve() / "project").mkdir()
    for name in ("a b.md", ".hidden.md", "../outside.md"):
        (root / name).write_text('<a id="the-qp-solved"></a>\n\n# The `QP`, solved\n\n## Bare\n')
    cells = [nbformat.v4.new_markdown_cell("# The proof")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), root / "n.ipynb")
    (page := root / "page.md").write_text(
        "[good](a%20b.md#the-qp-solved) `[code](none.md)` [heading](a%20b.md#gone) [own](#gone)\n"
        "![picture](none.png) [hidden](.hidden.md) [outside](../outside.md) [named]\n"
        "[not in Lab](a%20b.md#bare) [only in Lab](a%20b.md#Bare)\n"
        "[good](n.ipynb#The-proof) [lower](n.ipynb#the-proof)\n\n"
        "[named]: none.md\n"
    )
    assert len(broken(page, root)) == 9


def test_a_pages_link_to_itself_names_the_page():
    """JupyterLab would look for a bare anchor in every open tab."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    assert not [page.name for page in pages if "](#" in page.read_text("utf-8")]


@pytest.mark.parametrize("subject", ["barriers", "barriernet", "matches"])
def test_the_main_ideas_are_two_clicks_from_the_tour(subject):
    near = {file for file, _ in links(ROOT / "nbs/index.ipynb") if file.suffix in (".md", ".ipynb")}
    near |= {file for page in near for file, _ in links(page)}
    assert any(file.name.endswith(f"_{subject}.ipynb") for file in near)


@pytest.mark.parametrize("folder", sorted(ROOT.glob("nbs/lib/[a-z]*/")), ids=lambda path: path.name)
def test_each_package_opens_with_a_page_that_leads_to_all_its_notebooks(folder):
    page = folder / "index.ipynb"
    assert page in dict(links(ROOT / "nbs/lib/index.ipynb"))
    assert not set(folder.glob("*.ipynb")) - {page, *dict(links(page))}
