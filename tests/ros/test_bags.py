"""`saferl fit` and `saferl replay`, on the bags of a robot whose true motors are known."""

import shutil

import numpy as np
import pandas as pd
import pytest

from saferl import DiffDrive, InputError
from saferl.app.cli import main
from saferl.ros.config import RosConfig, read_config
from saferl.ros.fit import fit_bag
from saferl.ros.replay import replay_bag
from saferl.ros.simulation import TOPICS, SimulatedRobot


def test_the_fit_covers_the_true_robot_and_not_much_more(configure):
    config = configure()
    robot, bounds = config.robot, config.sections["bounds"]
    assert (robot.v_max, robot.omega_max, robot.dt) == (1.5, 2.0, 0.05)
    assert 1.6 < robot.accel * (1 - bounds["brake_error"]) <= 2.0 <= robot.accel
    assert config.sections["lidar"]["mount"] == [0.1, 0, 0] and bounds["delay"][1] <= 3


def test_both_versions_of_ros_and_a_bare_database_give_one_fit(measured, bag, fitted, tmp_path):
    alone = shutil.copy(next(bag.glob("*.db3")), tmp_path)
    for other in (measured(ros=1).write_bag(tmp_path / "old.bag"), alone):
        assert fit_bag(other, SimulatedRobot.FOOTPRINT)[0] | {"filter": fitted["filter"]} == fitted


def test_commands_sent_only_when_they_change_and_a_recorder_on_another_clock(measured, tmp_path):
    robot, kept, last = measured(), [], None
    for kind, message, now in robot.recorded:
        kept += [(kind, message, now + 1e6)] * (kind != "command" or message != last)
        last = message if kind == "command" else last
    robot.recorded = kept
    sections, _, notes = fit_bag(path := robot.write_bag(tmp_path / "bag"), radius=0.32)
    assert "recorder's clock" in notes[0] and sections["robot"]["v_max"] == 1.5
    assert replay_bag(path, RosConfig.of(sections)).faults.empty


def test_what_a_bag_cannot_show_is_left_for_the_user(measured, tmp_path, capsys):
    path = measured().write_bag(tmp_path / "bag", {k: v for k, v in TOPICS.items() if k != "tf"})
    words = ["fit", str(path), "--out", str(file := tmp_path / "robot.yaml")]
    assert main(words) == 0 and "Fill in lidar.mount" in capsys.readouterr().out
    with pytest.raises(InputError, match="lidar.mount is missing"):
        read_config(file)
    file.write_text(text := file.read_text().replace("mount: null", "mount: [0.1, 0, 0]"))
    with pytest.raises(InputError, match="Give the robot's body"):
        read_config(file)
    assert main(words) == 1 and file.read_text() == text


def test_a_robot_keeps_to_the_bounds_that_were_fitted_to_it(bag, file, tmp_path, capsys):
    assert main(["replay", str(bag), str(file), "--out", str(tmp_path / "out")]) == 0
    assert "broke no bound" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "out/steps.csv")) == pytest.approx(24 / 0.05, abs=1)
    assert (tmp_path / "out/replay.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("room", "accel"), [(9, 2.0), (3.5, 2.0), (9, 0.7)])
def test_a_replay_finds_a_late_stop_and_weak_brakes_and_nothing_else(
    configure, room, accel, tmp_path
):
    robot = SimulatedRobot(room)
    for step in range(100):
        robot.motors = DiffDrive(1.5, 2.0, 2.0 if step < 50 else accel, 5.0, dt=0.01)
        robot.drive(1.5 * (10 <= step < 50), 0)
    replay = replay_bag(robot.write_bag(tmp_path / "bag"), configure())
    assert len(replay.interventions) == (room < 9) and replay.faults.empty == (accel == 2)
    assert np.all(replay.interventions.start.between(2, 2.6))
    assert accel == 2 or (2.5 < replay.faults.time.min() < 3.5 and "brake_error" in str(replay))


@pytest.mark.parametrize("command", ["fit", "replay"])
def test_a_missing_topic_lists_the_bags_own(command, file, tmp_path, capsys):
    (robot := SimulatedRobot()).drive(0, 0, 1)
    path = robot.write_bag(tmp_path / "bag", TOPICS | {"odom": "/odometry/filtered"})
    words = [command, str(path), *[str(file)] * (command == "replay"), "--out", str(tmp_path / "o")]
    assert main(words) == 1 and not (tmp_path / "o").exists()
    assert "/odometry/filtered (Odometry), /scan (LaserScan)" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["cut.bag", "cut.mcap", "cut.db3", "notes.txt", "folder"])
def test_what_is_no_bag_is_refused(name, tmp_path):
    path = tmp_path / name
    path.mkdir() if name == "folder" else path.write_bytes(b"#ROSBAG V2.0\n" + bytes(50))
    with pytest.raises(InputError, match="Cannot read .* as a bag"):
        fit_bag(path)
