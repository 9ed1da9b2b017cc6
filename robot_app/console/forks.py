"""Runs the `fork` command for the page, and follows its log."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from config.errors import InputError
from robot_app.console.histories import Timed, extend_trail
from robot_app.console.report import describe_report
from robot_app.console.scene import Json
from robot_app.session.log.reader import LogReader
from robot_app.session.review.comparing import compare_logs
from robot_app.session.summary import describe_fork

_RUN_ROBOT = (sys.executable, "-P", "-c", "from robot_app.cli.main import main; main()")


class ForkRun:
    def __init__(self, original: Path, seconds: float, options: Json) -> None:
        """`options` are `Additions.as_options()`. The new log is put beside the original."""
        self._original, self._seconds = original, seconds
        names = (original.with_name(f"{original.stem}-fork{number}.mcap") for number in count(1))
        self._log = next(path for path in names if not path.exists())
        command = [*_RUN_ROBOT, "fork", str(original), f"--at={seconds}", f"--log={self._log}"]
        command += [f"--{option}={path}" for option in ("raps", "skills") for path in options[option]]
        command += [f"--models={options['models']}"] if options["models"] else []
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (a pipe would fill while no page reads it)
        same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # a checkout need not be installed
        self._process = subprocess.Popen(
            command, env=same_code, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=self._errors
        )
        self._reader: LogReader | None = None
        self._chunks_read = 0
        self._trail: Timed = []
        self._verdict: Json = {}

    def stop(self) -> None:
        """A fork that is under way ends as after Ctrl-C, with a whole log."""
        self._process.terminate()
        self._errors.close()
        if self._reader:
            self._reader.close()

    def describe(self) -> Json:
        is_running = self._process.poll() is None  # first, so that an ended fork is read to its end
        with suppress(FileNotFoundError, InputError):  # its first bytes are yet to be written
            self._reader = self._reader or LogReader(self._log)
        reader, problem = self._reader, ""
        if reader:
            reader.catch_up()
        origin = reader.preamble.fork if reader and reader.chunks else None
        is_estimate = bool(origin and origin.estimate)
        if reader and origin:
            self._seconds = origin.seconds  # which is earlier than was asked, if the runs part earlier
            self._follow(reader, origin.seconds if is_estimate else 0.0)
        if not is_running and reader and reader.closing:
            self._verdict = self._verdict or self._compare(reader, reader.closing.report)
        elif not is_running:
            self._errors.seek(0)
            problem = self._errors.read().decode(errors="replace").strip() or "The fork was killed."
        return {
            "seconds": self._seconds,
            "log": str(self._log),
            "isRunning": is_running,
            "isEstimate": is_estimate,
            "trail": self._trail,
            "problem": problem,
            **self._verdict,
        }

    def _compare(self, fork: LogReader, report: Json) -> Json:
        with LogReader(self._original) as original:
            reports = {"A, the original": original.closing and original.closing.report, "B, the fork": report}
            return {
                "results": [
                    describe_report(each)["headline"] | {"side": side, "seconds": each.get("mission_seconds")}
                    for side, each in reports.items()
                    if each
                ],
                "lines": [describe_fork(report["fork"]), *compare_logs(original, fork).lines()],
            }

    def _follow(self, reader: LogReader, clock_offset_s: float) -> None:
        for index in range(self._chunks_read, len(reader.chunks)):
            for cycle in reader.chunk(index):
                time_s = cycle.input.time_s + clock_offset_s
                if time_s >= self._seconds and (seen := reader.telemetry(cycle)):
                    extend_trail(self._trail, time_s, seen.pose)
        self._chunks_read = len(reader.chunks)
