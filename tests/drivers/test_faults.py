"""Faults that Pioneer owners have reported. Those that need a real port are in `live/`."""

import math

import pytest

from drivers.client import PioneerClient
from drivers.p2os.commands import SYNC, Command, encode
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.status import decode_status, encode_status
from drivers.sim.firmware.variant import Variant
from tests.drivers.rig import Rig, commands_in


def without(command):
    return lambda data: b"".join(encode(*sent) for sent in commands_in(data) if sent[0] != command)


def reporting(**fields):
    return lambda data: encode_status(decode_status(PacketDecoder().feed(data)[-1])._replace(**fields))


def flip_first(kind):
    """Damages the first packet of this type."""
    waiting = [True]

    def damage(data):
        if waiting and (at := data.find(b"\xfa\xfb")) >= 0 and data[at + 3] == kind:
            waiting.clear()
            return data[: at + 6] + bytes((data[at + 6] ^ 1,)) + data[at + 7 :]
        return data

    return damage, waiting


def test_motors_that_never_enable_are_named_as_the_fault():
    rig = Rig()
    rig.uplink = without(Command.ENABLE)
    rig.run(5, drive=(0.2, 0))
    assert rig.state.connected and not rig.state.motors_enabled and rig.body.pose.x == 0
    assert "MOTORS button" in rig.run(5).client.fault


def test_the_last_speed_is_not_kept_when_the_behaviours_freeze():
    rig = Rig().connect().run(2, drive=(0.3, 0)).run(0.4)
    assert rig.body.speed_m_s == 0


def test_motion_is_smooth_when_only_one_command_a_second_gets_through():
    rig = Rig().connect().run(1, drive=(0.3, 0))
    for cycle in range(50):
        rig.uplink = bytes if cycle % 10 == 0 else lambda _: b""
        assert rig.run(0.1, drive=(0.3, 0)).body.speed_m_s == 0.3


def test_any_packet_resumes_what_the_watchdog_halted():
    rig = Rig().connect().run(1, drive=(0.3, 0))
    rig.idle(1.9)
    assert rig.body.speed_m_s == 0.3
    rig.idle(0.6)
    assert rig.body.speed_m_s == 0
    rig.firmware.receive(SYNC[0])
    rig.idle(1)
    assert rig.body.speed_m_s == 0.3


@pytest.mark.parametrize("kind", [0, 1, 2, 0x20, 0x32])
def test_a_bad_checksum_in_the_handshake_costs_only_a_retry(kind):
    rig = Rig()
    if kind < 2:
        waiting = [True]
        rig.downlink = lambda data: (
            data[:-1] + b"?" if data == SYNC[kind] and waiting and waiting.pop() else data
        )
    else:
        rig.downlink, waiting = flip_first(kind)
    rig.connect()
    assert not waiting and rig.client.handshake.configuration and rig.now_s < 2


def test_status_packets_held_up_by_a_usb_adapter_keep_their_own_times():
    rig = Rig().connect().run(2, drive=(0.4, 0))
    held, passed = [], []
    rig.downlink = lambda data: held.append(data) or passed.append((rig.now_s, rig.body.pose)) or b""
    rig.run(0.3, drive=(0.4, 0))
    rig.downlink = lambda data: b"".join(held) + data
    assert rig.run(0.1, drive=(0.4, 0)).state.connected
    for time_s, pose in passed:
        assert rig.client.moment(time_s).odometry == pytest.approx(pose, abs=0.002)


def test_an_unknown_subtype_is_refused_with_the_way_out():
    rig = Rig(variant=Variant("box")).run(1)
    assert "'box'" in rig.client.fault and "aria_params" in rig.client.fault and not rig.firmware.is_open


def test_a_robot_that_never_answers_is_given_up_on_within_seven_seconds():
    rig = Rig()
    rig.downlink = lambda _: b""
    assert "does not answer" in rig.run(7).client.fault


def test_sonars_that_are_not_fitted_are_unknown_and_not_clear():
    """ARIA reads them as 5 m, like open floor."""
    rig = Rig(variant=Variant(has_rear_sonar=False)).connect()
    rig.body.range_m = None
    assert {sonar: reading.range_m for sonar, reading in rig.run(1).state.sonar.items()} == dict.fromkeys(
        range(8)
    )


@pytest.mark.parametrize("speed_m_s", [0.0, 0.4])
def test_a_robot_left_open_is_stopped_closed_and_opened_afresh(speed_m_s):
    """ARIA recovers only if it is standing still, and its SYNC0 resumes the old speed."""
    rig = Rig().connect().run(1, drive=(speed_m_s, 0))
    rig.client = PioneerClient(rig.settings)
    rig.state = rig.client.state
    rig.client.receive(rig.now_s, b"")
    assert rig.run(1).state.motors_enabled and rig.body.speed_m_s == 0


@pytest.mark.parametrize(("before", "after", "counts"), [(5, 32760, -13), (4090, 4, 10), (3, 65530, -9)])
def test_odometry_wraps_at_any_of_the_firmwares_limits(before, after, counts):
    """ARIA turns 4090 then 4 into a jump of 3.4 m."""
    rig = Rig().connect().run(1)
    rig.downlink = reporting(x=before)
    start_m = rig.run(0.1).state.odometry.x
    rig.downlink = reporting(x=after)
    assert rig.run(0.1).state.odometry.x - start_m == pytest.approx(0.00084 * counts)


@pytest.mark.parametrize("jump", [{"x": 1500}, {"heading": 2000}])
def test_an_impossible_jump_is_ignored_once_and_taken_as_a_reset_if_it_stays(jump):
    rig = Rig().connect().run(1)
    rig.downlink = reporting(**jump)
    rig.run(0.1).downlink = bytes
    assert rig.run(0.1).state.odometry_breaks == 0
    rig.downlink = reporting(**jump)
    assert rig.run(0.5).state.odometry_breaks == 1
    assert math.hypot(*rig.state.odometry) < 1e-9
