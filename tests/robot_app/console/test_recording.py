import msgspec
import pytest

from robot_app.console import recording as module
from robot_app.console.recording import Recording
from robot_app.control.cycle import OperatorEvent
from robot_app.session.log.format import Seen
from robot_app.session.log.reader import LogReader
from tests.robot_app.session.scripted import At, record


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "a.mcap"
    record(path, cycles=500)
    with LogReader(path) as reader:
        yield reader


def test_a_seek_from_a_checkpoint_equals_one_from_the_start(reader, monkeypatch):
    quick = Recording(reader)
    monkeypatch.setattr(module, "CHECKPOINT_INTERVAL_S", 1e9)
    slow = Recording(reader)
    assert all(quick.segment(index) == slow.segment(index) for index in (9, 0, 3, 4, 10, 1))


def test_a_seek_reads_only_the_seconds_near_it(reader, monkeypatch):
    recording, read, chunk = Recording(reader), [], reader.chunk
    monkeypatch.setattr(reader, "chunk", lambda index: read.append(index) or chunk(index))
    recording.segment(8)
    assert 30 < min(read) <= max(read) < 46


def test_the_segments_hold_every_cycle_once(reader):
    recording = Recording(reader)
    times = [moment["t"] for index in range(11) for moment in recording.segment(index)[bool(index) :]]
    assert times == [(number + 1) / 10 for number in range(500)]


def test_frames_can_be_thinned_and_take_their_matches_with_them(reader):
    moments = Recording(reader).segment(2, frame_gap_s=1.0)
    assert len(moments) == 51 and sum("frame" in moment for moment in moments) == 5
    assert all(("frame" in moment) == ("matches" in moment) for moment in moments)


def test_the_overview_marks_what_was_carried_and_can_be_had_in_parts(reader):
    recording = Recording(reader)
    assert recording.overview()["carries"] == [(3.1, "pepsican"), (7.1, None)]
    later = recording.overview(after_s=3.1)
    assert (later["carries"], [event[1] for event in later["events"]]) == ([(7.1, None)], ["ending"])


def test_it_follows_a_log_that_is_still_being_written(tmp_path):
    path, opened, ends = tmp_path / "a.mcap", [], []

    def look():
        opened[0].catch_up()
        ends.append(opened[0].overview()["end"])

    record(path, [At({0: lambda: opened.append(Recording(LogReader(path))), 1: look, 15: look, 45: look})])
    look()
    assert ends == [None, 1.0, 4.0, 10.0] and opened[0].overview()["report"]["lines"] == ["Completed."]


def test_a_frame_that_the_controller_skipped_is_left_out_unless_the_last_was_too(reader, monkeypatch):
    telemetry, examined_s = reader.telemetry, []

    def skipping(cycle):
        is_examined = cycle.raw_image is not None and not (examined_s and cycle.input.time_s > examined_s[0])
        examined_s.extend([cycle.input.time_s] * is_examined)
        return msgspec.structs.replace(telemetry(cycle), detections=[] if is_examined else None)

    every_s = [moment["t"] for moment in Recording(reader).segment(0) if moment.get("frame")]
    monkeypatch.setattr(reader, "telemetry", skipping)
    shown_s = [moment["t"] for moment in Recording(reader).segment(0)[1:] if moment.get("frame")]
    skipped_s = every_s[every_s.index(examined_s[0]) + 1]
    assert shown_s == [time_s for time_s in every_s if time_s >= shown_s[0] and time_s != skipped_s]
    assert shown_s[0] <= skipped_s + 0.25


@pytest.mark.parametrize(
    ("events", "is_pressed"), [({}, True), ({1: OperatorEvent("emergency-stop")}, False)]
)
def test_the_robots_own_button_is_told_from_the_operators_stop(tmp_path, monkeypatch, events, is_pressed):
    record(tmp_path / "a.mcap", [At(events)], cycles=3)
    with LogReader(tmp_path / "a.mcap") as reader:
        monkeypatch.setattr(reader, "telemetry", lambda cycle: Seen((0, 0, 0), held_by="emergency-stop"))
        assert Recording(reader).overview()["buttonPressed"] is is_pressed
