import json
import math
import random

import numpy as np
import pytest

from config.robot import LaserSettings, RobotSettings
from config.simulation import Simulation
from drivers.base import Commands
from drivers.p2os.commands import Command, encode
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.laser import LASER_TYPE, Fan, decode_piece, encode_scan
from drivers.parts.laser import Laser
from drivers.pioneer import PioneerBase
from drivers.sim.simulator import Simulator
from drivers.source import Senses
from tests.drivers.rig import commands_in
from tests.drivers.sim.rooms import room, world

BEARINGS = Fan().bearings_rad()


def with_laser(at=(0.02, 0, 0), **robot):
    return room().model_copy(update={"robot": RobotSettings(laser=LaserSettings(at=at), **robot)})


def observations(mission, cycles, commands=Commands(), line=lambda data: data):  # noqa: B008
    simulator, base, data = (
        Simulator(mission, Simulation(odometry_drift=0), 1),
        PioneerBase(mission.robot),
        b"",
    )
    simulator._next_frame_s = math.inf
    for _ in range(cycles):
        senses = simulator.exchange(data)
        yield base.observe(senses._replace(data=line(senses.data)))
        data = base.command(commands)


def distances_to_the_walls(scan):
    x, y, heading_rad = room().home.compose(scan.fired_from)
    ends = complex(x, y) + scan.ranges_m * np.exp(1j * (heading_rad + scan.bearings_rad))
    return np.abs([ends.real, ends.real - 8, ends.imag, ends.imag - 4]).min(axis=0)


@pytest.mark.parametrize("is_late", [False, True])
def test_scans_of_a_turning_robot_end_on_the_walls_even_if_they_come_a_cycle_late(is_late):
    held = [b""]

    def line(data):
        cut = data.find(b"\xfa\xfb\xaa\x61") if is_late else -1
        ready, held[0] = (held[0] + data, b"") if cut < 0 else (held[0] + data[:cut], data[cut:])
        return ready

    scans = [each.scan for each in observations(with_laser((0.1, -0.05, 30)), 30, Commands(0.1, 1.0), line)]
    assert all(scans[10:]) and abs(scans[-1].fired_from.heading_rad) > 1
    assert max(np.median(distances_to_the_walls(scan)) for scan in scans[10:]) < 0.02


def test_a_laser_changes_nothing_else_in_the_simulation():
    plain, scanning = (list(observations(each, 20, Commands(0.3, 0.2))) for each in (room(), with_laser()))
    assert [each.ranges for each in plain] == [each.ranges for each in scanning]
    assert not any(each.scan for each in plain)


def test_a_scan_that_loses_a_packet_is_not_patched_from_the_next():
    laser = Laser(30.0)
    first, second = (PacketDecoder().feed(encode_scan(np.full(181, range_m))) for range_m in (1.0, 2.0))
    laser.on_status()
    assert all(laser.on_packet(body, 0.0) is None for body in first[:3])
    laser.on_status()
    assert all(laser.on_packet(body, 0.1) is None for body in second[3:])
    laser.on_status()
    assert [laser.on_packet(body, 0.2) for body in second][-1].tolist() == [2.0] * 181
    assert all(laser.on_packet(body, 0.3) is None for body in first), "its status packet was lost"


def test_any_bytes_give_a_piece_that_fits_its_scan_or_none():
    rng, whole = random.Random(1), PacketDecoder().feed(encode_scan(np.ones(181)))
    for _ in range(2000):
        body = bytearray(rng.choice(whole)[: rng.choice((200, rng.randrange(1, 200)))])
        body[rng.randrange(min(7, len(body)))] = rng.randrange(256)
        piece = decode_piece(bytes(body))
        assert piece is None or piece.first + len(piece.ranges_mm) <= piece.total


def test_the_makers_packets_read_as_aria_reads_them_and_get_no_gripper_command(shared):
    vectors = json.loads((shared / "pioneer" / "laser-vectors.json").read_text())
    base, sent, scans = PioneerBase(with_laser().robot), b"", []
    for entry in vectors["trace"]:
        if entry["dir"] == "server":
            scans.append(base.observe(Senses(entry["t_ms"] / 1000, bytes.fromhex(entry["hex"]), None)).scan)
            sent += base.command(Commands(lift=0.5))
    read = [(1000 * scan.ranges_m).round().tolist() for scan in scans if scan]
    for expected in vectors["scans"]:
        angles_deg, ranges_mm = np.array(expected["aria"]["readings"]).T[:2]
        assert ranges_mm.tolist() in read and np.allclose(np.radians(angles_deg), BEARINGS)
    numbers = {number for number, _ in commands_in(sent)}
    assert numbers >= {230, 231, 232, 233} and not numbers & {36, 37}


@pytest.mark.parametrize(("gripper", "beams"), [({}, 361), ("none", 181)])
def test_arias_older_numbers_set_the_angles_unless_there_is_a_gripper(gripper, beams):
    simulator = Simulator(with_laser(gripper=gripper), Simulation(), 1)
    asked = [(0,), (1,), (2,), (Command.OPEN,), (36, -45), (37, 45), (38, 50), (35, 2)]
    bodies = PacketDecoder().feed(simulator.exchange(b"".join(encode(*each) for each in asked)).data)
    assert {decode_piece(body).total for body in bodies if body[0] == LASER_TYPE} == {beams}


def test_beams_pass_through_glass_that_sonar_hears():
    body = world(with_laser(), seed=3, realism=1)
    assert body.laser.glass and np.isinf(body.scan(BEARINGS)).mean() < 0.5
    body = world(with_laser())
    body.laser._glass = np.array([[7.0, 0.1, 9.0, 3.9]])
    ranges_m = body.scan(BEARINGS)
    assert np.isinf(ranges_m[93:105]).all() and ranges_m[90] == pytest.approx(6.98, abs=0.02)


def test_a_person_shows_as_two_legs():
    body = world(with_laser(), people=1)
    body._traffic.people[0].pose = room().home._replace(x=2.0, y=2.2)
    is_near = body.scan(BEARINGS) < 1.3
    assert np.count_nonzero(np.diff(is_near)) == 4
