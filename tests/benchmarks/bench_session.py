"""The session log's size and cost, replay's speed and memory, and seeking in an hour's log.

Times are CPU seconds. The hour's log is the shipped mission's own cycles, repeated with later times.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import count
from pathlib import Path
from unittest.mock import patch

from drivers.source import Frame, Senses
from robot_app.console.page import write_shareable_page
from robot_app.console.recording import SEGMENT_S, Recording
from robot_app.control.cycle import CycleInput, Telemetry
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.log.writer import LogWriter
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions, build_controller
from robot_app.session.review.explaining import moment
from robot_app.session.review.replaying import replay
from robot_app.session.running import run_simulated

ENTRY = Path(__file__).parents[2] / "run_robot.py"


class Stopwatch(Operator):
    def begin(self, log):
        self.started_s = time.process_time()


def timed(function):
    started_s = time.process_time()
    result = function()
    return time.process_time() - started_s, result


def measure_logging(log):
    spent_s, write, stopwatch = [], LogWriter.write, Stopwatch()

    def timed_write(*arguments):
        started_s = time.perf_counter()  # too brief for the CPU clock of some systems
        write(*arguments)
        spent_s.append(time.perf_counter() - started_s)

    with patch.object(LogWriter, "write", timed_write):
        report = run_simulated(None, 1, log, operators=[stopwatch])
    run_s, mission_s = time.process_time() - stopwatch.started_s, report["mission_seconds"]
    # Ten cycles hold five frames and one flush. The median leaves out time lost to other processes.
    cycle_s = statistics.median(sum(spent_s[at : at + 10]) for at in range(0, len(spent_s), 10)) / 10
    print(f"mission of {mission_s:.0f} s: {log.stat().st_size / 1e6 / mission_s * 60:.2f} MB a minute")
    print(f"logging: {cycle_s * 1e3:.3f} ms a cycle, {cycle_s * len(spent_s) / run_s:.1%} of the run")


def measure_replay(log, folder):
    marks_s = []
    with LogReader(log) as reader:
        result = replay(reader, Additions(), build_controller, lambda _: marks_s.append(time.process_time()))
    speed = result.seconds / (marks_s[-1] - marks_s[0])
    print(f"replay, first cycle to last: {speed:.0f}x real time, identical: {result.divergence is None}")
    tenth = folder / "tenth.mcap"
    tenth.write_bytes(log.read_bytes()[: log.stat().st_size // 10])
    # A fresh process starts the command, since a child's peak memory begins at its parent's.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    for path in (tenth, log):
        command = [sys.executable, "-c", launcher, sys.executable, ENTRY, "replay", path]
        user_s, system_s, peak = map(float, subprocess.check_output(command).split())
        with LogReader(path) as reader:
            length_s = reader.end_s()
        peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
        print(
            f"`replay` of {length_s:.0f} s, start-up included: {user_s + system_s:.1f} s, "
            f"{length_s / (user_s + system_s):.0f}x real time, peak {peak_mb:.0f} MB"
        )


def stretch_to_an_hour(log, path):
    with LogReader(log) as reader:
        writer, length_s = LogWriter(path, reader.preamble, reader.models), reader.end_s()
        for lap in count():
            for cycle in reader.cycles():
                time_s = lap * length_s + cycle.input.time_s
                if time_s > 3600:
                    writer.close(fmt.Closing({}))
                    return
                jpeg, seen = reader.jpeg(cycle), reader.telemetry(cycle)
                inputs = CycleInput(Senses(time_s, cycle.input.data, jpeg and Frame(time_s, jpeg)))
                telemetry = Telemetry(*(getattr(seen, field) for field in Telemetry._fields))
                writer.write(inputs, reader.output(cycle), telemetry, seen.truth)


def measure_seeking(hour, folder):
    opening_s, recording = timed(lambda: Recording(LogReader(hour)))
    indexes = random.Random(0).sample(range(int(3600 / SEGMENT_S)), 40)
    seeks_ms = [1e3 * timed(lambda i=i: fmt.encode(recording.segment(i)))[0] for i in indexes]
    print(f"an hour's log ({hour.stat().st_size / 1e6:.0f} MB): the console opens it in {opening_s:.1f} s")
    print(f"  a seek: median {statistics.median(seeks_ms):.0f} ms, worst of 40 {max(seeks_ms):.0f} ms")
    with LogReader(hour) as reader:
        print(f"  explain --at 3590: {timed(lambda: list(moment(reader, 3590)))[0]:.1f} s")
    tracemalloc.start()
    with LogReader(hour) as reader:
        cycles = sum(1 for _ in reader.cycles())
    print(f"  reading all {cycles} cycles holds at most {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()
    page_s, _ = timed(lambda: write_shareable_page(recording, {}, folder / "hour.html"))
    print(f"  its --html page: {page_s:.1f} s, {(folder / 'hour.html').stat().st_size / 1e6:.0f} MB")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log, hour = folder / "mission.mcap", folder / "hour.mcap"
        measure_logging(log)
        measure_replay(log, folder)
        stretch_to_an_hour(log, hour)
        measure_seeking(hour, folder)


if __name__ == "__main__":
    main()
