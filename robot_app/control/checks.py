"""Refuses, before anything moves, a mission that asks for litter which cannot be recognised or sorted."""

from collections.abc import Collection

from config.errors import InputError
from config.mission import Mission
from raps.program import Call


def check_types(mission: Mission, task: Call, modelled: Collection[str]) -> None:
    """A task names litter through a parameter called `type`, or `types` if it is to be sorted too."""
    named = [(f"zones.{name}.takes", kind) for name, zone in mission.zones.items() for kind in zone.takes]
    taken = sorted({kind for _, kind in named})
    to_sort = []
    for argument in task.arguments:
        if argument.parameter.name in ("type", "types"):
            value = argument.term({})
            kinds = [str(kind) for kind in (value if isinstance(value, tuple) else [value]) if kind != "any"]
            named += [("task", kind) for kind in kinds]
            to_sort += kinds if argument.parameter.name == "types" else []
    for place, kind in named:
        if kind.casefold() not in modelled:
            cause = f"there is no model of {kind!r}; the library has {', '.join(modelled)}"
            raise InputError(f"{mission.source}: {place}: {cause}")
    for kind in to_sort:
        if kind.casefold() not in taken:
            cause = f"no zone takes {kind!r}; the zones take {', '.join(taken) or 'nothing'}"
            raise InputError(f"{mission.source}: task: {cause}")


def check_zones(mission: Mission, out_of_reach: list[str]) -> None:
    if out_of_reach:
        cause = "is unreachable from home: every way to it is too narrow to drive through safely"
        raise InputError(f"{mission.source}: zones.{out_of_reach[0]}: {cause}")
