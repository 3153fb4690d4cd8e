import copy

import pytest

from saferl.ros.config import RosConfig
from saferl.ros.fit import config_text, fit_bag
from saferl.ros.simulation import SimulatedRobot
from saferl.safety.drive_logs import manoeuvres


@pytest.fixture(scope="session")
def measured():
    """Makes a robot of either ROS that has driven the manoeuvres."""

    def drive(ros=2):
        robot = SimulatedRobot(ros=ros)
        for command in manoeuvres(1.5, 2.0, dt=0.05, hold=1.2):
            robot.drive(*command)
        return robot

    return drive


@pytest.fixture(scope="session")
def bag(measured, tmp_path_factory):
    return measured().write_bag(tmp_path_factory.mktemp("bags") / "manoeuvres")


@pytest.fixture(scope="session")
def fitted(bag):
    return fit_bag(bag, SimulatedRobot.FOOTPRINT)[0] | {"filter": {"clear": 0.3}}


@pytest.fixture
def configure(fitted):
    def changed(**sections):
        own = copy.deepcopy(fitted)
        return RosConfig.of(own | {name: own.get(name, {}) | v for name, v in sections.items()})

    return changed


@pytest.fixture
def file(fitted, tmp_path):
    (path := tmp_path / "robot.yaml").write_text(config_text(fitted))
    return path
