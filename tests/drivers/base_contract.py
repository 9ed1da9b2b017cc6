"""What every `Base` must do. To hold a back end to it, subclass `BaseContract` and write `wire`."""

import math

import numpy as np
import pytest

from config.robot import RobotSettings
from drivers.base import Commands
from drivers.jpeg import decode_jpeg
from tests.drivers.sim.rooms import room

CYCLE_S = 0.1


class Wiring:
    """A base, the source that feeds it, and the simulated world that holds the truth."""

    def __init__(self, base, source, world):
        self.base, self.source, self.world = base, source, world
        self.observation = base.observe(source.exchange(b""))

    def run(self, seconds, **commands):
        """Give the same commands in each cycle, and return what was observed."""
        observations = []
        for _ in range(round(seconds / CYCLE_S)):
            self.observation = self.base.observe(
                self.source.exchange(self.base.command(Commands(**commands)))
            )
            observations.append(self.observation)
        return observations

    def exchange_nothing(self):
        return self.source.exchange(b"")._replace(data=b"", messages=())

    def cut(self, seconds):
        """Let nothing pass, and return the step that the robot makes meanwhile."""
        start = self.world.true_pose
        for _ in range(round(seconds / CYCLE_S)):
            self.base.command(Commands())
            self.observation = self.base.observe(self.exchange_nothing())
        return start.step_to(self.world.true_pose)

    def connect(self):
        for _ in range(100):
            if self.observation.state.connected and self.observation.state.motors_enabled:
                self.run(0.5)
                return self
            self.run(CYCLE_S)
        raise AssertionError("it did not connect")


