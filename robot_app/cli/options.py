"""The options that several commands share. `robot_app.hardware.options` has those that name a robot."""

from pathlib import Path
from typing import Annotated

import typer

from robot_app.hardware.options import ROBOTS, SIMULATOR

MissionOrShipped = Annotated[
    Path | None, typer.Argument(metavar="[MISSION.yaml]", help="Default: the shipped office.")
]
Seed = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=2**32 - 1,
        metavar="N",
        help="Places the litter, and draws all noise. Default: the mission's, or 1.",
    ),
]
Task = Annotated[str | None, typer.Option(metavar="CALL", help="A RAP call instead of the mission's.")]
Robot = Annotated[str, typer.Option(metavar=f"{SIMULATOR}|{ROBOTS}", help="Which robot.")]
Watch = Annotated[bool, typer.Option("--console", help="Watch and steer it in a browser.")]
Speed = Annotated[
    float | None,
    typer.Option(
        min=0.1, metavar="X", help="Simulate at X times real time. Default: flat out; 4 with the console."
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the `simulation:` section."),
]
Raps = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="A RAP file or folder to add; a RAP of the same name is replaced."),
]
Skills = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A Python file of your own skills.")]
Models = Annotated[Path | None, typer.Option(metavar="DIR", help="Another model library.")]
Report = Annotated[Path | None, typer.Option(metavar="F.json", help="Write the result here.")]
NewLog = Annotated[Path | None, typer.Option(metavar="F.mcap", help="Default: a new file under ./logs/.")]
Listen = Annotated[
    str | None,
    typer.Option(metavar="[HOST:]PORT", help="The console's address. Default: a free port on loopback."),
]
