"""The operator and the robot talk: by script, from Python, at the terminal, and through breakpoints."""

import math
import os
import pty
import random

import pytest

from config.errors import InputError
from raps import RapError
from raps.sources import read_sources
from robot_app import SimulatedRun, Skill
from robot_app.control.cycle import MAX_TEXT, OperatorEvent
from robot_app.control.dialogue import MAX_ERRANDS
from robot_app.control.queries import QueryDesk
from robot_app.session.operators.breakpoints import Breakpoint, Breakpoints
from robot_app.session.operators.caller import Caller
from robot_app.session.operators.outside import Outside
from robot_app.session.operators.typist import Typist
from tests.robot_app.control.rig import Rig, mission_with

RAPS = """
(define-note (door-open ?room))
(define-rap (quiz (?choices (paper no 12)))
  (retries 0)
  (method (task-net
    (sequence (t1 (ask "What is THIS?" :choices ?choices :patience 2) (wait-for (answer ?it) :proceed))
              (say "It is" ?it) (remember (heard ?it))))))
(define-rap (two-quizzes) (method (task-net (sequence (quiz) (quiz)))))
(define-rap (steps)
  (method one-by-one (task-net (sequence (wait 1) (remember (door-open lab)) (wait 1) (quiz)))))
"""
SENSOR = """
import os
from robot_app import Skill

class ReadDial(Skill):
    predicates = ("(dial ?reading)",)

    @classmethod
    def poll_outside(cls):
        return os.urandom(4).hex()

    def step(self):
        for reading in self.outside:
            self.assert_fact("dial", reading)
"""


def rig_for(task, **options):
    mission = mission_with(task, has_camera=False, rooms={"kitchen": (5, 0, 8, 4)})
    return Rig(mission, raps=RAPS, **options)


def started(task="(wait)", **options):
    rig = rig_for(task, **options)
    return rig.run(until=lambda: any(event.details.get("call") == task for event in rig.trace))


def said(rig):
    return [message["text"] for message in rig.report()["messages"]]


def refusals(rig):
    return [event.details["message"] for event in rig.trace if event.details.get("accepted") is False]


def order(kind, text):
    return OperatorEvent(kind, {"text": text})


def test_scripted_answers_are_given_in_turn_and_one_that_is_no_choice_is_refused():
    rig = rig_for("(two-quizzes)", answers=["PAPER", "banana", "12.0"]).run()
    assert rig.output.ending == "completed"
    assert said(rig) == ["It is paper", "It is 12"]
    assert refusals(rig) == ["refused: the answer 'banana' is none of paper, no, 12"]


def test_a_question_without_choices_takes_any_text():
    assert said(rig_for("(quiz ())", answers=["A Red (can)"]).run()) == ["It is A Red (can)"]


def test_a_question_that_nobody_answers_fails_and_is_withdrawn():
    rig = rig_for("(quiz)").run()
    assert "no-answer" in rig.output.reason
    assert [event.details["text"] for event in rig.trace if event.kind in ("ask", "answer")] == [
        "What is THIS?",
        None,
    ]


def test_an_errand_pre_empts_the_task_which_then_carries_on():
    rig = rig_for("(go-to 4 2)", operator=[{"at": 5, "task": "(go-to 2 3)"}])
    rig.run(until=lambda: math.dist(rig.world.true_pose[:2], (2, 3)) < 0.25)
    assert not rig.output.ending
    assert rig.run().output.ending == "completed"
    assert math.dist(rig.world.true_pose[:2], (4, 2)) < 0.25


def test_a_faulty_script_is_refused_before_the_start():
    with pytest.raises(RapError, match=r"simulation.operator\[2\]: task:1:2: .* did you mean go-to"):
        rig_for("(wait)", operator=[{"at": 1, "task": "(wait 1)"}, {"at": 2, "task": "(goto 2 2)"}])


