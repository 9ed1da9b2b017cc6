"""The `map` commands."""

from pathlib import Path
from typing import Annotated

import typer

from robot_app.outputs import MAP_PICTURE, prepare_output
from robot_app.session.terminal import printable

app = typer.Typer()
maps = typer.Typer(help="Make, show and edit maps.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(maps, name="map")


@maps.command()
def show(
    source: Annotated[Path, typer.Argument(metavar="MISSION-or-MAP", help="A mission file, or any map.")],
    out: Annotated[Path, typer.Option(metavar="F.png", help="The picture to write.")],
    resolution: Annotated[
        float | None, typer.Option(min=0.001, max=1, metavar="M", help="Metres per pixel of a plain image.")
    ] = None,
) -> None:
    """Draw a map with axes, places, zones and the floor that cannot be reached."""
    prepare_output(out, MAP_PICTURE, [source])
    from robot_app.mapping.showing import show_map

    for line in show_map(source, resolution, out):
        print(printable(line))
