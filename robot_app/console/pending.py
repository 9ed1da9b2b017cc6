"""What a session wants of its operator at the end of its log, and what the operator has set."""

from raps.trace import TraceEvent
from robot_app.console.scene import Json, Scene
from robot_app.control.questions import Question, question_after
from robot_app.session.log.reader import Cycle


class Pending:
    def __init__(self) -> None:
        self._for_judge: Json | None = None  # the question, with its frame
        self._judged: Json | None = None  # the same, with its answer
        self._asked: Question | None = None  # by a RAP
        self._breakpoints: Json = {"set": [], "error": ""}
        self._hit = ""
        self._robot_heard_s = 0.0

    def note(self, cycle: Cycle, scene: Scene) -> None:
        """`scene` has just been advanced by `cycle`."""
        for event in cycle.input.events:
            match event:
                case "pause", {"question": question}:
                    self._for_judge = {"asked": question, "frame": scene.frame()}
                case "verdict", {"question": question, "answer": answer}:
                    if self._for_judge and self._for_judge["asked"] == question:
                        self._judged, self._for_judge = self._for_judge, None
                    self._judged = self._judged and self._judged | {"answer": answer}
                case "skip", _:
                    self._for_judge = None
                case "pause", {"breakpoint": words}:
                    self._hit = scene.as_typed(words)
                case "breakpoints", dict(details):
                    self._breakpoints = details
        for entry in scene.output.trace:
            self._asked = question_after(self._asked, TraceEvent._make(entry))
        if not scene.state.holds.for_judge:
            self._for_judge = None
        if not scene.state.holds.by_operator:
            self._hit = ""
        if cycle.input.data or cycle.input.messages:
            self._robot_heard_s = cycle.input.time_s

    def describe(self, scene: Scene) -> Json:
        holds, held_by = scene.state.holds, scene.seen and scene.seen.held_by
        return {
            "hold": holds.by_operator,
            "stops": holds.stops,
            "ending": holds.is_ending,
            "buttonPressed": held_by == "emergency-stop" and not holds.reason,
            "robotSilentSeconds": scene.state.time_s - self._robot_heard_s,
            "question": self._for_judge,
            "verdict": self._judged,
            "ask": self._asked and self._asked._asdict(),
            "byHand": any(held.predicate == "driven-by-hand" for held in scene.state.facts.values()),
            "breakpoints": self._breakpoints,
            "breakpointHit": self._hit,
        }