def test_bad_orders_are_refused_with_their_cause_and_change_nothing():
    rig = started()
    for kind, text, cause in [
        ("task", "(go-to 2)", "lacks ?y"),
        ("task", "(deliver cnas)", "did you mean"),
        ("task", "(patrol)", "needs the camera"),
        ("task", " " * MAX_TEXT + "(wait)", "at most 2,000 characters"),
        ("task", 5, "must be text"),
        ("fact", "(door-opn lab)", "did you mean door-open"),
        ("fact", "(door-open)", "wrong number of values"),
        ("fact", "(door-open ?which)", "unbound variable"),
        ("fact", "(holding paper)", "only the robot asserts"),
        ("fact", "(errand 1 (patrol))", "only the robot asserts"),
        ("forget", "(lost)", "only the robot asserts"),
        ("forget", "", "expected one fact"),
        ("answer", "paper", "not open"),
    ]:
        changes = rig.step(order(kind, text)).fact_changes
        assert cause in refusals(rig)[-1]
        assert not [change for change in changes if change.owner == "notes"]


def test_no_text_from_the_operator_upsets_the_controller():
    rig, draw = started(), random.Random(1)
    words = [*'(((()))"\\;?:', " ", " ", "door-open", "say", "wait", "?x", "1e999", "-1", "+", "\0", "\xe9"]
    for _ in range(30):
        texts = ["(" + " ".join(draw.choices(words, k=draw.randint(0, 4))) + ")" for _ in range(10)]
        assert not rig.step(*(order(draw.choice(["task", "fact", "forget"]), text) for text in texts)).ending
    assert sum(event.kind == "order" for event in rig.trace) == 300


@pytest.mark.parametrize("hold", ["pause", "emergency-stop"])
def test_neither_a_task_nor_a_key_lifts_a_hold(hold):
    rig = started()
    rig.step(hold)
    rig.step(*[order("task", "(go-to 3 2)")] * 15)
    rig.step(*[order("task", "(go-to 3 2)")] * 15)
    for _ in range(10):
        output = rig.step(OperatorEvent("drive", {"speed": 0.3, "turn": 0}), "hand-back")
        assert (output.telemetry.held_by, output.telemetry.command) == (hold, (0, 0))
    assert len(rig.controller.memory.facts("errand")) == MAX_ERRANDS
    rig.step("resume")
    assert rig.run(until=lambda: rig.speed_m_s > 0).time_s < 10


def test_the_robot_is_driven_by_hand_only_while_the_key_is_held_and_never_into_a_wall():
    rig, key = started("(go-to 2 3)"), OperatorEvent("drive", {"speed": -9.0, "turn": 0})
    for _ in range(15):
        rig.step(key._replace(details={"speed": 9.0, "turn": 0}))
    assert 0 < rig.speed_m_s <= 0.4
    assert [rig.step().telemetry.command for _ in range(10)][3:] == [(0, 0)] * 7
    for _ in range(100):
        rig.step(key)
    assert rig.world.true_pose.x < 0.7
    assert (rig.output.telemetry.held_by, rig.report()["collisions"]) == ("obstacle", 0)
    rig.step("hand-back")
    assert rig.run().output.ending == "completed"


def test_python_tells_forgets_and_answers():
    rig = rig_for("(two-quizzes)")
    rig.operators.append(caller := Caller(rig.controller, lambda question: {1: "no"}.get(question.number)))
    caller.tell('(door-open "Lab")')
    rig.run(until=lambda: caller.question and caller.question.number == 2)
    assert ("door-open", "lab") in rig.facts
    with pytest.raises(InputError, match="none of paper, no, 12"):
        caller.answer("yes")
    with pytest.raises(RapError, match="did you mean go-to"):
        caller.give("(goto 1 1)")
    caller.forget("(door-open ?)")
    caller.answer(12)
    rig.run()
    assert ("door-open", "lab") not in rig.facts
    assert [message["text"] for message in caller.messages] == ["It is no", "It is 12"]


class Status:
    def __init__(self):
        self.lines = []
        self.say = self.lines.append


def test_the_terminal_takes_tasks_facts_and_answers():
    rig, (keyboard, terminal) = started(), pty.openpty()
    rig.operators.append(Typist(status := Status(), terminal))
    os.write(keyboard, b"what?\ntell (door-open lab)\n(quiz)\n")
    rig.run(until=lambda: rig.trace[-1].kind == "ask")
    os.write(keyboard, b"paper\n")
    rig.run(until=lambda: ("heard", "paper") in rig.facts)
    assert ("door-open", "lab") in rig.facts
    assert "Type a task" in status.lines[0]
    os.close(keyboard)
    os.close(terminal)