class BaseContract:
    """The tests of sonar, a head, a gripper and bounded moves are skipped for a robot without them."""

    has_sonar = has_head = has_gripper = True

    def wire(self, mission, watchdog_s):
        """A `Wiring`, whose robot stops by itself after this long without a command."""
        raise NotImplementedError

    @pytest.fixture
    def robot(self):
        return self.wire(room(), 2.0).connect()

    @pytest.fixture
    def bounding_robot(self, robot):
        if not robot.observation.can_bound_moves:
            pytest.skip("this base has no bounded moves")
        return robot

    def test_it_starts_inert(self, robot):
        assert robot.world.true_pose == pytest.approx(room().home, abs=0.002)
        assert (robot.observation.state.is_still, robot.observation.fault) == (True, None)

    @pytest.mark.parametrize("speeds", [(0.3, 0.0), (-0.2, 0.0), (0.0, 0.5), (0.3, -0.4)])
    def test_it_goes_at_the_commanded_speeds_and_its_odometry_follows(self, robot, speeds):
        true_start, start = robot.world.true_pose, robot.observation.state.odometry
        robot.run(1.5, speed_m_s=speeds[0], turn_rad_s=speeds[1])
        state = robot.observation.state
        assert (state.speed_m_s, state.turn_rad_s) == pytest.approx(speeds, abs=0.04)
        assert start.step_to(state.odometry) == pytest.approx(
            true_start.step_to(robot.world.true_pose), abs=0.05
        )

    def test_it_keeps_to_the_limits_that_it_reports(self, robot):
        robot.run(2, speed_m_s=9.0)
        assert robot.observation.state.speed_m_s == pytest.approx(
            robot.observation.motion.max_speed_m_s, abs=0.03
        )

    @pytest.mark.parametrize(
        "commands", [{}, {"speed_m_s": math.nan}, {"speed_m_s": 0.4, "emergency_stop": True}]
    )
    def test_it_stops_without_a_usable_speed_and_in_an_emergency(self, robot, commands):
        robot.run(1, speed_m_s=0.4)
        robot.run(0.8, **commands)
        assert robot.observation.state.is_still

    def test_it_stops_when_hung_up_on(self, robot):
        robot.run(1, speed_m_s=0.4)
        robot.source.exchange(robot.base.hang_up())
        assert robot.cut(2).x < 0.15

    def test_each_range_is_given_once_from_where_the_sensor_was(self, robot):
        if not self.has_sonar:
            pytest.skip("this base has no sonar")
        readings = [each for observation in robot.run(1, speed_m_s=0.3) for each in observation.ranges]
        assert len(set(readings)) == len(readings)
        sideways = [each for each in readings if abs(math.cos(each.fired_from.heading_rad)) < 0.1]
        walls_y = [
            room().home.compose(each.fired_from).to_world(each.range_m, 0)[1]
            for each in sideways
            if each.range_m
        ]
        assert {round(y, 1) for y in walls_y} == {0, 4}

    def test_a_scan_ends_on_the_walls_though_the_robot_turns(self):
        mission = room().model_copy(update={"robot": RobotSettings(laser={"at": (0.1, 0.05, 140)})})
        robot = self.wire(mission, 2.0).connect()
        scans = [each.scan for each in robot.run(2, speed_m_s=0.2, turn_rad_s=1.0) if each.scan]
        assert len(scans) >= 15
        for scan in scans:
            x, y, heading_rad = mission.home.compose(scan.fired_from)
            ends = complex(x, y) + scan.ranges_m * np.exp(1j * (heading_rad + scan.bearings_rad))
            to_walls_m = np.abs([ends.real, ends.real - 8, ends.imag, ends.imag - 4]).min(axis=0)
            assert np.median(to_walls_m) < 0.06

    def test_a_frame_comes_with_the_heads_angles_which_last(self, robot):
        robot.run(CYCLE_S, head_rad=(0.5, -0.2))
        exposure = [each.exposure for each in robot.run(1.5) if each.exposure][-1]
        moment = exposure.history.moment(exposure.time_s)
        angles_rad = (0.5, -0.2) if self.has_head else (0, math.radians(room().robot.camera.fixed_tilt_deg))
        assert (moment[1:3], moment.head_settled) == (pytest.approx(angles_rad, abs=0.01), True)
        assert decode_jpeg(exposure.jpeg).shape == (120, 160, 3)

    def test_the_paddles_go_on_with_their_last_order(self, robot):
        if not self.has_gripper:
            pytest.skip("this base has no gripper")
        robot.run(CYCLE_S, paddles="close")
        robot.run(3)
        switches = robot.observation.state.switches
        assert (switches.is_pressed, switches.grips_something) == (True, False)

    @pytest.mark.parametrize("watchdog_s", [0.5, 3.0])
    def test_with_the_link_cut_it_runs_on_for_the_time_that_it_reported(self, watchdog_s):
        robot = self.wire(room(), watchdog_s).connect()
        assert robot.observation.watchdog_s == watchdog_s
        robot.run(1, speed_m_s=0.3)
        assert robot.cut(watchdog_s + 1.5).x == pytest.approx(0.3 * watchdog_s, abs=0.1)

    def test_a_cut_link_shows_and_the_odometry_is_whole_once_it_is_back(self, robot):
        robot.run(1, speed_m_s=0.3)
        robot.cut(3)
        assert robot.observation.time_s - robot.observation.state.status_time_s >= 2.9
        robot.run(1)
        state = robot.connect().observation.state
        assert room().home.compose(state.odometry) == pytest.approx(robot.world.true_pose, abs=0.05)

    @pytest.mark.parametrize("speeds", [(0.4, 0.0), (-0.2, 0.0), (0.0, 0.8), (0.3, -0.5)])
    def test_a_bounded_move_keeps_its_speed_and_ends_by_itself(self, bounding_robot, speeds):
        bounding_robot.run(1.5, speed_m_s=speeds[0], turn_rad_s=speeds[1], bound_s=0.6)
        state = bounding_robot.observation.state
        assert (state.speed_m_s, state.turn_rad_s) == pytest.approx(speeds, abs=0.05)
        step = bounding_robot.cut(2.5)
        assert math.hypot(step.x, step.y) <= abs(speeds[0]) * 0.6 + 0.01
        assert abs(step.heading_rad) <= abs(speeds[1]) * 0.6 + 0.02

    def test_a_slow_bounded_move_leaves_no_limit_behind(self, bounding_robot):
        bounding_robot.run(0.5, speed_m_s=0.1, turn_rad_s=0.1, bound_s=0.5)
        bounding_robot.run(1.2, speed_m_s=0.4, turn_rad_s=-0.5)
        state = bounding_robot.observation.state
        assert (state.speed_m_s, state.turn_rad_s) == pytest.approx((0.4, -0.5), abs=0.04)
