"""Run notebooks and store what they show, so that they can be read without running them.

What differs from run to run or from machine to machine is left out: standard error (warnings and
progress bars), widgets, execution counts, memory addresses and this machine's folders. A cell that
has to show a time can drop its outputs with the line `#| output: false`. A notebook whose outputs
come out the same is not written.

The metadata of all notebooks, the experiments too, is kept in the form in which `make lab` saves
it, so that opening one changes nothing.
"""

import argparse
import base64
import hashlib
import io
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
NBS = ROOT / "nbs"
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
LIBRARY_KB, OTHER_KB = 150, 500  # the most that one notebook's outputs may take


class Unfit(Exception):
    """A notebook's outputs cannot be stored."""


def notebooks(paths: list[Path]) -> list[Path]:
    found = (nb for path in paths for nb in ([path] if path.is_file() else path.rglob("*.ipynb")))
    kept = {nb.resolve() for nb in found if nb.suffix == ".ipynb"}
    return sorted(nb for nb in kept if nb.parent.name != ".ipynb_checkpoints")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def checksum(notebook: NotebookNode) -> str:
    """Ties the stored outputs to the code that made them. The prose is free to change."""
    pairs = [(cell.source, cell.outputs) for cell in code_cells(notebook)]
    return hashlib.sha256(json.dumps(pairs, sort_keys=True).encode()).hexdigest()[:16]


def keeps_outputs(path: Path, notebook: NotebookNode) -> bool:
    """An experiment keeps none, because its outputs belong to its runs."""
    return bool(code_cells(notebook)) and path.parent.name != "experiments"


def metadata(path: Path, notebook: NotebookNode) -> dict[str, object]:
    sealed = {"outputs_checksum": checksum(notebook)} if keeps_outputs(path, notebook) else {}
    return {"kernelspec": KERNELSPEC, **sealed}


def is_stale(path: Path) -> bool:
    notebook = nbformat.read(path, 4)
    return notebook.metadata != metadata(path, notebook)


def small_png(encoded: str) -> str:
    """The picture in 256 colours, which takes a third of the space, and without its metadata."""
    picture = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    few = flat.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few.save(packed := io.BytesIO(), "png", optimize=True)
    return base64.b64encode(packed.getvalue()).decode()


def portable(text: str, scratch: Path) -> str:
    """`text` without what is peculiar to this machine or to this run."""
    text = re.sub(rf"{re.escape(str(scratch))}(/tmp\w{{8}})?", "tmp", text)
    text = text.replace(sys.prefix, ".venv").replace(f"{ROOT}/", "").replace(str(ROOT), ".")
    if len(Path.home().parts) > 1:
        text = text.replace(f"{Path.home()}/", "~/")
    text = re.sub(r" at 0x[0-9a-f]+", "", text)
    text = re.sub(r"\bT_[0-9a-f]{5}(?![0-9a-z])", "T_table", text)  # pandas styles by a random id
    return re.sub(r"(?m)^.*\r(?!\n)", "", text)  # a line that was written over


def tidy(outputs: list[NotebookNode], scratch: Path) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stderr" or any("jupyter.widget" in kind for kind in data):
            continue
        if "text" in output and kept and "text" in kept[-1]:  # where a stream is cut is chance
            kept[-1].text += output.text
        else:
            kept.append(output)
    for output in kept:
        if "text" in output:
            output.text = portable(output.text, scratch)
        if "execution_count" in output:
            output.execution_count = None
        for kind, value in output.get("data", {}).items():
            if kind == "image/png":
                output.data[kind] = small_png(value)
            elif kind.startswith("text/"):
                output.data[kind] = portable(value, scratch)
    return kept


def execute(notebook: NotebookNode, folder: Path, scratch: Path) -> None:
    """Run `notebook` in `folder`, with this Python whatever other kernels are installed."""
    own_python = KernelSpecManager(kernel_dirs=[])
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=own_python)
    fixed = {
        "MPLBACKEND": "inline",
        "OMP_NUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "TQDM_DISABLE": "1",
    }
    client = NotebookClient(notebook, kernel, extra_arguments=["--log-level=ERROR"])
    try:
        env = os.environ | fixed | {"TMPDIR": str(scratch)}
        client.execute(cwd=str(folder), env=env, cleanup_kc=True)
    except (CellExecutionError, DeadKernelError) as error:
        raise Unfit(f"it failed.\n{error}") from None


def run(path: Path, notebook: NotebookNode) -> None:
    """Give `notebook` the outputs that can be stored."""
    with tempfile.TemporaryDirectory() as folder:
        execute(notebook, path.parent, scratch := Path(folder).resolve())
    for cell in code_cells(notebook):
        silent = re.search(r"^#\| *output: *false", cell.source, re.M)
        cell.update(outputs=[] if silent else tidy(cell.outputs, scratch), execution_count=None)
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
    size = len(json.dumps([cell.outputs for cell in code_cells(notebook)])) // 1000
    if size > (limit := LIBRARY_KB if NBS / "lib" in path.parents else OTHER_KB):
        raise Unfit(f"its outputs take {size} kB, of {limit} allowed. Show less, or smaller.")


def refresh(path: Path) -> bool:
    """Store the outputs of the notebook at `path`. Returns whether the file changed."""
    before = path.read_bytes()
    notebook = nbformat.reads(before.decode(), 4)
    if keeps_outputs(path, notebook):
        run(path, notebook)
    notebook.metadata = metadata(path, notebook)
    if path.read_bytes() != before:
        raise Unfit("it was edited while it ran. Run it again.")
    if changed := (after := f"{nbformat.writes(notebook)}\n".encode()) != before:
        (draft := path.with_name(f".{path.stem}.draft")).write_bytes(after)
        draft.replace(path)
    return changed


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="notebooks or folders (default: nbs)")
    parser.add_argument("--stale", action="store_true", help="run only those whose code changed")
    parser.add_argument("--check", action="store_true", help="run nothing; fail if any is stale")
    asked = parser.parse_args(words)
    for path in asked.paths:
        if not notebooks([path]):
            parser.error(f"{path} holds no notebook")
    paths = notebooks(asked.paths or [NBS])
    if asked.stale or asked.check:
        paths = list(filter(is_stale, paths))
    if asked.check and paths:
        names = ", ".join(map(os.path.relpath, paths[:5]))
        names += f" and {len(paths) - 5} more" if paths[5:] else ""
        sys.exit(f"The outputs or metadata of {names} are out of date. Run `make outputs`.")
    failed = []
    for number, path in enumerate(paths, 1):
        print(f"[{number}/{len(paths)}] {os.path.relpath(path)}: ", end="", flush=True)
        try:
            print("written" if refresh(path) else "unchanged")
        except Unfit as error:
            print(error)
            failed.append(os.path.relpath(path))
    if failed:
        sys.exit(f"These notebooks were left as they were: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
