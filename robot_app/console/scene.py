"""Everything that the page draws at one moment, and how each cycle changes it."""

import copy
import re
from contextlib import suppress
from typing import Any

import cv2

from drivers.jpeg import decode_jpeg
from models.edges import edge_bitmap
from raps.printer import show
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.operators.progress import current_step
from robot_app.session.review.state import Happening, State

MOST_LASER_POINTS = 200

Json = dict[str, Any]
_WORD = re.compile(r'"[^"]*"|[^\s()";:,]+')


class Scene:
    def __init__(self, reader: LogReader) -> None:
        self._reader = reader
        self.state = State()
        self.seen: fmt.Seen | None = None
        self.output = fmt.Output()
        self.happenings: list[Happening] = []
        spellings = reader.preamble.mission.get("spellings", {})
        self._spellings = {show(name): show(typed) for name, typed in spellings.items()}
        self._frame: Cycle | None = None
        self._scan: Cycle | None = None
        self._was_examined = False
        self._lasting: Json = {}  # what telemetry reports only when it changes
        self._changed: Json = {}

    def copy(self) -> "Scene":
        twin = copy.copy(self)
        twin.state, twin._lasting = self.state.copy(), dict(self._lasting)
        return twin

    def advance(self, cycle: Cycle) -> None:
        self.output = self._reader.output(cycle)
        self.happenings = self.state.advance(cycle.input, self.output)
        self._changed = {}
        seen = self._reader.telemetry(cycle)
        if cycle.raw_image is not None:
            # The controller may skip every other frame. Showing those would make the matches flicker.
            is_examined = seen is not None and seen.detections is not None
            if is_examined or not self._was_examined:
                self._frame, self._changed["matches"] = cycle, []
            self._was_examined = is_examined
        if cycle.raw_scan is not None:
            self._scan = cycle
        if seen:
            self.seen, truth = seen, seen.truth
            news: Json = {"path": seen.path, "matches": seen.detections, "walls": seen.walls}
            if truth:
                news |= {"things": truth.things, "obstacles": truth.obstacles}
            self._changed |= {key: value for key, value in news.items() if value is not None}
        self._lasting |= self._changed

    def as_typed(self, text: str) -> str:
        """Spells the mission's names as its file does, and not case-folded as the robot knows them."""
        return (
            _WORD.sub(lambda word: self._spellings.get(word[0], word[0]), text) if self._spellings else text
        )

    def whole(self) -> Json:
        facts = [self._fact(True, *held) for held in self.state.facts.values()]
        rest = {"facts": facts, "litter": self._litter(), "frame": self.frame(), "laser": self._laser()}
        return self._every_cycle() | self._lasting | self._tasks() | rest

    def changes(self, cycle: Cycle, with_frame: bool) -> Json:
        """What `cycle`, the one just applied, changed. The page lays it over the moment before."""
        moment = self._every_cycle() | self._changed
        if facts := self.output.facts:
            moment["facts"] = [self._fact(*change, moment["t"]) for change in facts]
            moment["litter"] = self._litter()
        if self.output.trace:
            moment |= self._tasks()
        if with_frame and self._scan is cycle:
            moment["laser"] = self._laser()
        if with_frame and self._frame is cycle:
            moment["frame"] = self.frame()
        elif not with_frame:
            moment.pop("matches", None)  # they belong to a frame that is left out
        return moment

    def frame(self) -> Json | None:
        cycle = self._frame
        if cycle is None or not (jpeg := self._reader.jpeg(cycle)):
            return None
        with suppress(ValueError):
            edges = cv2.imencode(".png", edge_bitmap(decode_jpeg(jpeg)), (cv2.IMWRITE_PNG_BILEVEL, 1))[1]
            return {"seconds": cycle.input.time_s, "jpeg": jpeg, "edges": edges.tobytes()}
        return None

    def _fact(self, asserted: bool, fact: Any, owner: str, since_s: float) -> tuple[bool, str, str, float]:
        return asserted, self.as_typed(show(fact)), owner, since_s

    def _every_cycle(self) -> Json:
        moment: Json = {"t": self.state.time_s}
        if seen := self.seen:
            moment |= {
                "pose": _rounded(seen.pose),
                "error": round(seen.position_error_m or 0.0, 3),
                "command": _rounded(seen.command),
                "heldBy": seen.held_by,
                "head": _rounded(seen.head_rad),
                "sonar": [_rounded(echo) for echo in seen.sonar],
                "truePose": seen.truth and _rounded(seen.truth.pose),
            }
        return moment

    def _laser(self) -> list[tuple[float, float]]:
        ends = (self._scan and self._reader.scan_points(self._scan)) or []
        return [(round(x, 2), round(y, 2)) for x, y in ends[:: len(ends) // MOST_LASER_POINTS + 1]]

    def _litter(self) -> list[Any]:
        return [held.fact[1:] for held in self.state.facts.values() if held.predicate == "litter"]

    def _tasks(self) -> Json:
        keys = ("id", "label", "type", "state", "why", "method", "source", "bindings", "rejected")
        tasks = [
            {"depth": depth, "call": self.as_typed(node.call)} | {key: getattr(node, key) for key in keys}
            for depth, node in self.state.tree.walk()
        ]
        step = current_step(self.state.tree)
        return {"tasks": tasks, "doing": [node.id for node in self.state.lineage(step.id)] if step else []}


def _rounded(numbers: tuple[float, ...]) -> list[float]:
    return [round(number, 3) for number in numbers]
