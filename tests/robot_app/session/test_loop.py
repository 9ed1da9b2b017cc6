import os
import signal

import pytest
from numba import njit

from raps.sources import read_sources
from robot_app.control.cycle import OperatorEvent
from robot_app.session.compiling import announce_compilation
from robot_app.session.log.reader import LogReader
from robot_app.session.operators import pacing
from robot_app.session.operators.reloading import RapWatcher
from robot_app.session.operators.signals import StopSignals
from robot_app.session.timing import Durations
from tests.robot_app.session.scripted import At, ScriptedSource, record


def logged(path):
    with LogReader(path) as reader:
        return list(reader.cycles()), reader.truncated


def test_every_command_reaches_the_robot_and_then_it_is_closed(tmp_path):
    source = ScriptedSource()
    result = record(tmp_path / "a.mcap", source=source, cycles=3)
    assert source.sent == [b"", b"go\0", b"go\1", b"stop\2"]
    assert source.closed and (result.outcome, result.mission_s) == ("completed", 0.3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_robot_in_the_same_cycle_and_is_logged(tmp_path, number):
    source, before = ScriptedSource(), signal.getsignal(number)
    with StopSignals() as signals:
        result = record(tmp_path / "a.mcap", [At({5: lambda: signal.raise_signal(number)}), signals], source)
    cycles, truncated = logged(tmp_path / "a.mcap")
    assert (result.outcome, source.sent[-1], source.closed) == ("stopped", b"stop\5", True)
    assert list(cycles[-1].input.events) == [("stop", {"by": number.name})] and not truncated
    assert signal.getsignal(number) == before


def test_a_second_signal_does_not_wait_for_the_controller(tmp_path):
    source = ScriptedSource()
    twice = At({5: lambda: [signal.raise_signal(signal.SIGINT) for _ in range(2)]})
    with StopSignals() as signals:
        result = record(tmp_path / "a.mcap", [twice, signals], source)
    assert (result.outcome, source.closed, len(logged(tmp_path / "a.mcap")[0])) == ("stopped", True, 5)


def test_any_exception_closes_the_robot_and_finishes_the_log(tmp_path):
    source = ScriptedSource()
    result = record(tmp_path / "a.mcap", [At({5: lambda: 1 / 0})], source)
    assert (result.outcome, result.reason) == ("fault", "ZeroDivisionError: division by zero")
    assert source.closed and len(source.sent) == 6
    assert not logged(tmp_path / "a.mcap")[1]


def test_a_full_disk_stops_the_robot_says_why_and_leaves_a_readable_log(tmp_path):
    resource = pytest.importorskip("resource")
    path, source, limits = tmp_path / "a.mcap", ScriptedSource(), resource.getrlimit(resource.RLIMIT_FSIZE)
    fill = At({25: lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 100, limits[1]))})
    try:
        result = record(path, [fill], source)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.outcome, result.reason) == ("fault", "the log could not be written: File too large")
    assert source.closed and len(source.sent) == 30
    cycles, truncated = logged(path)
    assert (len(cycles), truncated) == (20, True)


def test_a_saved_rap_file_is_reloaded_once_it_is_still(tmp_path):
    file, now, warnings = tmp_path / "mine.rap", [0.0], []
    file.write_text("; one")
    watcher = RapWatcher([tmp_path], read_sources([tmp_path]), warnings.append, lambda: now[0])

    def polls(count):
        return [now.__setitem__(0, now[0] + 1) or watcher.events() for _ in range(count)]

    assert polls(2) == [(), ()]
    file.write_text("; one and two")
    unsettled, (reload,), after = polls(3)
    assert (unsettled, reload.kind, after) == ((), "reload", ())
    assert reload.details["sources"][-1] == [str(file), "; one and two"]
    os.utime(file, (1, 1))
    assert polls(3) == [(), (), ()]
    file.write_bytes(b"\xff")
    unsettled, (refusal,), after = polls(3)
    assert (unsettled, refusal.kind, after) == ((), "reload-refused", ())
    assert warnings == [f"reload refused: {refusal.details['message']}"] and "UTF-8" in warnings[0]


def test_the_simulator_is_paced_and_runs_in_real_time_while_paused(tmp_path, monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(pacing, "time", clock := Clock())
    pause = At({40: OperatorEvent("pause"), 60: OperatorEvent("resume")})
    record(tmp_path / "a.mcap", [pause, pacing.Pacer(4.0)])
    assert clock.now == pytest.approx(8 / 4 + 2, abs=0.15)


def test_percentiles_are_right_to_half_a_percent():
    durations = Durations()
    for microseconds in range(1, 10_001):
        durations.add(microseconds / 1e6)
    assert durations.percentile_ms(50) == pytest.approx(5, rel=0.005)
    assert durations.percentile_ms(99) == pytest.approx(9.9, rel=0.005)


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    double = njit(lambda number: 2 * number)
    with announce_compilation():
        double(1), double(1.0)
    assert capsys.readouterr().err.count("Compiling kernels") == 1
    with announce_compilation():
        double(2)
    assert not capsys.readouterr().err
