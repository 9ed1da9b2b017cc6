import pytest

from config.errors import InputError
from robot_app.control.cycle import OperatorEvent
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.preparing import Additions
from robot_app.session.review.logged_setup import with_edits
from robot_app.session.review.replaying import replay
from tests.robot_app.session.scripted import RAP, At, ScriptedController, record, scripted_setup


def replayed(path, build=ScriptedController, **additions):
    with LogReader(path) as reader:
        return replay(reader, Additions(**additions), build).report()


def altered(cycle, **changes):
    class Altered(ScriptedController):
        def step(self, inputs):
            output = super().step(inputs)
            return output._replace(**changes) if self._number == cycle else output

    return Altered


class Crashing(ScriptedController):
    def step(self, inputs):
        if inputs.senses.time_s > 1.25:
            raise KeyError("item-9")
        return super().step(inputs)


def test_a_session_replays_identically(log):
    report = replayed(log)
    assert (report["identical"], report["cycles"], report["truncated"]) == (True, 100, False)
    assert report["first_divergence"] is None


def test_operator_events_and_reloads_replay(tmp_path):
    reload = OperatorEvent("reload", {"sources": [["rules/fetch.rap", RAP.replace("near", "far")]]})
    plan = {3: OperatorEvent("pause"), 8: OperatorEvent("resume"), 12: reload, 40: OperatorEvent("stop")}
    record(tmp_path / "a.mcap", [At(plan)])
    report = replayed(tmp_path / "a.mcap")
    assert (report["identical"], report["cycles"]) == (True, 41)


@pytest.mark.parametrize(("size", "cycles"), [(-1, 100), (2000, 0)])
def test_a_truncated_log_replays_as_far_as_it_goes(log, tmp_path, size, cycles):
    (tmp_path / "cut.mcap").write_bytes(log.read_bytes()[:size])
    report = replayed(tmp_path / "cut.mcap")
    assert (report["identical"], report["cycles"], report["truncated"]) == (True, cycles, True)


def test_another_choice_is_shown_with_its_time_task_and_facts(log, tmp_path):
    (tmp_path / "new.rap").write_text(RAP.replace("near", "far"))
    divergence = replayed(log, rap_paths=[tmp_path / "new.rap"])["first_divergence"]
    assert (divergence["seconds"], divergence["kind"], divergence["task"]) == (
        2.1,
        "decision",
        "(fetch pepsican)",
    )
    assert "chooses near" in divergence["recorded"][0] and "chooses far" in divergence["new"][0]
    assert divergence["facts"] == ["(litter item-1 pepsican 3.0 1.0)"]


def test_an_edit_that_changes_no_decision_is_no_divergence(log, tmp_path):
    (tmp_path / "fetch.rap").write_text("; A comment moves every line.\n" + RAP)
    assert replayed(log, rap_paths=[tmp_path / "fetch.rap"])["identical"]


def test_an_edited_file_stands_in_for_its_namesake_and_others_are_added():
    recorded = [("<shipped>/a.rap", "shipped"), ("C:\\old\\a.rap", "old"), ("b.rap", "kept")]
    merged = with_edits(recorded, [("c.rap", "added"), ("new/a.rap", "new")])
    assert [text for _, text in merged] == ["shipped", "new", "kept", "added"]


@pytest.mark.parametrize(
    ("changes", "kind", "recorded"),
    [
        ({"data": b"x"}, "command", "0.250 m/s, 0.000 rad/s; bytes 67 6f 0a"),
        ({"fact_changes": []}, "facts", "- (brightness 68) by eye"),
        ({"ending": "time-limit"}, "ending", "goes on"),
    ],
)
def test_every_kind_of_output_is_compared(log, changes, kind, recorded):
    report = replayed(log, altered(10, **changes))
    divergence = report["first_divergence"]
    assert (report["identical"], divergence["cycle"], divergence["kind"]) == (False, 10, kind)
    assert divergence["recorded"][0] == recorded


def test_a_crash_in_the_field_happens_again_in_replay_until_it_is_mended(tmp_path):
    result = record(tmp_path / "a.mcap", controller=Crashing(scripted_setup()))
    assert result.outcome == "fault" and "item-9" in result.traceback
    report = replayed(tmp_path / "a.mcap", Crashing)
    assert (report["identical"], report["cycles"]) == (True, 13)
    assert replayed(tmp_path / "a.mcap")["first_divergence"]["recorded"] == ["fault: KeyError: 'item-9'"]


@pytest.mark.parametrize(
    ("preamble", "message"),
    [
        ({"skill_files": (fmt.SkillFile("mine.py", "0" * 64),)}, "add --skills mine.py"),
        ({"format_version": 99}, "not 99"),
        ({"mission": {"wings": 2}}, "cannot use the logged mission"),
    ],
)
def test_a_log_that_cannot_be_re_executed_says_why(tmp_path, preamble, message):
    record(tmp_path / "a.mcap", preamble=preamble, cycles=3)
    with pytest.raises(InputError, match=message):
        replayed(tmp_path / "a.mcap")


def test_other_library_versions_are_named(tmp_path):
    record(tmp_path / "a.mcap", preamble={"versions": {"numpy": "1.0"}})
    assert replayed(tmp_path / "a.mcap")["differences"][0].startswith("numpy was 1.0")
