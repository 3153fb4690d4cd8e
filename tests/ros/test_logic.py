"""The node's logic, driven by a simulated robot's messages. The simulator's wall is the judge."""

import math
from dataclasses import replace

import numpy as np
import pytest

from saferl import DiffDrive
from saferl.ros.logic import VelocityFilter
from saferl.ros.simulation import SimulatedRobot


class Rig:
    def __init__(self, config, room=3.0):
        self.robot, self.logic = SimulatedRobot(room), VelocityFilter(config)
        self.least, self.statuses = math.inf, set()

    def run(self, seconds, command=(1.5, 0), lost=(), edit=lambda kind, m: m, ticks=True, jitter=0):
        robot, logic = self.robot, self.logic
        for _ in range(round(seconds / 0.05)):
            if "command" not in lost:
                logic.on_message("command", edit("command", robot.make.twist(*command)), robot.now)
            if ticks:
                self.statuses.add(logic.tick(robot.now + jitter * robot.random.random()).status)
            for kind, message, now in robot.drive(*logic.output[:2]):
                if kind not in lost:
                    logic.on_message(kind, edit(kind, message), now)
            self.least = min(self.least, robot.clearance)
        return logic.output


@pytest.mark.parametrize("seed", range(4))
def test_wild_commands_and_lost_messages_never_reach_the_wall(configure, seed):
    rig, random = (
        Rig(configure(filter={"steering": seed % 2 == 1}), 2.0),
        np.random.default_rng(seed),
    )
    rig.run(3)  # at the wall
    for _ in range(25):
        command = random.choice([1.5, 1.5, -1.5, 0]), random.choice([-2, 0, 2])
        rig.run(random.uniform(0.3, 1.5), command, jitter=0.02)
        rig.run(
            random.choice([0.05, 0.2]), command, lost=[random.choice(["odom", "scan", "command"])]
        )
    assert 0 < rig.least < 0.5 and not rig.statuses & {"off_model", "infeasible", "blind"}


def test_a_safe_command_passes_unchanged_stamped_or_not(configure):
    rig = Rig(configure(), 6.0)
    assert rig.run(1.5, (0.5, 0.2))[:3] == (0.5, 0.2, "unchanged")
    make = rig.robot.make

    def stamped(age):
        header = lambda: make.header(rig.robot.now - age, "base_link")  # noqa: E731
        return lambda kind, m: make("TwistStamped", header(), m) if kind == "command" else m

    assert rig.run(0.5, (0.4, 0), edit=stamped(0))[:3] == (0.4, 0, "unchanged")
    assert rig.run(0.1, (0.4, 0), edit=stamped(2))[:3] == (0, 0, "stale")


@pytest.mark.parametrize(
    ("kind", "within", "status", "word"),
    [
        ("command", 0.6, "stale", "command"),
        ("scan", 0.7, "blind", "scan"),
        ("odom", 0.15, "stale", "odometry"),
    ],
)
def test_it_brakes_when_an_input_stops_and_drives_on_when_it_returns(
    configure, kind, within, status, word
):
    rig = Rig(configure(), 6.0)
    assert rig.run(1.5, (1, 0)).v == 1
    output = rig.run(within, (1, 0), lost=[kind])
    assert output[:3] == (0, 0, status) and word in output.reason
    rig.run(1.5, (1, 0), lost=[kind])
    assert abs(rig.robot.state[3]) < 1e-3 and rig.run(1.5, (1, 0)).v == 1


@pytest.mark.parametrize("frozen", ["odom", "scan"])
def test_a_driver_that_repeats_its_last_message_is_stale(configure, frozen):
    rig, first = Rig(configure(), 6.0), {}
    rig.run(1.5)
    output = rig.run(0.9, edit=lambda kind, m: first.setdefault(kind, m) if kind == frozen else m)
    assert output[:2] == (0, 0) and "old" in output.reason


@pytest.mark.parametrize("offset", [-90, 1000])
@pytest.mark.parametrize("sensor", ["odom", "scan"])
def test_a_sensor_on_another_clock_never_moves_the_robot(configure, sensor, offset):
    rig = Rig(configure())

    def shifted(kind, m):
        header = rig.robot.make.header(rig.robot.now + offset, "odom")
        return replace(m, header=header) if kind == sensor else m

    assert "use_sim_time" in rig.run(2, edit=shifted).reason and not rig.robot.state.any()


