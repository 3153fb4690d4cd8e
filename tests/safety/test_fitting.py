"""`fit_robot` on plants whose parameters are known, and which share no code with it."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from saferl.core.errors import InputError
from saferl.safety.drive_logs import manoeuvres, read_drive_log
from saferl.safety.fitting import first_fault, fit_robot

COLUMNS = ["time", "cmd_v", "cmd_omega", "x", "y", "heading", "v", "omega"]


class Plant(NamedTuple):
    tops: tuple = (1.0, 2.0)
    accel: tuple = (1.5, 5.0)
    brakes: float = 1.0  # as a share of accel
    delay: tuple = (0, 0)
    lag: float = 0.0
    place: str = "loop"
    noise: float = 0.0  # the standard deviation of v, in m/s
    jitter: float = 0.0  # of the pose, in m and rad
    gain: float = 1.0
    dt: float = 0.05


class Motion:
    def __init__(self, plant, seed=0):
        self.plant, self.random = plant, np.random.default_rng(seed)
        self.pose, self.speeds, self.inner = np.zeros(3), np.zeros(2), np.zeros(2)
        self.sent = [np.zeros(2)] * (plant.delay[1] + 1)

    def odometry(self):
        pose = self.pose + self.plant.jitter * self.random.uniform(-1, 1, 3)
        pose[2] = np.angle(np.exp(1j * pose[2]))
        return np.append(pose, self.speeds + self.plant.noise * self.random.normal(size=2))

    def send(self, command):
        p, h = self.plant, self.plant.dt / 5
        self.sent.append(np.clip(command, np.negative(p.tops), p.tops))
        target = p.gain * self.sent[-1 - self.random.integers(p.delay[0], p.delay[1] + 1)]
        share = 1 - np.exp(-h / p.lag) if p.lag else 1

        def limited(speed, change):
            most = h * np.where(speed * change < 0, p.brakes, 1) * p.accel
            return speed + change.clip(-most, most)

        for _ in range(5):
            before = self.speeds
            if p.place == "before":
                self.inner += share * (target - self.inner)
                self.speeds = limited(before, self.inner - before)
            elif p.place == "after":
                self.inner = limited(self.inner, target - self.inner)
                self.speeds = before + share * (self.inner - before)
            else:
                self.speeds = limited(before, share * (target - before))
            v, omega = h * (before + self.speeds) / 2
            heading = self.pose[2] + omega / 2
            self.pose += v * np.cos(heading), v * np.sin(heading), omega


def driven(plant, commands, seed=0):
    motion, rows = Motion(plant, seed), []
    for step, command in enumerate(commands):
        time = 1.7e9 + plant.dt * (step + motion.random.uniform(-0.2, 0.2))
        rows.append([time, *command, *motion.odometry()])
        motion.send(command)
    return pd.DataFrame(rows, columns=COLUMNS)


def at_random(plant, seed, changes=120):
    random = np.random.default_rng(seed)
    shares = random.uniform(-1.6, 1.6, (changes, 2)).clip(-1, 1)
    shares *= random.random((changes, 2)) < 0.75
    return np.repeat(shares * plant.tops, random.integers(1, 1.5 / plant.dt, changes), axis=0)


PLANTS = {
    "exact": Plant(delay=(2, 2)),
    "weak brakes": Plant(brakes=0.7, delay=(1, 1), noise=0.005),
    "varying delay": Plant(delay=(1, 3), noise=0.005, jitter=0.003),
    "lag before": Plant(delay=(1, 1), lag=0.15, place="before", noise=0.005),
    "lag in the loop": Plant(delay=(2, 3), lag=0.1, brakes=0.8, noise=0.01, jitter=0.005),
    "lag after": Plant(delay=(3, 3), lag=0.2, place="after", noise=0.01, gain=0.97),
    "long ramps": Plant((2.0, 2.0), noise=0.003),
    "slow": Plant((0.3, 1.0), (0.4, 1.5), delay=(1, 1), lag=0.1, noise=0.002, dt=0.1),
    "quick": Plant((2.0, 3.0), (3.0, 8.0), delay=(4, 6), lag=0.05, noise=0.01, dt=0.02),
}


@cache
def log_of(name):
    return driven(PLANTS[name], manoeuvres(*PLANTS[name].tops, PLANTS[name].dt))


@cache
def fit_of(name):
    return fit_robot(log_of(name), radius=0.3)


@pytest.mark.parametrize("name", PLANTS)
def test_the_bounds_hold_the_true_parameters_and_little_more(name):
    plant, robot, bounds = PLANTS[name], fit_of(name).robot, fit_of(name).bounds
    assert (robot.dt, robot.v_max, robot.omega_max) == (plant.dt, *plant.tops)
    for true, told in zip(plant.accel, (robot.accel, robot.turn_accel)):
        assert told >= true
        assert 0.6 < told * (1 - bounds["brake_error"]) / (true * plant.brakes) < 1
    assert plant.delay[0] - 2 <= bounds["delay"][0] <= plant.delay[0]
    # A delay that is drawn anew fifty times a second hides its longest value.
    assert plant.delay[1] - (plant.dt < 0.03) <= bounds["delay"][1] <= plant.delay[1] + 1
    assert plant.lag <= bounds["lag"] <= 1.4 * plant.lag + 0.03
    assert 3 * plant.noise <= bounds["velocity_error"] <= 7 * plant.noise + 0.06
    assert plant.jitter * 2**0.5 <= bounds["position_error"] <= 3 * plant.jitter + 0.003


@pytest.mark.parametrize("name", PLANTS)
def test_new_driving_stays_on_the_model_and_a_worse_robot_does_not(name):
    plant, fit = PLANTS[name], fit_of(name)

    def fault(plant):
        log = driven(plant, at_random(plant, 1, changes=60), seed=1).to_numpy()
        return first_fault(fit.robot, log[:, 3:], log[:, 1:3], **fit.bounds)

    assert fault(plant) is None
    assert fault(plant._replace(brakes=0.35 * plant.brakes))


def test_a_log_of_random_commands_will_do_and_shows_a_lower_top_speed():
    plant = PLANTS["lag in the loop"]
    fit = fit_robot(driven(plant, 1.4 * at_random(plant, 2, changes=40)), radius=0.3)
    assert np.allclose((fit.robot.v_max, fit.robot.omega_max), plant.tops, rtol=0.06)


def test_the_picture_shows_the_log_inside_what_is_allowed():
    fit = fit_of("varying delay")
    (low, high), measured = fit.allowed.swapaxes(0, 1), fit.log.states[:, 3:].T
    assert (low <= measured).all() and (measured <= high).all()
    assert len(fit.plot().axes) == 3


def test_a_known_pose_error_is_kept_and_the_body_is_asked_for():
    square = [(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)]
    fit = fit_robot(log_of("exact"), footprint=square, position_error=0.05)
    assert fit.bounds["position_error"] == 0.05 and len(fit.robot.footprint) == 4
    with pytest.raises(InputError, match="radius= or footprint="):
        fit_robot(log_of("exact"))


SMOOTH = np.sin(np.arange(300)[:, None] / (40, 25)) * (1, 2)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        (manoeuvres(1, 2, 0.05)[:200], "Let the robot turn on the spot at full speed"),
        (manoeuvres(1, 2, 0.05)[210:330], "Let the robot drive straight at full speed"),
        (np.repeat([(0, 0), (1, 2)], 40, axis=0), "command zero until it stops .for brake_error"),
        (SMOOTH, "jumps from zero to full speed"),
        (np.zeros((50, 2)), "drive straight .* and turn on the spot"),
    ],
)
def test_a_missing_manoeuvre_is_described(commands, message):
    with pytest.raises(InputError, match=message):
        fit_robot(driven(PLANTS["weak brakes"], commands), radius=0.3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda log: log.drop(columns="cmd_omega"), "no columns for 'cmd_omega'"),
        (lambda log: log.assign(yaw=0), "2 columns for 'heading'"),
        (lambda log: log.assign(time=log.time * 1e9), "in seconds"),
        (lambda log: log.assign(omega=np.degrees(log.omega)), "rad/s"),
        (lambda log: log.assign(v=-log.v), "does not follow"),
        (lambda log: log.assign(heading=np.degrees(log.heading)), "radians"),
        (lambda log: log.assign(x=log.x + (log.index > 99)), "jumps at 5.0"),
        (lambda log: log.assign(heading=-log.heading), "No useful bounds"),
        (lambda log: log.assign(x=0.0, y=0.0), "No useful bounds"),
        (lambda log: log.assign(v=log.v.astype(object).mask(log.index == 7, "?")), "row 8"),
        (lambda log: pd.concat([log, log]), "backwards in row 601"),
        (lambda log: log.drop(index=range(40, 60)), "no command from"),
        (lambda log: log.to_numpy(), "DataFrame"),
        (lambda log: "absent.csv", "Cannot read"),
    ],
)
def test_a_faulty_log_is_named(spoil, message):
    with pytest.raises(InputError, match=message):
        fit_robot(spoil(log_of("exact")), radius=0.3)


@pytest.mark.parametrize(
    "options",
    [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "encoding": "utf-8-sig", "index": False}],
)
def test_a_log_reads_alike_however_it_was_saved(tmp_path, options):
    log, names = log_of("exact"), {"time": "Time (s)", "heading": "yaw", "cmd_v": "v_cmd [m/s]"}
    log.rename(columns=names).to_csv(tmp_path / "log.csv", **options)
    dated = log.assign(time=pd.to_datetime(log.time, unit="s"))
    dated.to_csv(tmp_path / "dated.csv", **options)
    for saved in (tmp_path / "log.csv", tmp_path / "dated.csv", dated.set_index("time")):
        for found, expected in zip(read_drive_log(saved), read_drive_log(log)):
            assert np.allclose(found, expected, atol=1e-5)
