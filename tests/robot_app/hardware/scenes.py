"""A small room, and a person who puts things down in it when asked."""

import re

from config.mission_file import load_mission
from config.simulation import Simulation
from drivers.jpeg import encode_jpeg
from drivers.sim.firmware.server import Firmware
from drivers.sim.world import World
from drivers.source import Frame, Senses
from tests.drivers.rig import KinematicBody

CAN_RADIUS_M = 0.033
ONE_CAN = """
zones:
  cans: {area: [2.2, 1.5, 3.2, 2.5], takes: [pepsican]}
time_limit: 120
simulation:
  placed: [{type: pepsican, at: [1.9, 1.0]}]
"""


def write_room(folder, rest=ONE_CAN, length_mm=3600):
    corners = [(0, 0), (length_mm, 0), (length_mm, 2800), (0, 2800)]
    walls = [f"{x} {y} {u} {v}" for (x, y), (u, v) in zip(corners, corners[1:] + corners[:1], strict=True)]
    (folder / "room.map").write_text("\n".join(["2D-Map", "LINES", *walls, "DATA", ""]))
    (folder / "mission.yaml").write_text(f"map: room.map\nhome: [0.8, 1.0, 0]\n{rest}")
    return folder / "mission.yaml"


class AttendedRobot:
    """A `RobotSource` whose `ask` does what the instruction says."""

    def __init__(self, folder, true_settings, seed=1, misplace=lambda distance_m: distance_m):
        mission, _ = load_mission(write_room(folder, length_mm=5000))
        self._mission, self._seed = mission.model_copy(update={"robot": true_settings}), seed
        self._misplace = misplace
        self._body = KinematicBody()
        self._firmware = Firmware(self._body, true_settings)
        self.instructions = []
        self._show([])

    def ask(self, instruction):
        self.instructions.append(instruction)
        assert len(self.instructions) < 30, instruction
        if found := re.search(r"Stand (?:the (\w+)|a).* its (centre|near side) ([\d.]+) m", instruction):
            distance_m = self._misplace(float(found[3])) + CAN_RADIUS_M * (found[2] == "near side")
            at = self._mission.home.to_world(self._mission.robot.gripper.tip_m + distance_m, 0.0)
            self._show([{"type": found[1] or "pepsican", "at": at}])

    def take_away(self):
        self._show([])

    def exchange(self, outgoing):
        self._firmware.receive(outgoing)
        data = b"".join([self._firmware.step() for _ in range(5)])
        now_s = round(self._body.time_s, 6)
        self._world.aim_head(*self._body.head)
        return Senses(now_s, data, Frame(now_s, encode_jpeg(self._world.photograph())))

    def close(self):
        pass

    def _show(self, placed):
        self._world = World(self._mission, Simulation(placed=placed), self._seed)


class NoisySource:
    """Any source, behind a line that is noisy both ways."""

    def __init__(self, source, noise):
        self._source, self._noise = source, noise

    def exchange(self, outgoing):
        senses = self._source.exchange(self._noise(outgoing))
        return senses._replace(data=self._noise(senses.data))

    def close(self):
        self._source.close()