@pytest.mark.parametrize(
    "spoil",
    [
        {"ranges": np.zeros(0, np.float32)},
        {"ranges": np.full(361, np.nan, np.float32)},
        {"ranges": np.zeros(361, np.float32)},
        {"angle_increment": 0.0},
        {"angle_increment": math.nan},
        {"time_increment": math.inf},
        {"range_max": 0.0},
    ],
    ids=str,
)
def test_scans_that_say_nothing_never_move_the_robot(configure, spoil):
    rig = Rig(configure())
    output = rig.run(2, edit=lambda kind, m: replace(m, **spoil) if kind == "scan" else m)
    assert output.reason and not rig.robot.state.any()


def test_a_command_that_is_not_finite_is_a_stop(configure):
    rig = Rig(configure(), 6.0)
    rig.run(1.5)
    assert rig.run(0.05, (math.nan, 0)) == (0, 0, "stale", "The command is not finite.")


def test_a_lidar_that_is_upside_down_or_changes_its_beams_shows_the_same_wall(configure):
    def path(config, edit):
        rig = Rig(config)
        for seconds, command in ((2, (1, 0)), (0.5, (0, 2)), (5, (1.5, 0))):
            rig.run(seconds, command, edit=lambda kind, m: edit(m) if kind == "scan" else m)
        assert 0 < rig.least < 0.25
        return rig.robot.state[:2]

    def flipped(m):
        return replace(m, angle_min=-m.angle_min, angle_increment=-m.angle_increment)

    def uneven(m):
        return replace(m, ranges=m.ranges[: -1 - m.header.stamp.nanosec // 10**8])

    usual = path(configure(), lambda m: m)
    assert path(configure(lidar={"upside_down": True}), flipped) == pytest.approx(usual, abs=1e-3)
    assert path(configure(), uneven) == pytest.approx(usual, abs=0.05)


def test_a_timer_that_skips_is_no_fault_and_keeps_the_space_seen(configure):
    rig = Rig(configure(), 6.0)
    rig.run(2.5, (1, 0))
    rig.run(0.25, (1, 0), ticks=False)
    assert rig.run(0.1, (1, 0)).v == 1
    assert (
        rig.run(2, (-0.5, 0)).v == -0.5 and "off_model" not in rig.statuses
    )  # into its blind side


def test_weak_brakes_stop_it_until_it_is_reset_even_across_a_gap(configure):
    rig = Rig(configure(), 9.0)
    rig.run(2, (1, 0))
    rig.robot.motors = DiffDrive(1.5, 2.0, 0.8, 5.0, dt=0.01)
    assert rig.run(2, (0, 0)).status == "off_model"
    rig.run(1, (1, 0), lost=["odom"])
    assert rig.run(2, (1, 0))[:3] == (0, 0, "off_model")
    rig.logic.reset()
    assert rig.run(1, (0.3, 0)).v == 0.3


def test_it_starts_again_when_the_clock_goes_back(configure):
    rig = Rig(configure(), 6.0)
    rig.run(3, (1, 0))
    rig.robot = SimulatedRobot()
    assert rig.run(0.05).status == "stale" and rig.run(1.5, (1, 0)).v == 1


def test_glass_on_the_map_stops_it_and_no_transform_means_no_motion(configure):
    rig = Rig(configure(topics={"map": "map"}), 6.0)
    make, cells = rig.robot.make, np.zeros((100, 100), np.int8)
    assert "No map" in rig.run(1).reason
    cells[:, 80] = 100  # from x = 3 to 3.1 in the map, which is 2 to 2.1 in the odometry's frame
    info = make(
        "nav_msgs/MapMetaData", make.header(0, "").stamp, 0.1, 100, 100, make.pose(-5, -5, 0)
    )
    rig.logic.on_message(
        "map", make("nav_msgs/OccupancyGrid", make.header(0, "map"), info, cells.ravel()), 0
    )
    assert "from map to odom" in rig.run(1).reason and not rig.robot.state.any()
    rig.logic.on_message("tf", make.transform("map", "odom", 1, 0, 0), 0)
    rig.run(6)
    assert 1.8 < rig.robot.state[0] + 0.25 < 2
