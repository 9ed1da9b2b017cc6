"""How fast a fork reaches its moment, and how long the commands that read a whole log take.

Times are CPU seconds, without start-up. The mission is the shipped one, cut off soon after the moment.
"""

import sys
import tempfile
import time
from pathlib import Path

from config.mission_file import load_mission
from robot_app.session.forking.fork import Fork
from robot_app.session.log.reader import LogReader
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions
from robot_app.session.review.comparing import compare_logs
from robot_app.session.review.exporting import export
from robot_app.session.review.overview import overview
from robot_app.session.running import Session
from tests.benchmarks.bench_session import timed

MOMENT_S = 300.0


class Stopwatch(Operator):
    """A fork's watchers see every cycle, and begin at its moment."""

    started_s = None

    def observe(self, inputs, output):
        self.started_s = self.started_s or time.process_time()

    def begin(self, log):
        self.took_s = time.process_time() - self.started_s


def measure(folder, realism, seed):
    mission, simulation = load_mission(None, [f"realism={realism}"])
    mission = mission.model_copy(update={"time_limit_s": MOMENT_S + 10})
    original, forked, stopwatch = folder / "a.mcap", folder / "b.mcap", Stopwatch()
    Session(mission, seed, Additions()).simulate(simulation, original)
    with LogReader(original) as a:
        fork = Fork(a, Additions(), forked, lambda _: [stopwatch]).run(min(MOMENT_S, a.end_s() - 10))["fork"]
        with LogReader(forked) as b:
            diff_s, comparison = timed(lambda: compare_logs(a, b))
        speed = fork["seconds"] / stopwatch.took_s
        print(
            f"realism {realism}: {fork['seconds']:.0f} s reached at {speed:.0f}x; "
            f"agrees to the end: {comparison.agree}; diff {diff_s:.2f} s, "
            f"explain {timed(lambda: list(overview(a)))[0]:.2f} s, "
            f"export {timed(lambda: export(original, folder))[0]:.2f} s"
        )


if __name__ == "__main__":
    for realism in (0, 1):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), realism, int(sys.argv[1]) if sys.argv[1:] else 1)
