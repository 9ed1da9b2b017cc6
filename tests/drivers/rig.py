"""A client wired to the simulated firmware, on a body with perfect wheels and no world."""

import math

from config.geometry import Pose
from config.robot import RobotSettings
from drivers.client import PioneerClient
from drivers.p2os.commands import decode_argument
from drivers.p2os.framing import PacketDecoder
from drivers.sim.body import STEP_S
from drivers.sim.firmware.server import Firmware
from drivers.state import GripperState

TRACK_M = 0.33


class KinematicBody:
    def __init__(self):
        self.time_s = 0.0
        self.pose = Pose(0.0, 0.0, 0.0)
        self.speed_m_s = 0.0
        self.travel_m = (0.0, 0.0)
        self.head = (0.0, 0.0)
        self.gap_m, self.lift_m = 0.226, 0.0
        self.stalled = (False, False)
        self.volts = 12.6
        self.range_m = 2.0
        self.pings = []
        self.drift_rad_per_m = 0.0

    def advance(self, left_m_s, right_m_s, paddles, lift):
        self.time_s += STEP_S
        self.speed_m_s = (left_m_s + right_m_s) / 2
        forward_m = self.speed_m_s * STEP_S
        turn_rad = (right_m_s - left_m_s) / TRACK_M * STEP_S + self.drift_rad_per_m * forward_m
        self.pose = self.pose.compose(
            Pose(forward_m * math.cos(turn_rad / 2), forward_m * math.sin(turn_rad / 2), turn_rad)
        )
        self.travel_m = (self.travel_m[0] + left_m_s * STEP_S, self.travel_m[1] + right_m_s * STEP_S)
        self.gap_m = max(0.026, min(0.226, self.gap_m - paddles * 0.2 * STEP_S))
        self.lift_m = max(0.0, min(0.1, self.lift_m + lift * 0.02 * STEP_S))

    def aim_head(self, pan_rad, tilt_rad):
        self.head = (pan_rad, tilt_rad)

    def wheel_travel_m(self):
        return self.travel_m

    def encoder_track_m(self):
        return TRACK_M

    def wheels_stalled(self):
        return self.stalled

    def ping(self, forward_m, left_m, heading_rad):
        self.pings.append((self.time_s, Pose(forward_m, left_m, heading_rad)))
        return self.range_m

    def gripper_switches(self):
        is_shut = self.gap_m <= 0.026
        return GripperState(self.gap_m >= 0.226, self.lift_m in (0.0, 0.1), False, False, is_shut, is_shut)

    def battery_v(self):
        return self.volts

    def is_charging(self):
        return None


def commands_in(data):
    return [(body[0], decode_argument(body)) for body in PacketDecoder().feed(data)]


class Rig:
    """`uplink` and `downlink` are what the line does to the bytes."""

    def __init__(self, settings=None, variant=None, **client_options):
        self.settings = settings or RobotSettings()
        self.body = KinematicBody()
        self.firmware = Firmware(self.body, RobotSettings(), variant)
        self.client = PioneerClient(self.settings, **client_options)
        self.state = self.client.state
        self.uplink = self.downlink = bytes
        self.sent = []
        self.client.receive(0.0, b"")

    @property
    def now_s(self):
        return round(self.body.time_s, 6)

    def run(self, seconds, drive=None):
        for _ in range(round(seconds / 0.1)):
            if drive:
                self.client.drive(*drive)
            self.sent.append(self.client.transmit(self.now_s))
            self.firmware.receive(self.uplink(self.sent[-1]))
            data = self.idle(0.1)
            self.client.receive(self.now_s, self.downlink(data))
        return self

    def idle(self, seconds):
        """Run the robot alone."""
        return b"".join([self.firmware.step() for _ in range(round(seconds / STEP_S))])

    def connect(self):
        while not (self.state.connected and self.state.motors_enabled):
            assert self.client.fault is None
            self.run(0.1)
        return self
