"""The session log's size and cost, replay's speed, and seeking in an hour's log.

Times are CPU seconds. The hour's log is the shipped mission's own cycles, repeated with later times.
"""

import random
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path
from unittest.mock import patch

from robot_app.console.page import write_shareable_page
from robot_app.console.recording import SEGMENT_S, Recording
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.log.writer import LogWriter
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions, build_controller
from robot_app.session.review.comparing import compare_logs
from robot_app.session.review.explaining import moment
from robot_app.session.review.exporting import export
from robot_app.session.review.overview import overview
from robot_app.session.review.replaying import replay
from tests.benchmarks.inputs import run_shipped_mission, stretch_to_an_hour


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
        report = run_shipped_mission(log, stopwatch)
    run_s, mission_s = time.process_time() - stopwatch.started_s, report["mission_seconds"]
    # Ten cycles hold five frames and one flush. The median leaves out time lost to other processes.
    cycle_s = statistics.median(sum(spent_s[at : at + 10]) for at in range(0, len(spent_s), 10)) / 10
    print(f"mission of {mission_s:.0f} s: {log.stat().st_size / 1e6 / mission_s * 60:.2f} MB a minute")
    print(f"logging: {cycle_s * 1e3:.3f} ms a cycle, {cycle_s * len(spent_s) / run_s:.1%} of the run")


def measure_replay(log):
    marks_s = []
    with LogReader(log) as reader:
        result = replay(reader, Additions(), build_controller, lambda _: marks_s.append(time.process_time()))
    speed = result.seconds / (marks_s[-1] - marks_s[0])
    print(f"replay, first cycle to last: {speed:.0f}x real time, identical: {result.divergence is None}")


def measure_index(log, hour):
    """Writes the hour's log, and weighs what the MCAP writer holds just before it writes its index."""
    close = LogWriter.close

    def weighed_close(*arguments):
        held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/mcap/*")])
        tracemalloc.stop()
        print(
            f"an hour's index: {sum(trace.size for trace in held.traces) / 1e6:.1f} MB of the writer's memory"
        )
        close(*arguments)

    tracemalloc.start()
    with patch.object(LogWriter, "close", weighed_close):
        stretch_to_an_hour(log, hour)


def measure_seeking(hour, folder):
    opening_s, recording = timed(lambda: Recording(LogReader(hour)))
    indexes = random.Random(0).sample(range(int(3600 / SEGMENT_S)), 40)
    seeks_ms = [1e3 * timed(lambda i=i: fmt.encode(recording.segment(i)))[0] for i in indexes]
    print(f"an hour's log ({hour.stat().st_size / 1e6:.0f} MB): the console opens it in {opening_s:.1f} s")
    print(f"  a seek: median {statistics.median(seeks_ms):.0f} ms, worst of 40 {max(seeks_ms):.0f} ms")
    with LogReader(hour) as reader:
        print(f"  explain: {timed(lambda: list(overview(reader)))[0]:.1f} s")
        print(f"  export: {timed(lambda: export(hour, folder))[0]:.1f} s")
        print(f"  diff with itself: {timed(lambda: compare_logs(reader, reader))[0]:.1f} s")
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
        measure_replay(log)
        measure_index(log, hour)
        measure_seeking(hour, folder)


if __name__ == "__main__":
    main()
