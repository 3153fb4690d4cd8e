"""`make outputs`, on small notebooks that show everything that must not be stored."""

import base64
import io
import runpy
from pathlib import Path

import nbformat
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
main = runpy.run_path(str(ROOT / "scripts/outputs.py"))["main"]

UNRULY = [
    "import sys, tempfile, time, warnings, ipywidgets, matplotlib.pyplot as plt",
    "print(tempfile.mkdtemp() + '/run', flush=True); warnings.warn('loud'); print(sys.prefix)",
    f"print({str(ROOT / 'runs')!r}); print(time.time(), end='\\r'); print('done'); object()",
    "ipywidgets.IntSlider()",
    "#| output: false\nprint(time.time())",
    "plt.bar([0], [1], color='#0072b2');",
]


def write(path, *sources):
    cells = [nbformat.v4.new_markdown_cell("# Title"), *map(nbformat.v4.new_code_cell, sources)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return str(path)


def edit(path, index, **fields):
    (notebook := nbformat.read(path, 4)).cells[index].update(fields)
    nbformat.write(notebook, path)


def test_only_what_repeats_is_stored_and_a_second_run_writes_nothing(tmp_path):
    main([write(path := tmp_path / "a.ipynb", *UNRULY)])
    _, folders, lines, widget, clock, picture = (
        cell.outputs for cell in nbformat.read(path, 4).cells[1:]
    )
    assert [output.text for output in folders] == ["tmp/run\n.venv\n"]
    assert lines[0].text == "runs\ndone\n" and lines[1].data == {"text/plain": "<object>"}
    assert widget == clock == []
    image = Image.open(io.BytesIO(base64.b64decode(picture[0].data["image/png"]))).convert("RGB")
    assert image.getpixel((image.width // 2, image.height // 2)) == pytest.approx(
        (0, 114, 178), 0.02
    )
    assert image.getpixel((0, 0)) == (255, 255, 255)

    before = path.stat()
    main([str(tmp_path)])
    assert (path.stat().st_mtime_ns, path.stat().st_ino) == (before.st_mtime_ns, before.st_ino)


def test_the_check_notices_new_code_and_lost_outputs_but_not_new_prose(tmp_path):
    path = write(tmp_path / "a.ipynb", "1 + 1")
    with pytest.raises(SystemExit, match="a.ipynb are out of date"):
        main(["--check", path])
    main(["--stale", path])
    edit(path, 0, source="# Another title")
    main(["--check", path])
    good = Path(path).read_bytes()
    for change in ({"source": "1 + 2"}, {"outputs": []}):
        Path(path).write_bytes(good)
        edit(path, 1, **change)
        with pytest.raises(SystemExit, match="make outputs"):
            main(["--check", path])


def test_a_notebook_that_fails_or_shows_too_much_is_left_alone(tmp_path, capsys):
    write(tmp_path / "a.ipynb", "1 / 0"), write(tmp_path / "b.ipynb", "print('x' * 600_000)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match="a.ipynb, .*b.ipynb"):
        main([str(tmp_path)])
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "ZeroDivisionError" in (said := capsys.readouterr().out) and "600 kB" in said


def test_an_experiment_is_not_run_but_loses_this_machines_metadata(tmp_path):
    (tmp_path / "experiments").mkdir()
    path = write(tmp_path / "experiments/a.ipynb", "1 / 0")
    (notebook := nbformat.read(path, 4)).metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)
    with pytest.raises(SystemExit, match="make outputs"):
        main(["--check", path])
    main(["--stale", path])
    main(["--check", path])
    assert list(nbformat.read(path, 4).metadata) == ["kernelspec"]


@pytest.mark.parametrize("path", ["docs", "nbs/nowhere", "README.md"])
def test_a_path_with_nothing_to_refresh_is_an_error(path, capsys):
    with pytest.raises(SystemExit):
        main([str(ROOT / path)])
    assert "holds no notebook" in capsys.readouterr().err
