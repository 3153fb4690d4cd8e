import contextlib
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ..loaders.conftest import elsewhere, models  # noqa: F401


@pytest.fixture
def launch(tmp_path):
    """Starts a program of this environment, with its output in a file; ends it with the test."""
    with contextlib.ExitStack() as stack:

        def launch(program, *words, **keywords):
            log = tmp_path / f"{program}-{time.monotonic_ns()}.log"
            command = [Path(sys.executable).with_name(program), *map(str, words)]
            output = {"stdout": stack.enter_context(log.open("w")), "stderr": subprocess.STDOUT}
            process = stack.enter_context(subprocess.Popen(command, **output, **keywords))
            stack.callback(process.kill)

            def until(condition):
                deadline = time.monotonic() + 300
                while not condition():
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)

            process.output, process.until = log.read_text, until
            return process

        yield launch
