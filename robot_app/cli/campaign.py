from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from config.errors import InputError
from config.extras import require_extra
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import Models, Overrides, Raps, Report, Skills, Task
from robot_app.outputs import JUNIT, write_report
from robot_app.session.terminal import printable

if TYPE_CHECKING:
    from robot_app.session.preparing import Additions

app = typer.Typer()

Size = Annotated[
    float | None,
    typer.Option(min=0.5, max=20, metavar="X", help="Area and litter, as multiples of the shipped office's."),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=4096, metavar="N", help="Missions at once. Default: one a core.")
]
Layout = Annotated[Literal["open", "rooms", "corridor"] | None, typer.Option(help="Default: by the seed.")]


@app.command()
def campaign(
    missions: Annotated[
        list[Path] | None, typer.Argument(metavar="[MISSION.yaml]...", help="Default: the shipped office.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Runs of each mission.")] = 10,
    first_seed: Annotated[
        int, typer.Option(min=0, max=2**31, metavar="N", help="Seeds count up from it.")
    ] = 1,
    generated: Annotated[bool, typer.Option("--generated", help="A new office for each seed.")] = False,
    size: Size = None,
    layout: Layout = None,
    overrides: Overrides = None,
    task: Task = None,
    raps: Raps = None,
    skills: Skills = None,
    models: Models = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For results and failed logs. Default: under ./logs/.")
    ] = None,
    report: Report = None,
) -> None:
    """Run many simulated missions and report statistics. The same command resumes after an interruption."""
    if (size or layout) and not generated:
        raise InputError("--size and --layout describe generated offices; add --generated")
    if scheduler:
        require_extra("cluster", "--scheduler")
    with Attempt(report, [out, *(missions or ())]) as attempt:
        from robot_app.campaign.plan import Offices, Plan
        from robot_app.campaign.running import run_campaign
        from robot_app.campaign.summary import describe_campaign
        from robot_app.session.expectations import has_passed

        additions = _from_anywhere(raps, skills, models)
        offices = Offices(size or 1.0, layout) if generated else None
        plan = Plan(missions or (), offices, additions, task, overrides or ())
        result = run_campaign(
            plan, range(first_seed, first_seed + seeds), out, jobs, scheduler, attempt.begin
        )
        if result is None:
            raise typer.Exit(1)
        print(
            printable(f"{describe_campaign(result)}\nReports and the logs of failed runs: {result['folder']}")
        )
        write_report(report, result)
    raise typer.Exit(0 if all(map(has_passed, result["runs"])) else 1)


@app.command()
def suite(
    missions: Annotated[list[Path], typer.Argument(metavar="DIR-or-MISSION.yaml...", help="The tests.")],
    raps: Raps = None,
    skills: Skills = None,
    models: Models = None,
    jobs: Jobs = None,
    junit: Annotated[Path | None, typer.Option(metavar="F.xml", help="Write a JUnit report here.")] = None,
) -> None:
    """Run each mission once in the simulator, and hold it to what it expects."""
    with Attempt(junit, missions, JUNIT) as attempt:
        from robot_app.cli.session.suite import suite_command

        have_passed = suite_command(missions, _from_anywhere(raps, skills, models), jobs, junit, attempt)
    raise typer.Exit(0 if have_passed else 1)


@app.command()
def office(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Draws the plan.")] = 1,
    size: Size = None,
    layout: Layout = None,
) -> None:
    """Generate an office, as a map and a mission file."""
    from drivers.sim.office.generator import write_office

    print(printable(str(write_office(folder, seed, size or 1.0, layout))))


def _from_anywhere(raps: Raps, skills: Skills, models: Models) -> "Additions":
    """With absolute paths, since a worker may have another working folder."""
    from robot_app.session.preparing import Additions

    return Additions(
        [path.absolute() for path in raps or ()],
        [path.absolute() for path in skills or ()],
        models and models.absolute(),
    )
