"""A Pioneer as a `Base`."""

from config.robot import RobotSettings
from drivers.base import Commands, Exposure, MotionHistory, Observation, RangeReading
from drivers.client import PioneerClient
from drivers.source import Senses


class PioneerBase:
    def __init__(self, settings: RobotSettings) -> None:
        self._client = PioneerClient(settings)
        self.history: MotionHistory = self._client
        self._now_s = 0.0

    def observe(self, senses: Senses) -> Observation:
        client, frame, self._now_s = self._client, senses.frame, senses.time_s
        client.receive(senses.time_s, senses.data)
        ranges = [
            RangeReading(sonar, client.odometry_at(time_s).compose(mount), range_m)
            for sonar, mount, range_m, time_s in client.state.new_sonar
        ]
        exposure = frame and Exposure(frame.time_s, frame.jpeg, client)
        return Observation(
            senses.time_s,
            client.state,
            client.motion,
            tuple(ranges),
            exposure,
            client.fault,
            client.watchdog_s,
            client.can_bound_moves,
            client.scan,
        )

    def command(self, commands: Commands) -> bytes:
        client = self._client
        client.drive(commands.speed_m_s, commands.turn_rad_s, commands.bound_s)
        if commands.emergency_stop:
            client.emergency_stop()
        if commands.head_rad:
            client.aim_head(*commands.head_rad)
        client.move_gripper(commands.paddles, commands.lift)
        return client.transmit(self._now_s)

    def hang_up(self) -> bytes:
        self._client.disconnect()
        return self._client.transmit(self._now_s)
