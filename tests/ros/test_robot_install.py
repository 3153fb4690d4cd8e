"""What runs on a robot that has only NumPy, numba and DAQP."""

import json
import subprocess
import sys

import pytest

ONLY = """
import sys
from importlib.machinery import PathFinder
def find_spec(name, path=None, target=None, find=PathFinder.find_spec):
    spec, top = find(name, path, target), name.partition(".")[0]
    foreign = spec and "site-packages" in (spec.origin or str(spec.submodule_search_locations))
    return None if foreign and top not in {allowed} else spec
PathFinder.find_spec = find_spec
"""
THREE = "numpy", "numba", "llvmlite", "daqp", "saferl"


def bare(code, *more):
    words = [sys.executable, "-c", ONLY.format(allowed=(*THREE, *more)) + code]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("module", ["pydantic", "scipy", "torch", "yaml"])
def test_the_bare_python_lacks_the_rest(module):
    assert "ModuleNotFoundError" in bare(f"import {module}").stderr


def test_the_filter_the_logic_and_the_features_run(fitted):
    done = bare(f"""
from types import SimpleNamespace as Fields
import json
from saferl import DiffDrive, Disc, Grid, SafetyFilter, project
from saferl.barn.senses import Senses
from saferl.ros.config import RosConfig
from saferl.ros.logic import VelocityFilter

safe = SafetyFilter(DiffDrive(), [Disc(0.6, 0, 0.1), Grid([[1]], 0.1, (5, 5))])
print(safe([0, 0, 0, 0.8, 0], [1, 0]).status, project([2, 0, 0], [[1, 0, 0]], [1]).u[0].round(6))
logic = VelocityFilter(config := RosConfig.of(json.loads({json.dumps(fitted)!r})))
zero = Fields(x=0, y=0, z=0, w=1)
pose, still = Fields(position=zero, orientation=zero), Fields(linear=zero, angular=zero)
scan = dict(angle_min=-2, angle_increment=0.01, time_increment=0, range_min=0.1, range_max=9)
for step in range(19):
    header = Fields(stamp=Fields(sec=1, nanosec=step * 50_000_000), frame_id="odom")
    odometry = Fields(pose=Fields(pose=pose), twist=Fields(twist=still), child_frame_id="base")
    now, odometry.header = 1 + step / 20, header
    logic.on_message("odom", odometry, now)
    logic.on_message("scan", Fields(header=header, ranges=[3] * 401, **scan), now)
    logic.on_message("command", Fields(linear=Fields(x=0.5 * (step == 18)), angular=zero), now)
    output = logic.tick(now)
senses = Senses(config.robot, logic.safe.lidar)
print(output.v, senses(logic.state, [3] * 401, (1, 0), (0, 0)).shape)
""")
    assert done.stdout == "corrected 1.0\n0.5 (1, 87)\n", done.stderr


def test_the_command_reads_its_file_and_then_asks_for_ros(file):
    done = bare(f"from saferl.app.cli import main; exit(main(['ros', {str(file)!r}]))", "yaml")
    assert done.returncode == 1 and done.stderr.startswith("saferl: The node needs ROS 2's rclpy")
