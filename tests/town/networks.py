"""Maps that nobody has looked at: scribbled ones, and those that SUMO's programs write."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from saferl.town.lanes import STOP, Lane, xy
from saferl.town.network import Town


def _scribbled_road(random):
    """A ring or an open road, smooth or in straight pieces, with its normals."""
    closed, count = random.random() < 0.6, random.integers(5, 9)
    angles = np.linspace(0, 2 * np.pi if closed else np.pi, count)
    corners = random.uniform(45, 90, count) * np.exp(1j * (angles + random.uniform(0, 7)))
    corners += complex(*random.uniform(-50, 50, 2))
    corners[-1] = corners[0] if closed else corners[-1]
    curve = CubicSpline(angles, corners, bc_type="periodic" if closed else "natural")
    knots = np.linspace(0, angles[-1], random.choice([25, 60, 1500]))
    along = np.linspace(0, angles[-1], 1500)
    steps = np.diff(curve(knots))[np.searchsorted(knots[1:-1], along)]
    return np.interp(along, knots, curve(knots)), 1j * steps / abs(steps), closed


def scribbled_town(seed):
    """Up to three roads that cross each other anyhow, with signals and limits anywhere."""
    random, pieces = np.random.default_rng(seed), []
    for road in range(random.integers(1, 4)):
        middle, left, closed = _scribbled_road(random)
        width, height = random.uniform(2.8, 4.2), random.choice([0, 0, 7])
        limit = np.repeat(random.choice([4, 8, 14, 14], 3), 500)
        side = random.choice([1, -1])  # which it drives on
        for way, lanes in ((1, random.integers(1, 4)), (-1, random.integers(0, 3))):
            names = [random.choice([STOP, f"{road} {way} {k}"]) for k in range(random.integers(3))]
            signals = tuple((random.random(), str(name)) for name in names)
            for k in range(lanes):
                points = xy(middle + side * way * (k + 0.5) * width * left)[::way]
                more = {"height": height, "limit": limit[::way], "signals": signals}
                pieces.append(Lane(points, width, (len(pieces),) * int(closed), **more))
    return Town(f"scribble {seed}", pieces)


def sumo_map(folder, options):
    """The OpenDRIVE file of what `netgenerate` makes of the `options`."""
    programs = Path(pytest.importorskip("sumo").SUMO_HOME, "bin")
    for program, words in (
        ("netgenerate", f"{options} -o net.xml"),
        ("netconvert", "-s net.xml --opendrive-output net.xodr"),
    ):
        command = [programs / program, "--xml-validation", "never", *words.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return Path(folder, "net.xodr")
