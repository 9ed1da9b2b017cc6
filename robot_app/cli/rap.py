"""`rap check`, `rap test`, `rap list`, `rap lsp` and `init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from robot_app.cli.options import Models, Raps, Skills

app = typer.Typer()
rap = typer.Typer(
    help="Check, test and list RAPs, and serve an editor.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(rap, name="rap")

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="RAP files, or folders of them. Default: the shipped library."),
]
MissionNames = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Check zones, places and rooms against it. Default: a mission.yaml nearby."
    ),
]


@rap.command()
def check(
    paths: Paths = None,
    skills: Skills = None,
    mission: MissionNames = None,
    models: Models = None,
) -> None:
    """Report every error in RAP files, with its place and the nearest valid name."""
    from raps import RapError
    from robot_app.authoring.vocabulary import find_vocabulary, missions_beside
    from robot_app.authoring.workspace import check_inputs, read_inputs

    inputs = read_inputs(paths or (), skills or ())
    vocabulary = find_vocabulary(inputs.skills, missions_beside(paths or []), mission, models)
    try:
        workspace = check_inputs(inputs, vocabulary)
    except RapError as error:
        print(error)
        raise typer.Exit(1) from error
    print(f"no errors in {len(workspace.files)} file{'s' * (len(workspace.files) != 1)}")


@rap.command()
def test(
    paths: Paths = None,
    skills: Skills = None,
    only: Annotated[str, typer.Option(metavar="TEXT", help="Run the tests whose names contain this.")] = "",
    trace: Annotated[bool, typer.Option("--trace", help="Show every step of every test.")] = False,
) -> None:
    """Run the tests written beside RAPs, and list the methods that none reached."""
    from robot_app.authoring.testing import run_tests
    from robot_app.authoring.workspace import check_inputs, read_inputs

    workspace = check_inputs(read_inputs(paths or (), skills or ()))
    if only:
        tests = [each for each in workspace.tests if only.casefold() in each.name.casefold()]
        if not tests:
            raise InputError(f"--only: no test's name contains {only}")
        workspace = workspace._replace(tests=tests)
    if not run_tests(workspace, print, trace, reports_unreached=not only):
        raise typer.Exit(1)


@rap.command("list")
def list_(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all.")] = None,
    raps: Raps = None,
    skills: Skills = None,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Draw how the RAPs decompose.")] = False,
) -> None:
    """Show the RAPs and skills with their parameters, signals and predicates, or the named ones' source."""
    from raps.language.checker import load_program
    from robot_app.authoring.listing import listing, resolve_names
    from robot_app.authoring.mermaid import mermaid as draw
    from robot_app.authoring.workspace import read_inputs
    from robot_app.control.vocabulary import open_vocabulary

    inputs = read_inputs(raps or (), skills or ())
    program = load_program(*inputs, open_vocabulary(inputs.skills))
    chosen = resolve_names(program, names or (), raps_only=mermaid)
    print("\n".join((draw if mermaid else listing)(program, chosen)).rstrip())


@rap.command()
def lsp(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="RAP files, or folders of them. Default: the editor's folders."
        ),
    ] = None,
    skills: Skills = None,
    mission: MissionNames = None,
    models: Models = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,  # which some editors add
) -> None:
    """Be a language server for an editor, on standard input and output."""
    from robot_app.authoring.lsp.project import Options
    from robot_app.authoring.lsp.server import serve

    raise typer.Exit(serve(Options(paths or [], skills or [], mission, models)))


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if need be.")]) -> None:
    """Write a starter folder: a mission, a map, a RAP with a test, and a skill."""
    from robot_app.authoring.starting import write_starter

    mission, _, raps, skills = (shlex.quote(str(path)) for path in write_starter(folder))
    print(f"Wrote a starter in {folder}. Next:")
    print(f"  run-robot rap check {raps} --skills {skills}")
    print(f"  run-robot rap test {raps} --skills {skills}")
    print(f"  run-robot run {mission} --raps {raps} --skills {skills}")
