"""The simulated robot as a source of bytes and frames, in lock step with its controller."""

from config.mission import Mission
from config.simulation import Simulation
from drivers.jpeg import encode_jpeg
from drivers.p2os.status import STATUS_PERIOD_S
from drivers.sim.body import STEP_S
from drivers.sim.camera import CameraState
from drivers.sim.firmware.server import Firmware
from drivers.sim.firmware.variant import Variant
from drivers.sim.world import World
from drivers.source import Frame, Senses

_CYCLE_STEPS = round(STATUS_PERIOD_S / STEP_S)


class Simulator:
    def __init__(
        self, mission: Mission, simulation: Simulation, seed: int, variant: Variant | None = None
    ) -> None:
        self.world = World(mission, simulation, seed)
        self.firmware = Firmware(
            self.world, mission.robot, self.world.conditions.true_variant(variant or Variant())
        )
        self._frame_period_s = 1 / mission.robot.camera.frame_rate_hz
        self._next_frame_s = _CYCLE_STEPS * STEP_S

    def exchange(self, outgoing: bytes, recorded: tuple[bytes, CameraState] | None = None) -> Senses:
        """Run for 100 ms, which ends as the firmware sends its status packet.

        `recorded` is this cycle's JPEG and camera state from the same run's log, which saves rendering it.
        """
        self.firmware.receive(outgoing)
        data = b"".join([self.firmware.step() for _ in range(_CYCLE_STEPS)])
        return Senses(round(self.world.time_s, 6), data, self._frame_if_due(recorded))

    def _frame_if_due(self, recorded: tuple[bytes, CameraState] | None) -> Frame | None:
        now_s = round(self.world.time_s, 6)
        if now_s < self._next_frame_s - STEP_S / 2:
            return None
        self._next_frame_s = max(self._next_frame_s, now_s - self._frame_period_s / 2) + self._frame_period_s
        if recorded:
            self.world.skip_photograph(recorded[1])
            return Frame(now_s, recorded[0])
        return Frame(now_s, encode_jpeg(self.world.photograph()))

    def close(self) -> None:
        self.firmware.reset()
