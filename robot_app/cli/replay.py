from pathlib import Path
from typing import Annotated

import typer

from robot_app.cli.attempt import Attempt
from robot_app.cli.run import Listen, Models, NewLog, Raps, Report, Skills
from robot_app.outputs import PAGE, prepare_output

app = typer.Typer()

Log = Annotated[Path, typer.Argument(metavar="LOG", help="A session's .mcap file.")]


@app.command()
def replay(
    log: Log,
    raps: Raps = None,
    skills: Skills = None,
    models: Models = None,
    report: Report = None,
    console: Annotated[
        bool, typer.Option("--console", help="Show the log in a browser, until Ctrl-C.")
    ] = False,
    listen: Listen = None,
    html: Annotated[
        Path | None, typer.Option(metavar="F", help="Write the console as one file to share.")
    ] = None,
) -> None:
    """Re-execute a log's inputs, and compare every command, fact and decision."""
    prepare_output(html, PAGE, [log])
    with Attempt(report, [log, html]):
        from robot_app.cli.session.replaying import replay_command
        from robot_app.session.preparing import Additions

        additions = Additions(raps or (), skills or (), models)
        identical = replay_command(log, additions, report, html, console or listen is not None, listen)
    raise typer.Exit(0 if identical else 1)


@app.command()
def fork(
    original: Log,
    at: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="The moment to go on from.")],
    raps: Raps = None,
    skills: Skills = None,
    models: Models = None,
    log: NewLog = None,
    report: Report = None,
) -> None:
    """Repeat a run up to a moment, and go on from there in the simulator with edited RAPs or skills."""
    with Attempt(report, [original, log]) as attempt:
        from robot_app.cli.session.forking import fork_command
        from robot_app.session.preparing import Additions

        has_passed = fork_command(
            original, at, Additions(raps or (), skills or (), models), log, report, attempt
        )
    raise typer.Exit(0 if has_passed else 1)


@app.command()
def explain(
    log: Log,
    at: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="One moment: its tasks, choices and memory."),
    ] = None,
) -> None:
    """Say why each task chose its method, and why the others were rejected."""
    from robot_app.session.log.reader import LogReader
    from robot_app.session.review.explaining import moment, timeline
    from robot_app.session.terminal import printable

    with LogReader(log) as reader:
        reader.verify()
        for line in timeline(reader) if at is None else moment(reader, at):
            print(printable(line))
