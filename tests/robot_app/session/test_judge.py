from functools import partial

import pytest

from config.errors import InputError
from models.coco import read_coco
from robot_app.control.cycle import OperatorEvent
from robot_app.session.log.reader import LogReader
from robot_app.session.operators.judge import Judge
from robot_app.session.verdicts import COCO_FILE, Answer, Verdict, export_coco, read_verdicts
from tests.robot_app.session.scripted import CAN, At, picture, record

VERDICT = Verdict(1.0, picture(0), "pepsican", "m3", 0.9, (150, 50, 12, 24), 1.5, 0.0, "pepsican", True, 1.5)


def judged(path, plan, cycles=20):
    """The operator events of a session in which the robot always sees a can. A number in `plan` is a skip."""
    judge = Judge()
    calls = {Answer: judge.answer, int: judge.skip}
    actions = {n: partial(calls[type(a)], a) if type(a) in calls else a for n, a in plan.items()}
    record(path, [At(actions), judge], sees=[CAN], cycles=cycles)
    with LogReader(path) as reader:
        return [(cycle.number, kind) for cycle in reader.cycles() for kind, _ in cycle.input.events]


def test_the_robot_pauses_on_a_recognition_until_the_verdict_is_logged(tmp_path):
    events = judged(tmp_path / "a.mcap", {9: Answer(0, "pepsican", True, 1.45)})
    assert events == [(1, "pause"), (9, "verdict"), (10, "resume")]
    (verdict,) = read_verdicts(tmp_path / "a.mcap")
    assert (verdict.jpeg, verdict.model, verdict.box, verdict.tilt_deg) == (picture(0), "m3", CAN.box, -10.0)
    assert verdict.correct and verdict.distance_m == pytest.approx(1.45)


def test_the_last_verdict_can_be_corrected_while_the_next_question_waits(tmp_path):
    plan = {3: Answer(0, "pepsican", True, 15), 35: Answer(0, "pepsican", True, 1.5)}
    events = judged(tmp_path / "a.mcap", plan, cycles=40)
    assert [kind for _, kind in events] == ["pause", "verdict", "resume", "pause", "verdict"]
    (verdict,) = read_verdicts(tmp_path / "a.mcap")
    assert verdict.distance_m == pytest.approx(1.5)


def test_it_asks_again_only_from_another_place(tmp_path):
    events = judged(tmp_path / "a.mcap", {4: OperatorEvent("resume")}, cycles=40)
    assert events == [(1, "pause"), (4, "resume"), (21, "pause")]


def test_an_answer_to_another_question_is_ignored(tmp_path):
    assert judged(tmp_path / "a.mcap", {9: Answer(4, None), 12: 4}) == [(1, "pause")]


def test_a_question_skipped_under_a_stop_lets_the_robot_go_only_after_resume(tmp_path):
    plan = {3: OperatorEvent("emergency-stop"), 5: 0, 12: OperatorEvent("resume", {"stops": 1})}
    events = judged(tmp_path / "a.mcap", plan)
    assert events == [(1, "pause"), (3, "emergency-stop"), (5, "skip"), (12, "resume"), (13, "resume")]


def test_a_question_outlasts_a_pause_and_its_resume(tmp_path):
    plan = {3: OperatorEvent("pause"), 5: OperatorEvent("resume", {"stops": 1}), 9: Answer(0, None)}
    assert judged(tmp_path / "a.mcap", plan)[-2:] == [(9, "verdict"), (10, "resume")]


@pytest.mark.parametrize("cycle", [5, 10])
def test_a_verdict_never_lifts_an_emergency_stop(tmp_path, cycle):
    events = judged(tmp_path / "a.mcap", {cycle: OperatorEvent("emergency-stop"), 9: Answer(0, None)})
    holds = [kind for _, kind in events if kind != "verdict"]
    assert holds[-1] == "emergency-stop" and (9, "verdict") in events


@pytest.mark.parametrize(
    ("changes", "correct"),
    [
        ({"distance_m": 1.7}, True),
        ({"distance_m": 1.71}, False),
        ({"distance_m": None}, False),
        ({"covers_half": False}, False),
        ({"actual_type": "paper"}, False),
        ({"predicted_distance_m": None}, True),
    ],
)
def test_a_match_is_correct_by_the_papers_rule(changes, correct):
    assert VERDICT._replace(**changes).correct is correct


def test_confirmed_frames_export_as_coco_under_the_judges_type(tmp_path):
    verdicts = [VERDICT._replace(actual_type="paper"), VERDICT._replace(actual_type=None)]
    assert export_coco(verdicts, tmp_path / "set") == 1
    (photo,) = read_coco(tmp_path / "set" / COCO_FILE).photos
    assert photo.path.read_bytes() == picture(0)
    assert [(label.type, label.box) for label in photo.labels] == [("paper", (150, 50, 10, 24))]
    with pytest.raises(InputError, match="not empty"):
        export_coco(verdicts, tmp_path / "set")
