from contextlib import closing
from dataclasses import dataclass

import pytest
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import IdlStruct, types
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from drivers.ros2 import messages
from drivers.ros2.node import Node
from tests.drivers.live.served import wait_for
from tests.drivers.ros2.loopback import DISCOVERY


@dataclass
class Vector(IdlStruct, typename="geometry_msgs::msg::dds_::Vector3_"):
    x: types.float64 = 0.0
    y: types.float64 = 0.0
    z: types.float64 = 0.0


@dataclass
class Twist(IdlStruct, typename="geometry_msgs::msg::dds_::Twist_"):
    linear: Vector
    angular: Vector


@pytest.fixture
def node():
    with closing(Node(DISCOVERY)) as node:
        yield node


def test_it_speaks_with_a_program_that_has_types_of_its_own_and_outlives_it(node):
    stranger = DomainParticipant(DISCOVERY.domain)
    topic = Topic(stranger, "rt/tb/cmd_vel", Twist)
    reader, writer = DataReader(stranger, topic), DataWriter(stranger, topic)
    assert node.publishers() == node.subscribers() == [("/tb/cmd_vel", messages.TWIST)]
    node.advertise("/tb/cmd_vel", messages.TWIST).publish(messages.encode(messages.twist(0.25, -1.0)))
    assert reader.read()[0] == Twist(Vector(x=0.25), Vector(z=-1.0))
    subscription = node.subscribe("/tb/cmd_vel", messages.TWIST)
    writer.write(Twist(Vector(x=0.5), Vector()))
    assert subscription.take() == [messages.encode(messages.twist(0.5, 0.0))]
    del writer
    assert (subscription.take(), node.publishers()) == ([], [])


def test_the_watchdog_stops_the_robot_when_heartbeats_cease_and_not_before(node):
    commands = node.subscribe("/cmd_vel", messages.TWIST_STAMPED)
    watchdog = node.start_watchdog("/cmd_vel", [messages.TWIST_STAMPED])
    try:
        assert watchdog.await_ready() and commands.take() == []
        heard = []
        wait_for(lambda: watchdog.beat() or node.clock.sleep(0.5) or heard.extend(commands.take()) or heard)
    finally:
        watchdog.dismiss()
    assert messages.decode(heard[0], messages.TWIST_STAMPED).twist == messages.twist(0.0, 0.0)
