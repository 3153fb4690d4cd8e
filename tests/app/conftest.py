import contextlib
import subprocess
import sys
import time
from pathlib import Path

import pytest


@pytest.fixture
def start(tmp_path):
    """Starts a program of this environment in an empty folder, and ends it with the test."""
    with contextlib.ExitStack() as stack:

        def start(program, *words):
            command = [Path(sys.executable).with_name(program), *map(str, words)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, **pipes))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def call(start):
    """Runs a program to its end: its status, output and errors."""

    def call(*words):
        process = start(*words)
        output, errors = process.communicate(timeout=900)
        return process.returncode, output, errors

    return call


@pytest.fixture
def wait_for():
    def wait_for(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    return wait_for
