import math
import shlex
from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import Listen, Models, NewLog, Raps, Report, Skills
from robot_app.outputs import PAGE, prepare_output
from robot_app.session.terminal import printable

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
def diff(
    a: Annotated[Path, typer.Argument(metavar="A", help="A log, a report, or a campaign's folder.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another of the same kind.")],
    report: Report = None,
) -> None:
    """Say where two runs part and what came of it, or compare two campaigns seed by seed."""
    with Attempt(report, [a, b]):
        from robot_app.cli.session.comparing import diff_command

        agree = diff_command(a, b, report)
    raise typer.Exit(0 if agree else 1)


@app.command()
def explain(
    log: Log,
    failures: Annotated[bool, typer.Option("--failures", help="Only what failed.")] = False,
    item: Annotated[str | None, typer.Option(metavar="ID", help="One item, or all of one type.")] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="One RAP or skill, and its subtasks.")
    ] = None,
    from_s: Annotated[
        float | None, typer.Option("--from", metavar="SECONDS", min=0, help="Only from then.")
    ] = None,
    to_s: Annotated[
        float | None, typer.Option("--to", metavar="SECONDS", min=0, help="Only until then.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every task, choice and event.")] = False,
    at: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="One moment: its tasks, choices and memory."),
    ] = None,
) -> None:
    """Say on one page what a run did and left, or in detail why each task chose its method."""
    from robot_app.session.log.reader import LogReader
    from robot_app.session.review.explaining import Filter, item_stories, moment, timeline
    from robot_app.session.review.overview import overview

    wants_timeline = failures or everything or any(each is not None for each in (task, from_s, to_s))
    if at is not None and (wants_timeline or item):
        raise InputError(
            "--at shows one whole moment, and takes no filter; for a stretch, use --from and --to"
        )
    wanted = Filter(failures, item, task, from_s or 0.0, math.inf if to_s is None else to_s)
    if not wanted.from_s <= wanted.to_s:
        raise InputError(f"--from {wanted.from_s:g} must not be later than --to {wanted.to_s:g}")
    with LogReader(log) as reader:
        reader.verify()
        if at is not None:
            lines = moment(reader, at)
        elif wants_timeline:
            lines = timeline(reader, wanted)
        else:
            lines = item_stories(reader, item) if item else overview(reader)
        for line in lines:
            print(printable(line))


@app.command()
def export(
    log: Log, out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables.")]
) -> None:
    """Write a log's poses, tasks, facts and detections as CSV files."""
    from robot_app.session.review.exporting import export

    for path, rows in export(log, out).items():
        print(printable(f"{path}: {rows} rows"))


@app.command()
def to_mission(
    log: Log,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The suite's folder.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Default: the log's.")] = None,
) -> None:
    """Turn a log into a mission file that expects the run to go well, as a test for `suite`."""
    from robot_app.session.forking.to_mission import write_mission
    from robot_app.session.log.reader import LogReader

    with LogReader(log) as reader:
        reader.verify()
        written = write_mission(reader, out, name or log.stem)
        command = [
            "run-robot",
            "suite",
            str(written.mission),
            *(["--raps", str(written.raps)] if written.raps else []),
        ]
        command += [word for file in reader.preamble.skill_files for word in ("--skills", file.name)]
    lines = f"Mission: {written.mission}", *written.caveats, f"To run it: {shlex.join(command)}"
    print(printable("\n".join(lines)))
