"""A ROS 2 graph in memory, whose clock runs the served robot in lock step."""

from collections import defaultdict
from unittest import mock

from config.simulation import Simulation
from drivers.ros2 import messages
from drivers.ros2.base import as_ros2_robot
from drivers.ros2.discovery import Discovery
from drivers.ros2.node import Endpoint
from drivers.sim.body import STEP_S
from drivers.sim.serving.ros2_robot import ServedRobot
from drivers.sim.world import World
from robot_app.hardware import ros2_connection
from robot_app.hardware.connection import connect

WALL_CLOCK_S = 1.8e9


class Bus:
    """`edits` are what a stranger's robot does otherwise: by topic, from a message to another or to None.

    The robot has no endpoint that is `hidden`, by its topic or by its kind.
    """

    def __init__(self, mission, simulation=None, seed=1, namespace="", hidden=(), edits=None):
        self.hidden, self.edits = hidden, edits or {}
        self.stamp_s = lambda time_s: WALL_CLOCK_S + time_s
        self.is_cut = False
        self.subscriptions, self.latched = defaultdict(list), defaultdict(list)
        self.mission, self._time_s = mission, 0.0
        settings = as_ros2_robot(mission.robot)
        self.world = World(mission.model_copy(update={"robot": settings}), simulation or Simulation(), seed)
        self.robot_node, self.node = Node(self), Node(self)
        self.robot_node.other, self.node.other = self.node, self.robot_node
        self.robot = ServedRobot(self.robot_node, self.world, settings, namespace)

    def monotonic(self):
        return self._time_s

    def time(self):
        return WALL_CLOCK_S + self._time_s

    def sleep(self, seconds):
        self._time_s += seconds
        while self.world.time_s + STEP_S < self._time_s + 1e-6:
            self.robot.step(self.stamp_s(self.world.time_s + STEP_S))

    def joined(self):
        return mock.patch.object(ros2_connection, "join", lambda: self.node)

    def connect(self, mission=None, robot="ros2", camera=None, laser=None):
        with self.joined():
            return connect(mission or self.mission, robot, camera, laser)

    def shows(self, endpoint):
        return not set(endpoint) & set(self.hidden)


class Node:
    discovery = Discovery()

    def __init__(self, bus):
        self.clock = self._bus = bus
        self.advertised, self.subscribed = [], []

    def publishers(self):
        return sorted(filter(self._bus.shows, self.other.advertised))

    def subscribers(self):
        return sorted(filter(self._bus.shows, self.other.subscribed))

    def subscribe(self, name, kind, is_latched=False):
        endpoint = Endpoint(name, kind)
        self.subscribed.append(endpoint)
        self._bus.subscriptions[endpoint].append(Subscription(self._bus.latched[endpoint], is_latched))
        return self._bus.subscriptions[endpoint][-1]

    def advertise(self, name, kind, is_latched=False):
        self.advertised.append(Endpoint(name, kind))
        return Publisher(self._bus, self.advertised[-1], is_latched)

    def start_watchdog(self, name, kinds):
        return None

    def close(self):
        pass


class Subscription:
    def __init__(self, waiting, is_latched):
        self.waiting, self.is_latched = list(waiting), is_latched

    def take(self):
        taken, self.waiting = self.waiting, []
        return taken


class Publisher:
    def __init__(self, bus, endpoint, is_latched):
        self._bus, self._endpoint, self._is_latched = bus, endpoint, is_latched

    @property
    def is_heard(self):
        return bool(self._bus.subscriptions[self._endpoint]) and self._bus.shows(self._endpoint)

    def publish(self, data):
        bus, (topic, kind) = self._bus, self._endpoint
        if bus.is_cut or not bus.shows(self._endpoint):
            return
        if topic in bus.edits:
            if (message := bus.edits[topic](messages.decode(data, kind))) is None:
                return
            data = messages.encode(message)
        if self._is_latched:
            bus.latched[self._endpoint].append(data)
        for each in bus.subscriptions[self._endpoint]:
            each.waiting = [*each.waiting, data] if each.is_latched else [data]


def setting(**fields):
    """An edit that gives messages these fields."""

    def edit(message):
        for name, value in fields.items():
            setattr(message, name, value)
        return message

    return edit


def overhear(bus, topic, kind):
    """One message from the served robot, decoded."""
    subscription = bus.node.subscribe(topic, kind, is_latched=True)
    while not (heard := subscription.take()):
        bus.sleep(STEP_S)
    return messages.decode(heard[-1], kind)
