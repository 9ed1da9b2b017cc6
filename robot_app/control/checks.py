"""Refuses, before anything moves, a mission that asks for what it does not have or cannot do."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product

from config.errors import InputError, nearest
from config.mission import Mission
from config.occupancy import why_off_the_floor
from raps.errors import RapError
from raps.language.checker import check, load_task
from raps.language.problems import Problems
from raps.language.vocabulary import SymbolChecker
from raps.program import Call, Program
from raps.protocol import SkillDeclaration
from raps.sources import Source
from robot_app.control.equipment_check import check_equipment
from robot_app.control.vocabulary import LAYOUT_KINDS, litter_vocabulary
from skills.moving import NEAR_ENOUGH_M

# How each kind of symbol is refused: what is lacking, and what there is.
_REFUSALS = {
    "type": ("there is no model of", "the library has"),
    "metric": ("there is no metric", "the metrics are"),
    **{kind: (f"there is no {kind}", "the mission has") for kind in LAYOUT_KINDS},
}


def load_checked(
    mission: Mission, sources: Iterable[Source], skills: Mapping[str, SkillDeclaration], types: Iterable[str]
) -> tuple[Program, Call]:
    """The RAPs and the mission's task, given the model library's types.

    Raises RapError with all the faults of the RAPs at once, or InputError for one of the mission.
    """
    modelled, places = [kind.casefold() for kind in types], [*mission.floor_map.places, *mission.places]
    # A library may serve other missions too: beyond the task's reach, only slips are refused.
    open_ended = {"type", *LAYOUT_KINDS}
    vocabulary = litter_vocabulary(skills, modelled, mission.zones, places, mission.rooms, open_ended)
    program, _, problems = check(sources, skills, vocabulary)
    task = _checked_task(mission, mission.task, f"{mission.source}: task", program, problems)
    for name, zone in mission.zones.items():
        for kind in zone.takes:
            if kind not in modelled:
                error = _refusal(f"{mission.source}: zones.{name}.takes", kind, *_REFUSALS["type"], modelled)
                raise InputError(f"{error} (for a new kind, give --models a library from `models add`)")
    return program, task


def check_task(mission: Mission, text: str, origin: str, program: Program) -> Call:
    """A further task, checked as the mission's own was. The result's `form` is what `perform` takes.

    Raises RapError or InputError, with a message that names `origin`.
    """
    return _checked_task(mission, text, f"{origin}: task", program, Problems())


def _checked_task(mission: Mission, text: str, origin: str, program: Program, problems: Problems) -> Call:
    """The `problems` that the RAPs already have are reported together with those that the task reveals."""
    assert program.vocabulary is not None
    try:
        task = load_task(text, origin, program)
    except RapError:
        problems.raise_any()  # they may be the cause
        raise
    symbols, valid = SymbolChecker(program, program.vocabulary.closed()), program.vocabulary.symbols
    symbols.check(problems, task)
    problems.raise_any()
    taken = sorted({kind for zone in mission.zones.values() for kind in zone.takes})
    for mention in symbols.arguments(task):
        if symbols.is_mistake(mention, must_be_valid=True):
            kind = min(mention.kinds)
            raise _refusal(origin, mention.symbol, *_REFUSALS[kind], valid[kind])
        if "types" in mention.names and mention.symbol in valid["type"] and mention.symbol not in taken:
            raise _refusal(origin, mention.symbol, "no zone takes", "the zones take", taken)
    check_equipment(mission, task, origin)
    _check_goal(mission, task, origin)
    return task


def _refusal(origin: str, symbol: str, cause: str, listing: str, valid: Collection[str]) -> InputError:
    hint = f"; did you mean {meant!r}?" if (meant := nearest(symbol, valid, 0.6)) else ""
    return InputError(f"{origin}: {cause} {symbol!r}; {listing} {', '.join(valid) or 'none'}{hint}")


def check_zones(mission: Mission, out_of_reach: list[str]) -> None:
    if out_of_reach:
        cause = "is unreachable from home: every way to it is too narrow to drive through safely"
        raise InputError(f"{mission.source}: zones.{out_of_reach[0]}: {cause}")


def _check_goal(mission: Mission, task: Call, origin: str) -> None:
    """Refuses a task that is nothing but a drive to a spot that is no floor, with no floor near it."""
    goal = {each.parameter.name: each.term({}) for each in task.arguments}
    if task.callee.name not in ("go-to", "navigate") or goal.keys() != {"x", "y"}:
        return
    x, y = goal["x"], goal["y"]
    if isinstance(x, int | float) and isinstance(y, int | float):
        around = [
            (x + NEAR_ENOUGH_M * east, y + NEAR_ENOUGH_M * north)
            for east, north in product((0, -1, 1), repeat=2)
        ]
        causes = [why_off_the_floor(mission.floor_map, spot) for spot in around]
        if all(causes):
            raise InputError(f"{origin}: [{x:g}, {y:g}] {causes[0]}")
