"""Assembles the commands, and turns unusable input into one message and exit status 2."""

import io
import os
import sys

import typer

from robot_app.cli import campaign, evaluate, maps, rap, recognition, replay, robot, run
from robot_app.cli.attempt import UNUSABLE, UnderWayError
from robot_app.session.garbage import collect_rarely
from robot_app.session.terminal import printable

app = typer.Typer(
    help="A controller for a Pioneer that finds and sorts litter. Alone, it runs the shipped mission.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (run, replay, maps, rap, recognition, evaluate, campaign, robot):
    app.add_typer(commands.app)


def main() -> None:
    collect_rarely()
    # Threaded sums would make replay inexact, and gain nothing on arrays this small.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(sys.argv[1:] or ["run"], prog_name="run-robot")
    except UNUSABLE as error:
        _exit_with(error, 2)
    except UnderWayError as error:
        _exit_with(error.__cause__, 1)


def _exit_with(error: BaseException | None, status: int) -> None:
    message = (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
    )
    print(printable(str(message)), file=sys.stderr)
    sys.exit(status)