def test_a_pipe_is_read_only_for_answers():
    rig, (pipe, writer) = rig_for("(quiz)"), os.pipe()
    rig.operators.append(Typist(Status(), pipe))
    os.write(writer, b"no\r\nnext-mission.yaml\n")
    assert said(rig.run()) == ["It is no"]
    assert os.read(pipe, 100) == b"next-mission.yaml\n"
    os.close(pipe)
    os.close(writer)


@pytest.mark.parametrize(
    ("reading", "outcome"), [((1, "Two"), ""), (math.nan, "must be JSON data"), ("x" * 70_000, "limit")]
)
def test_outside_input_reaches_a_skill_as_json_data_or_fails_it(reading, outcome):
    class Listen(Skill):
        @classmethod
        def poll_outside(cls):
            return reading

        def step(self):
            return self.succeed() if self.outside == [[1, "Two"]] else None

    rig = rig_for("(listen)", skills=(Listen,))
    rig.operators.append(Outside([Listen]))
    assert outcome in rig.run().output.reason
    assert rig.output.ending == ("fault" if outcome else "completed")


def debugged(*breakpoints):
    rig = rig_for("(steps)")
    rig.operators.append(debugger := Breakpoints(rig.controller))
    debugger.replace(breakpoints)
    return rig, debugger


def next_hit(rig, debugger):
    rig.run(until=lambda: any(event.kind == "pause" for event in debugger._pending))
    (event,) = debugger._pending
    assert rig.step().telemetry.held_by == "pause"
    assert not rig.output.trace
    return event.details["breakpoint"]


def test_each_kind_of_breakpoint_holds_the_robot():
    rig, debugger = debugged(
        Breakpoint("method", "One-By-One"),
        Breakpoint("query", "(door-open ?room)"),
        Breakpoint("start", "(ask)"),
        Breakpoint("fail", "no-answer"),
    )
    for words in ("chooses one-by-one", "(door-open lab) holds", "starts", "failed: no-answer"):
        assert words in next_hit(rig, debugger)
        if "failed" not in words:
            rig.step("resume")


def test_a_step_runs_to_the_next_choice_but_lifts_no_emergency_stop():
    rig, debugger = debugged(Breakpoint("start", "steps"))
    next_hit(rig, debugger)
    debugger.step(stops=1)
    assert "(quiz) chooses" in next_hit(rig, debugger)
    rig.step("emergency-stop")
    debugger.step(stops=3)
    assert rig.step().telemetry.held_by == "emergency-stop"


def test_a_faulty_breakpoint_leaves_the_old_ones():
    _, debugger = debugged(Breakpoint("fail"))
    debugger.replace([Breakpoint("start", "colect")])
    debugger.replace([Breakpoint("query", "(holdin ?)")])
    _, misnamed, misspelt = (event.details for event in debugger.events())
    assert "did you mean 'collect'" in misnamed["error"]
    assert "did you mean holding" in misspelt["error"]
    assert misspelt["set"] == [{"on": "fail", "text": ""}]


def test_a_query_is_tried_against_logged_facts():
    desk = QueryDesk(read_sources())
    facts = [(["litter", "item-1", "paper", 1, 2], 3.0), (["mine", [1, 2]], 0.0)]
    assert desk.solve("(held-for ?s (litter ?id paper ? ?))", facts, 5.0) == [{"?id": "item-1", "?s": "2.0"}]
    assert desk.solve("(mine ?x) (not (holding ?))", facts, 5.0) == [{"?x": "(1 2)"}]
    assert desk.solve("(holding ?)", facts, 5.0) == []
    with pytest.raises(RapError, match="did you mean litter"):
        desk.solve("(liter ?id ? ? ?)", facts, 5.0)


def test_a_session_with_an_operator_and_a_sensor_replays_exactly(tmp_path, cli):
    (tmp_path / "sensor.py").write_text(SENSOR)
    (tmp_path / "mine.rap").write_text(RAPS)
    files = {"raps": tmp_path / "mine.rap", "skills": tmp_path / "sensor.py", "log": tmp_path / "a.mcap"}
    with SimulatedRun(task="(read-dial)", answer=lambda _: "paper", **files) as run:
        run.operator.give("(quiz)")
        run.step(4)
        assert run.memory.facts("dial")
        assert [message["text"] for message in run.operator.messages] == ["It is paper"]
    status, output = cli(f"replay {files['log']} --skills {files['skills']}")
    assert status == 0, output
