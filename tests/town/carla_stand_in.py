"""A stand-in for a CARLA server, built from the client's own types and a real `carla.Map`.

It works in CARLA's frame, with a car of its own, whose pedals lag and which steers less as it goes
faster. Environment variables give its map, the file in which it logs what it is told, a further
loss of steering, and a fault: `timeout`, `abort` or `hang`, at the 40th tick.
"""

import fnmatch
import itertools
import math
import os
import time
from pathlib import Path
from types import SimpleNamespace

import carla
import numpy as np

STEERING_CURVE = [0, 20, 60, 120], [1.0, 0.9, 0.8, 0.7]  # by km/h, as CARLA's saloons have it
PEDAL_LAG = 0.2  # s


def log(text):
    with Path(os.environ["STAND_IN_LOG"]).open("a") as file:
        print(text, file=file)


class Blueprint:
    def __init__(self, name):
        self.id, self.attributes = name, {}

    def set_attribute(self, name, value):
        self.attributes[name] = value


class Actor:
    numbers = itertools.count()

    def __init__(self, world, blueprint, place):
        self.world, self.id, self.type_id = world, next(self.numbers), blueprint.id
        self.attributes, self.control, self.speed = blueprint.attributes, carla.VehicleControl(), 0
        self.x, self.y, self.yaw = place.location.x, place.location.y, place.rotation.yaw
        self.push, self.autopilot = 0.0, False

    def move(self, dt):
        pedals = self.control
        gain = np.interp(3.6 * self.speed, *STEERING_CURVE) * float(os.getenv("STAND_IN_GAIN", "1"))
        slip = math.atan(math.tan(math.radians(70 * gain * pedals.steer)) / 2)
        course = math.radians(self.yaw) + slip
        self.x += self.speed * dt * math.cos(course)
        self.y += self.speed * dt * math.sin(course)
        self.yaw += math.degrees(self.speed * dt * math.sin(slip) / 1.43)
        self.push += (3.5 * pedals.throttle - 7.5 * pedals.brake - self.push) * dt / PEDAL_LAG
        self.speed = max(self.speed + dt * (self.push - 0.2), 0)

    def get_transform(self):
        return carla.Transform(carla.Location(self.x, self.y, 0), carla.Rotation(yaw=self.yaw))

    def get_velocity(self):
        return self.get_transform().get_forward_vector() * float(self.speed)

    def get_physics_control(self):
        return SimpleNamespace(wheels=[carla.WheelPhysicsControl(max_steer_angle=70.0)])

    def apply_control(self, control):
        assert isinstance(control, carla.VehicleControl)
        assert 0 <= control.throttle <= 1 and 0 <= control.brake <= 1 and abs(control.steer) <= 1
        self.control = control

    def set_autopilot(self, on, port):
        self.autopilot = on
        log(f"autopilot {on}")

    def listen(self, callback):
        self.world.listeners.append(callback)

    def stop(self):
        log("sensor stopped")

    def destroy(self):
        if self.autopilot:
            os._exit(134)  # as the real client can
        self.world.actors.remove(self)
        log(f"destroyed, {len(self.world.actors)} left")


class Light:
    type_id = "traffic.traffic_light"

    def __init__(self, world, name):
        self.world, self.name = world, name

    def get_opendrive_id(self):
        return self.name

    def get_state(self):
        states = carla.TrafficLightState
        return states.Green if self.world.ticks >= self.world.green_from else states.Red


class World:
    green_from = 0

    def __init__(self, file):
        self.chart = carla.Map(Path(file).stem, Path(file).read_text())
        self.settings, self.actors, self.listeners, self.ticks = carla.WorldSettings(), [], [], 0
        names = {mark.id for mark in self.chart.get_all_landmarks_of_type("1000001")}
        self.lights = [Light(self, name) for name in names]

    def get_map(self):
        return self.chart

    def get_settings(self):
        return self.settings

    def apply_settings(self, settings):
        log(f"world synchronous {settings.synchronous_mode}")

    def get_blueprint_library(self):
        return SimpleNamespace(find=Blueprint)

    def spawn_actor(self, blueprint, place, attach_to=None):
        self.actors.append(Actor(self, blueprint, place))
        return self.actors[-1]

    def get_actors(self):
        every = self.actors + self.lights
        return SimpleNamespace(filter=lambda p: [a for a in every if fnmatch.fnmatch(a.type_id, p)])

    def reset_all_traffic_lights(self):
        log("lights reset")

    def tick(self):
        self.ticks += 1
        fault = os.getenv("STAND_IN_FAULT") if self.ticks == 40 else None
        if fault == "timeout":
            raise RuntimeError("time-out of 1000ms while waiting for the simulator")
        if fault == "abort":
            os._exit(134)
        if fault == "hang":
            time.sleep(600)
        for callback in self.listeners * (fault == "bump"):
            callback(object())
        for actor in self.actors:
            actor.move(0.05)


class Client:
    def __init__(self, host, port):
        log(f"connected {host}:{port}")
        self.world = World(os.environ["STAND_IN_MAP"])

    def set_timeout(self, seconds):
        log(f"timeout {seconds}")

    def get_world(self):
        return self.world

    def load_world(self, name, reset_settings):
        assert name == self.world.chart.name and not reset_settings
        assert (
            self.world.settings.synchronous_mode and self.world.settings.fixed_delta_seconds == 0.05
        )
        return self.world

    def get_trafficmanager(self, port):
        return SimpleNamespace(
            set_synchronous_mode=lambda on: log(f"traffic synchronous {on}"),
            set_random_device_seed=lambda seed: log("traffic seeded"),
        )
