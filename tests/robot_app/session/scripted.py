"""A small controller and robot, for testing sessions without the real ones."""

import time
from functools import cache

import numpy as np

from config.floor_map import FloorMap
from config.geometry import Pose
from config.mission import Mission, Zone
from drivers.jpeg import decode_jpeg, encode_jpeg
from drivers.source import Frame, Senses
from memory import FactChange
from models.detection import Detection
from models.library import Library
from raps.trace import TraceEvent
from robot_app.control.cycle import CycleOutput, Setup, Telemetry
from robot_app.control.holds import Holds
from robot_app.session.log import format as fmt
from robot_app.session.log.writer import LogWriter
from robot_app.session.loop import run_cycles, run_to_end
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions, describe_setup

CHOICE_CYCLE, GRASP_CYCLE, RELEASE_CYCLE = 20, 30, 70
RAP = "(define-rap (fetch ?type) (method near (context (litter ?id ?type ?x ?y))))"
CAN = Detection("pepsican", 0.9, (70.0, 50.0, 12.0, 24.0), "m3", 1.5, (1.8, 0.0))
MISSION = Mission(
    source="room.yaml",
    floor_map=FloorMap(lines=((0, 0, 6, 0), (6, 0, 6, 4), (6, 4, 0, 4), (0, 4, 0, 0))),
    home=Pose(1.0, 1.0, 0.0),
    zones={"cans": Zone(area=(4.5, 2.5, 5.5, 3.5), takes=("pepsican",))},
    task="(fetch pepsican)",
)


@cache
def shipped_library():
    library = Library.shipped()
    return library, library.to_bytes()


@cache
def picture(number):
    image = np.full((120, 160, 3), 60 + number % 50, np.uint8)
    image[50:74, 70:82] = (200, 60, 20)
    return encode_jpeg(image)


class ScriptedSource:
    def __init__(self, delay_s=0.0):
        self.sent, self.closed, self._delay_s = [], False, delay_s

    def exchange(self, outgoing):
        time.sleep(self._delay_s)
        self.sent.append(outgoing)
        number = len(self.sent) - 1
        time_s = (number + 1) / 10
        return Senses(time_s, bytes([number % 256]), None if number % 2 else Frame(time_s, picture(number)))

    def close(self):
        self.closed = True


class ScriptedController:
    """Drives east, and chooses the last method named in its RAP text. Its outputs depend on every input."""

    def __init__(self, setup, cycles=100, sees=(), name="pepsican"):
        self._sources, self._cycles, self._sees, self._name = setup.rap_sources, cycles, sees, name
        self._number, self._x, self._holds, self._brightness = -1, 1.0, Holds(), None

    def step(self, inputs):
        self._number += 1
        number, (time_s, data, frame, _) = self._number, inputs.senses
        ending = "completed" if number == self._cycles - 1 else None
        for event in inputs.events:
            kind, details = event
            self._holds.obey(event)
            ending = "stopped" if kind == "stop" else ending
            if kind == "reload":
                self._sources = details["sources"]
        speed_m_s = 0.0 if self._holds.reason or ending else 0.25
        self._x += speed_m_s / 10
        telemetry = Telemetry(
            Pose(self._x, 1.0, 0.0),
            0.05,
            (speed_m_s, 0.0),
            self._holds.reason,
            [(3, 6.0, 1.0)],
            [(1.0, 1.0), (5.0, 3.0)] if number == 0 else None,
            [(round(0.1 + number // 8 * 0.2, 1), 1.1)] if number % 8 == 0 else [],
            frame and list(self._sees),
            (0.0, -0.1745),
        )
        command = (b"go" if speed_m_s else b"stop") + data
        return CycleOutput(command, self._facts(frame), self._trace(time_s), telemetry, ending)

    def _facts(self, frame):
        changes = {
            0: [FactChange(True, ("litter", "item-1", self._name, 3.0, 1.0), "tracker")],
            GRASP_CYCLE: [FactChange(True, ("holding", self._name), "gripper")],
            RELEASE_CYCLE: [FactChange(False, ("holding", self._name), "gripper")],
        }.get(self._number, [])
        if frame:
            if self._brightness:
                changes.append(FactChange(False, self._brightness, "eye"))
            self._brightness = ("brightness", int(decode_jpeg(frame.jpeg)[0, 0, 0]))
            changes.append(FactChange(True, self._brightness, "eye"))
        return changes

    def _trace(self, time_s):
        if self._number == 0:
            details = {
                "parent": 0,
                "label": "",
                "call": f"(fetch {self._name})",
                "type": "rap",
                "priority": 0,
            }
            return [TraceEvent(time_s, "start", 1, details)]
        if self._number == CHOICE_CYCLE:
            file, text = self._sources[-1]
            details = {
                "method": text.rpartition("(method ")[2].split()[0],
                "source": f"{file}:{text.count(chr(10)) + 1}",
                "bindings": {"?id": "item-1"},
                "rejected": [["held", "(holding ?type) does not hold"]],
            }
            return [TraceEvent(time_s, "choice", 1, details)]
        return []


class At(Operator):
    """Sends events, or calls functions, in the cycles that `plan` names."""

    def __init__(self, plan):
        self._plan, self._number = plan, -1

    def events(self):
        self._number += 1
        action = self._plan.get(self._number, lambda: None)
        if callable(action):
            action()
            return ()
        return (action,)


def scripted_setup():
    return Setup(MISSION, (("rules/fetch.rap", RAP),), shipped_library()[0])


def record(path, operators=(), source=None, controller=None, preamble=None, report=(), **script):
    """Runs a scripted session into a log. `preamble` and `report` override some of their fields."""
    setup = scripted_setup()
    described = describe_setup(setup, Additions())
    for key, value in (preamble or {}).items():
        setattr(described, key, value)
    log = LogWriter(path, described, shipped_library()[1], setup.mission)
    controller = controller or ScriptedController(setup, **script)
    result = run_to_end(
        run_cycles(controller, source or ScriptedSource(), log, operators, lambda output: None)
    )
    report = {"outcome": result.outcome, "reason": result.reason, "delivered": 0} | dict(report)
    log.close(fmt.Closing(report, result.traceback))
    return result
