from pathlib import Path

import pytest

from config.errors import InputError
from raps.trace import TraceEvent
from robot_app.console.recording import Recording
from robot_app.session.log.format import FORMAT_VERSION
from robot_app.session.log.reader import LogReader
from robot_app.session.review.explaining import moment, timeline
from robot_app.session.terminal import printable
from tests.robot_app.session.scripted import ScriptedController, record, scripted_setup


def explained(path, at_s=None):
    with LogReader(path) as reader:
        return "\n".join(timeline(reader) if at_s is None else moment(reader, at_s))


def test_the_timeline_gives_each_choice_and_each_rejection(log):
    text = explained(log)
    assert "2.1 s  (fetch pepsican) chooses near: ?id = item-1\n" in text
    assert "rejected held: (holding ?type) does not hold" in text
    assert text.endswith("10.0 s  the session ends: completed")


def test_a_moment_gives_the_tree_the_bindings_the_failed_clauses_and_the_memory(log):
    text = explained(log, 5.0)
    for expected in (
        "chose near at 2.1 s (rules/fetch.rap:1)",
        "with ?id = item-1",
        "rejected held: (holding",
    ):
        assert expected in text
    assert "(holding pepsican)" in text and text.count("(brightness") == 1


def test_a_moment_holds_nothing_of_its_future_and_no_erased_fact(log):
    assert "near" not in explained(log, 2.0)
    assert "(holding pepsican)" not in explained(log, 7.1)


def test_a_moment_after_the_end_is_refused(log):
    with pytest.raises(InputError, match=r"past the log's end at 10\.0 s"):
        explained(log, 60)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_log_of_every_format_still_opens(version):
    path = Path(__file__).with_name(f"format-{version}.mcap")
    assert "(collect-trash) chooses" in explained(path)
    assert "(location home" in explained(path, 2.0)
    with LogReader(path) as reader:
        moments = Recording(reader).segment(0)
    assert any(each.get("tasks") for each in moments) and any(each.get("frame") for each in moments)


def test_a_later_releases_log_opens_without_the_events_that_this_one_does_not_know(tmp_path):
    class Later(ScriptedController):
        def _trace(self, time_s):
            known = [event._replace(details=event.details | {"mood": 1}) for event in super()._trace(time_s)]
            return [*known, TraceEvent(time_s, "daydream", 1, {})]

    preamble = {"format_version": 99, "mission": {"wings": 2}}
    record(tmp_path / "a.mcap", controller=Later(scripted_setup()), preamble=preamble)
    assert "chose near" in explained(tmp_path / "a.mcap", 5.0)


def test_names_cannot_steer_the_terminal():
    assert "\x1b" not in printable("(can\x1b[2J)") and printable("a\tb\n") == "a\tb\n"
