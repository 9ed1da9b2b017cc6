"""Exchanges that we recorded with AMRISim and with ARIA, played again without them."""

import math
import socket
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from config.robot import LaserSettings, RobotSettings
from drivers.client import PioneerClient
from drivers.live.link import Link
from drivers.live.port import find_robot
from drivers.p2os.commands import FULL_STOP, SYNC, Command, encode
from drivers.p2os.framing import PacketDecoder, frame
from tests.drivers.live.served import ServedRobot, wait_for
from tests.drivers.rig import Rig

WITH_LASER = RobotSettings(laser=LaserSettings(at=(0, 0, 0)))


def recorded(name):
    lines = (Path(__file__).parent / "recorded" / name).read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


IDENTITY, CONFIGURATION, STATUS, *SCAN = map(bytes.fromhex, recorded("amrisim.txt"))


def play_amrisim(listener, heard):
    """Like AMRISim, it takes one connection, and never reports if a stop comes before the handshake."""
    with listener, listener.accept()[0] as connection, suppress(OSError):
        listener.close()
        decoder = PacketDecoder()
        while data := connection.recv(4096):
            for body in decoder.feed(data):
                heard.append(body[0])
                if len(heard) <= len(SYNC):
                    connection.sendall(IDENTITY if heard == [0, 1, 2] else frame(body[:1]))
                elif body[0] == Command.CLOSE:
                    return
                elif heard[:3] == [0, 1, 2] and body[0] == Command.CONFIG:
                    connection.sendall(CONFIGURATION + STATUS)
                elif heard[:3] == [0, 1, 2] and body[0] in (Command.OPEN, Command.RVEL):
                    connection.sendall(STATUS + b"".join(SCAN) * (Command.LASER_ENABLE in heard))


def test_amrisim_is_driven_by_plain_speeds_over_one_connection_and_its_scan_shows_the_room():
    listener, heard = socket.create_server(("127.0.0.1", 0)), []
    address, client, data = f"tcp://127.0.0.1:{listener.getsockname()[1]}", PioneerClient(WITH_LASER), b""
    threading.Thread(target=play_amrisim, args=(listener, heard), daemon=True).start()
    with closing(Link(address, find_robot(address, None, WITH_LASER))) as link:
        while not client.scan:
            assert client.fault is None
            client.receive(time.monotonic(), link.exchange(data))
            data = client.transmit(time.monotonic())
    assert client.scan.ranges_m[[0, 90, 180]] == pytest.approx([1.5, 5, 2.5], abs=0.05)
    assert len(client.state.sonar) == 16 and not client.can_bound_moves
    assert not {Command.GRIPPERVAL, Command.GRIPPERPACREQUEST} & set(heard)


def halted_at_speed(robot):
    robot.receive(
        b"".join(SYNC) + encode(Command.OPEN) + encode(Command.ENABLE, 1) + encode(Command.VEL, 300)
    )
    for _ in range(200):
        robot.step()
    assert robot._body.pose.x > 0.3 and robot._body.speed_m_s == 0
    return robot._body.pose


def test_connecting_over_tcp_does_not_restart_a_halted_robot():
    robot = ServedRobot()
    halted_at, before = halted_at_speed(robot), len(robot.commands)
    with robot, closing(find_robot(robot.address, None, RobotSettings())):
        wait_for(lambda: not robot.is_open)
    assert robot.commands[before] == (Command.STOP, None) and robot.body.pose == halted_at


def test_the_greeting_stops_a_halted_robot_whose_reports_are_lost():
    rig = Rig()
    halted_at = halted_at_speed(rig.firmware)
    for byte in b"".join(SYNC) + FULL_STOP:  # twenty times slower than at 9600 baud
        rig.firmware.receive(bytes((byte,)))
        rig.idle(0.02)
    rig.idle(3)
    assert not rig.firmware.motors_enabled and rig.body.pose.x - halted_at.x < 0.02


def test_what_aria_sent_drives_the_simulated_robot_to_where_aria_found_it():
    rig, sent = (
        Rig(),
        {int(cycle): bytes.fromhex(data) for cycle, data in map(str.split, recorded("aria.txt"))},
    )
    for cycle in range(max(sent) + 1):
        rig.firmware.receive(sent.get(cycle, b""))
        rig.idle(0.1)
    assert np.allclose(rig.body.pose, (0.975, 0, math.pi / 2), atol=0.005)
    assert rig.body.gripper_switches().is_pressed and not rig.firmware.is_open
