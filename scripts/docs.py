"""Build the README, the manual, the notebooks and an API reference into one site, in build/site.

Nothing is executed: notebooks show their stored outputs. Any warning, such as a broken link,
fails the build.
"""

import inspect
import pkgutil
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from textwrap import indent
from urllib.parse import unquote

import nbformat
from sphinx.cmd.build import build_main

import saferl

ROOT = Path(__file__).resolve().parent.parent
SPHINX = {
    "project": "saferl",
    "root_doc": "README",
    "extensions": [
        "myst_nb",
        "sphinx.ext.autodoc",
        "sphinx.ext.autosummary",
        "sphinx.ext.mathjax",
        "sphinx.ext.napoleon",
        "sphinx-mathjax-offline",
        "sphinx_copybutton",
    ],
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "nb_render_markdown_format": "myst",  # the default has no tables
    "myst_enable_extensions": ["dollarmath", "amsmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 6,
    # These harm no reader: a skipped level of heading, code left plain, a type's name used twice.
    "suppress_warnings": ["myst.header", "misc.highlighting_failure", "ref.python"],
    "default_role": "code",  # docstrings put names between single backticks
    "autodoc_default_options": {
        "members": True,
        "undoc-members": True,
        "special-members": "__call__",
        "member-order": "bysource",
        "exclude-members": "model_config, model_post_init",  # pydantic's own
    },
    "autodoc_inherit_docstrings": False,
    "napoleon_use_ivar": True,  # or a dataclass's fields are described twice
    "add_module_names": False,
    "toc_object_entries": False,  # every page would copy them all to draw its sidebar
    "autodoc_typehints": "none",  # a range is a type, and would be spelt out with its validators
    "html_theme": "furo",
    "html_theme_options": {"light_css_variables": {"code-font-size": "72%"}},  # 100 columns fit
    "copybutton_exclude": ".gp, .go",  # an example's prompts and results
    "html_title": "saferl",
    "html_show_copyright": False,
    "html_static_path": ["static"],
    "html_css_files": ["tables.css"],
}
# The theme's column is too narrow for a table of results, so only prose keeps to its width.
STYLE = """
@media (min-width: 67em) {
  .content { flex: 0 1 72em; min-width: 0; padding: 0 2em; }
  .sidebar-drawer { width: max(15em, 50% - 38em); }
  .toc-drawer { flex: none; width: 12em; }
  .toc-drawer.no-toc { display: none; }
}
article p, article li { max-width: 50em; }
article .table-wrapper, .cell_output .text_html { box-sizing: border-box; overflow-x: auto; }
table.docutils { margin-left: 0; font-size: 87%; }
table.docutils:has(th:nth-child(9)) { font-size: 75%; }
table.docutils td code { overflow-wrap: break-word; }
"""
SECTIONS = {"guides": "Guides", "analysis": "Studies", "experiments": "Experiments"}


def with_site_links(page: Path) -> str:
    """The page's text, but a site has no folders to open, and its anchors are in lower case."""

    def rewrite(link: re.Match[str]) -> str:
        words, target, anchor = link.groups("")
        folder = target and (page.parent / target).is_dir()
        return words if folder else f"[{words}]({target}{anchor.lower()})"

    text = re.sub(r'(?m)^<a id="[\w-]+"></a>\n', "", page.read_text("utf-8"))  # for JupyterLab
    return re.sub(r"\[([^][]*)\]\(([\w./%-]*)(#[\w-]+)?\)", rewrite, text)


def copy_pages(root: Path, source: Path) -> None:
    """Copy the pages, and the files that they link to, keeping their places so that links hold."""
    pages = [root / "README.md", *root.glob("docs/**/*.md"), *root.glob("nbs/**/*.ipynb")]
    pages = [page for page in pages if ".ipynb_checkpoints" not in page.parts]
    linked = {
        (page.parent / unquote(target)).resolve()
        for page in pages
        for target in re.findall(r"\]\(([\w./%-]+)", page.read_text("utf-8"))
    }
    for file in {*pages, *linked}:
        if file.is_file() and file.is_relative_to(root):
            (copy := source / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for page in pages:
        (source / page.relative_to(root)).write_text(with_site_links(page), "utf-8")


def tidy(path: Path) -> str:
    """Take nbdev's directives out of a notebook, and return the module that it becomes, if any."""
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    module = re.search(r"^#\| *default_exp +(\S+)", "\n".join(c.source for c in code), re.M)
    for cell in code:
        hidden = re.search(r"^#\| *hide *$", cell.source, re.M)
        cell.source = "" if hidden else re.sub(r"(?m)^#\|.*\n?", "", cell.source).strip()
        if path.parent.match("nbs/analysis"):  # a report, whose code opens on a click
            cell.metadata["tags"] = ["hide-input"]
        for output in cell.outputs:  # a widget needs a kernel
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.cells = [cell for cell in notebook.cells if cell.source]
    notebook.metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    nbformat.write(notebook, path)
    return f"saferl.{module[1]}".removesuffix(".__init__") if module else ""


def heading(title: str, line: str) -> str:
    return f"{title}\n{line * len(title)}"


def documented_names(root: Path) -> list[str]:
    """The dotted names in packages that the README, the manual, the tour and the guides show."""
    texts = [page.read_text("utf-8") for page in [root / "README.md", *root.glob("docs/*.md")]]
    for path in [*root.glob("nbs/*.ipynb"), *root.glob("nbs/guides/*.ipynb")]:
        texts += [cell.source for cell in nbformat.read(path, 4).cells]
    text = "\n".join(texts)
    shown = set(re.findall(r"`(saferl(?:\.\w+){3})", text))
    for module, names in re.findall(r"from (saferl\.[\w.]+) import (\([^)]+|.+)", text):
        shown |= {
            f"{module}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", names.partition("#")[0])
        }
    public = [getattr(saferl, name) for name in saferl.__all__]
    return sorted(p for p in shown if not any(pkgutil.resolve_name(p) is top for top in public))


def commented_fields(record: type) -> str:
    """The lines that declare a class's fields, if the comments on them say what they mean."""
    lines = re.findall(
        r"(?m)^    \w+: .*", inspect.getsource(record).replace(record.__doc__ or "", "")
    )
    return "\n".join(lines) if any("  # " in line for line in lines) else ""


def entry(path: str, notebooks: dict[str, str]) -> str:
    """The reference's entry for a dotted name, with a link to the notebook that defines it."""
    thing = pkgutil.resolve_name(path)
    kind = "class" if inspect.isclass(thing) else "function" if callable(thing) else "data"
    page = notebooks.get(getattr(thing, "__module__", ""))
    link = f"\n\n`{path.rpartition('.')[2]}` is explained in :doc:`{page}`." if page else ""
    if kind == "class" and (fields := commented_fields(thing)):
        shown = f"\n   :no-undoc-members:\n\n   .. code-block:: python\n\n{indent(fields, '  ')}"
        return f".. autoclass:: {path}{shown}{link}"
    return f".. auto{kind}:: {path}{link}"


def write_reference(source: Path, modules: dict[str, Path]) -> None:
    """Write a page of the names in `saferl.__all__`, and one of the other documented names."""
    notebooks = {
        name: "/" + path.relative_to(source).with_suffix("").as_posix()
        for name, path in modules.items()
    }
    top = [heading("API reference", "="), ".. currentmodule:: saferl"]
    top += ["Import these names from `saferl`. The manual also shows :doc:`some others <others>`."]
    top += [".. autosummary::\n   :nosignatures:", "\n".join(f"   {n}" for n in saferl.__all__)]
    top += [entry(f"saferl.{name}", notebooks) for name in saferl.__all__]
    others = [heading("Names in the packages", "="), "Import these names from their modules."]
    for module, paths in groupby(documented_names(source), lambda path: path.rpartition(".")[0]):
        others += [heading(module, "-"), *(entry(path, notebooks) for path in paths)]
    for name, parts in {"api": top, "others": others}.items():
        (source / f"{name}.rst").write_text("\n\n".join(parts) + "\n", "utf-8")


def index_manual(source: Path) -> None:
    """Make a search for a top-level name begin with the page that docs/library.md gives for it."""
    table = "".join(page.read_text("utf-8") for page in source.glob("docs/library.md"))
    for page, cell in re.findall(r"(?m)^\|[^|]*\]\(([\w-]+\.md)[^|]*\|(.*)", table):
        names = [name for name in re.findall(r"`(\w+)`", cell) if name in saferl.__all__]
        entries = "".join(f"```{{index}} ! {name}\n```\n\n" for name in names)
        (path := source / "docs" / page).write_text(entries + path.read_text("utf-8"), "utf-8")


def toctree(page: Path, children: Iterable[Path], option: str = ":hidden:") -> None:
    """Put `children` under `page` in the site's contents."""
    entries = "\n".join(child.relative_to(page.parent).as_posix() for child in children)
    if not entries:
        return
    text = f"```{{toctree}}\n:maxdepth: 1\n{option}\n\n{entries}\n```\n"
    if page.suffix == ".ipynb":
        notebook = nbformat.read(page, 4)
        notebook.cells.append(nbformat.v4.new_markdown_cell(text))
        notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
        nbformat.write(notebook, page)
    else:
        page.write_text(f"{page.read_text('utf-8')}\n\n{text}", "utf-8")


def as_mentioned(paths: Iterable[Path], page: Path) -> list[Path]:
    """`paths` in the order in which `page` last links to them; the others follow by name."""
    text = page.read_text("utf-8")
    places = {path: text.rfind(f"({path.relative_to(page.parent).as_posix()}") for path in paths}
    return sorted(places, key=lambda path: (places[path] < 0, places[path], path))


def opening_page(folder: Path) -> Path:
    """The folder's index.ipynb, or a plain list in its place, with all its notebooks under it."""
    own = (page := folder / "index.ipynb").exists()
    if not own:
        (page := folder / "index.md").write_text(f"# {folder.name}\n", "utf-8")
    folders = as_mentioned((path for path in folder.iterdir() if any(path.glob("*.ipynb"))), page)
    notebooks = sorted(set(folder.glob("*.ipynb")) - {page})
    toctree(page, [*map(opening_page, folders), *notebooks], ":hidden:" if own else "")
    return page


def write_contents(source: Path) -> None:
    """Hang every page under the README. The sidebar shows this tree."""
    home, nbs = source / "README.md", source / "nbs"
    sections = {
        "Start": sorted(nbs.glob("*.ipynb"), key=lambda path: path.stem != "index"),
        "Guides": [],
        "Library": [opening_page(nbs / "lib"), source / "api.rst", source / "others.rst"],
        "Manual": as_mentioned(source.glob("docs/**/*.md"), home),
    }
    for folder in sorted(path for path in nbs.iterdir() if path.is_dir() and path.name != "lib"):
        title = SECTIONS.get(folder.name, folder.name.capitalize())
        sections[title] = as_mentioned(folder.rglob("*.ipynb"), home)
    listed = {page for pages in sections.values() for page in pages}
    # Such as a table that a page links to.
    sections["More"] = sorted(
        page for page in set(source.rglob("*.md")) - listed - {home} if nbs not in page.parents
    )
    for page in sections["More"]:
        if not (text := page.read_text("utf-8")).startswith("#"):  # the sidebar needs a title
            page.write_text(f"# {page.name}\n\n{text}", "utf-8")
    for title, pages in sections.items():
        toctree(home, pages, f":hidden:\n:caption: {title}")


def build(root: Path, site: Path) -> int:
    """Replace the folder `site` by the site of the project in `root`. Returns the exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source").resolve()
        copy_pages(root.resolve(), source)
        modules = {tidy(path): path for path in sorted(source.rglob("*.ipynb"))}
        write_reference(source, {name: path for name, path in modules.items() if name})
        index_manual(source)
        write_contents(source)
        (source / "static").mkdir()
        (source / "static/tables.css").write_text(STYLE)
        (source / "conf.py").write_text("".join(f"{k} = {v!r}\n" for k, v in SPHINX.items()))
        built, doctrees = Path(scratch, "site"), Path(scratch, "doctrees")
        if status := build_main(["-W", "-d", str(doctrees), str(source), str(built)]):
            return status
        shutil.copyfile(built / "README.html", built / "index.html")
        shutil.rmtree(site, ignore_errors=True)
        shutil.copytree(built, site)
    return 0


if __name__ == "__main__":
    if build(ROOT, ROOT / "build/site"):
        sys.exit("The site was not built. Correct the pages that the warnings above name.")
    print("The site is in build/site. Open build/site/index.html in a browser.")
