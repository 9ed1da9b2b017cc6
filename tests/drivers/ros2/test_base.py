import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.robot import RobotSettings, Ros2Settings
from drivers.base import Commands
from drivers.ros2 import messages
from drivers.ros2.base import Ros2Base, as_ros2_robot
from drivers.source import Senses
from robot_app.control.bases import choose_base
from tests.drivers.base_contract import BaseContract, Wiring
from tests.drivers.ros2.bus import Bus, overhear, setting
from tests.drivers.sim.rooms import room


def wired(bus):
    source, mission = bus.connect()
    return Wiring(choose_base(mission), source, bus.world)


class TestRos2Base(BaseContract):
    has_sonar = has_head = has_gripper = False

    def wire(self, mission, watchdog_s):
        robot = mission.robot.model_copy(update={"ros2": Ros2Settings(command_timeout_s=watchdog_s)})
        bus = Bus(mission.model_copy(update={"robot": robot}), hidden=[messages.TWIST])
        bus.robot.command_timeout_s = watchdog_s
        return wired(bus)


def test_speed_rises_by_steps_and_falls_at_once():
    base = wired(Bus(room())).connect().base
    sent = [base.command(Commands(wanted)) for wanted in [0.5] * 12 + [0.1, -0.5]]
    speeds = [messages.decode(each, messages.TWIST).linear.x for each in sent]
    assert max(later - earlier for earlier, later in pairwise([0, *speeds])) == pytest.approx(0.05)
    assert speeds[-3:] == pytest.approx([0.5, 0.1, -0.05])


def test_a_stamped_command_is_on_the_robots_own_clock():
    bus = Bus(room(), hidden=[messages.TWIST])
    bus.stamp_s = lambda time_s: 50 + time_s
    robot = wired(bus).connect()
    commands = bus.robot_node.subscribe("/cmd_vel", messages.TWIST_STAMPED)
    robot.run(0.1)
    command = messages.decode(commands.take()[0], messages.TWIST_STAMPED)
    assert messages.stamp_s(command) == pytest.approx(50 + bus.world.time_s - 0.1, abs=0.05)
    assert command.header.frame_id == "base_link"


def test_a_command_worked_out_before_a_hang_is_replaced_by_a_stop():
    bus = Bus(room())
    robot = wired(bus).connect()
    robot.run(1, speed_m_s=0.3)
    commands = bus.robot_node.subscribe("/cmd_vel", messages.TWIST)
    bus.sleep(0.3)
    robot.run(0.1, speed_m_s=0.3)
    assert commands.take() == [messages.STOP]


def test_odometry_carries_on_across_a_reset():
    bus = Bus(room())
    robot = wired(bus).connect()
    robot.run(1, speed_m_s=0.3)

    def moved(message):
        message.pose.pose.position.y += 30
        return message

    bus.edits["/odom"] = moved
    state = robot.run(1, speed_m_s=0.3)[-1].state
    assert state.odometry_breaks == 1
    assert room().home.compose(state.odometry) == pytest.approx(bus.world.true_pose, abs=0.06)


def test_a_driver_that_restarts_after_a_long_silence_has_not_driven_home():
    bus = Bus(room())
    robot = wired(bus).connect()
    restarted = setting(pose=overhear(bus, "/odom", messages.ODOMETRY).pose)
    robot.run(2, speed_m_s=0.3)
    before = robot.run(1)[-1].state.odometry
    robot.cut(3)
    bus.edits["/odom"] = restarted
    state = robot.run(0.3)[-1].state
    assert (state.odometry, state.odometry_breaks) == (pytest.approx(before), 1)


def test_a_robot_that_stays_silent_is_given_up_on():
    robot = wired(Bus(room().model_copy(update={"robot": RobotSettings(link={"reconnect_s": 2})}))).connect()
    robot.cut(2.5)
    assert robot.observation.fault is None
    robot.cut(1)
    assert "odometry" in robot.observation.fault


@pytest.mark.parametrize(("percentage", "share"), [(0.5, 0.5), (64, 0.64), (0, None), (math.nan, None)])
def test_the_battery_is_read_as_robots_really_report_it(percentage, share):
    edit = setting(percentage=percentage, voltage=14.5, power_supply_status=messages.CHARGING)
    state = wired(Bus(room(), edits={"/battery_state": edit})).run(1.1)[-1].state
    assert (state.battery_share, state.battery_v, state.charging) == (pytest.approx(share), 14.5, True)


@pytest.fixture(scope="module")
def samples():
    bus = Bus(room())
    return [
        (channel, messages.encode(overhear(bus, topic, kind)))
        for channel, topic, kind in (
            ("odometry", "/odom", messages.ODOMETRY),
            ("scan", "/scan", messages.SCAN),
            ("battery", "/battery_state", messages.BATTERY),
        )
    ]


@settings(max_examples=150)
@given(st.integers(0, 2), st.integers(0, 110), st.binary(max_size=12) | st.just(b"\xff" * 8), st.booleans())
def test_no_damaged_message_raises_or_leaves_a_value_that_is_no_number(samples, which, at, damage, is_cut):
    base, (channel, data) = Ros2Base(as_ros2_robot(RobotSettings())), samples[which]
    base.observe(Senses(0.0, b"", None, tuple(samples)))
    damaged = data[:at] + damage + data[at + len(damage) :] * (not is_cut)
    observation = base.observe(Senses(0.1, b"", None, ((channel, damaged),)))
    state, scan = observation.state, observation.scan
    assert math.isfinite(sum((*state.odometry, state.speed_m_s, state.turn_rad_s, state.battery_v)))
    assert scan is None or (
        math.isfinite(sum(scan.fired_from) + scan.bearings_rad.sum()) and scan.reach_m > 0
    )
    assert scan is None or (scan.ranges_m >= 0).all()
