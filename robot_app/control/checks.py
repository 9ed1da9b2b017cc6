"""Refuses, before anything moves, a mission that asks for litter which cannot be recognised or sorted."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import product

from config.errors import InputError
from config.mission import Mission
from config.occupancy import why_off_the_floor
from models.metrics import METRICS
from raps.errors import RapError
from raps.language.checker import check, load_task
from raps.language.problems import Problems
from raps.language.vocabulary import SymbolChecker
from raps.program import Call, Program, skills_reached
from raps.protocol import SkillDeclaration
from raps.sources import Source
from robot_app.control.equipment_check import check_equipment
from robot_app.control.vocabulary import TYPE_NAMES, litter_vocabulary
from skills.moving import NEAR_ENOUGH_M

_SEEING_SKILLS = {"plan-next", "look-around", "ehd-detect-obj", "ehd-detect-top", "colour-detect-obj"}


def load_checked(
    mission: Mission, sources: Iterable[Source], skills: Mapping[str, SkillDeclaration], types: Iterable[str]
) -> tuple[Program, Call]:
    """The RAPs and the mission's task, given the model library's types.

    Raises RapError with all the faults of the RAPs at once, or InputError for one of the mission.
    """
    modelled = [kind.casefold() for kind in types]
    vocabulary = litter_vocabulary(skills, modelled, mission.zones)
    # A library may serve other missions too: beyond the task's reach, only slips are refused.
    program, _, problems = check(sources, skills, vocabulary._replace(open_ended={*TYPE_NAMES, "zone"}))
    try:
        task = load_task(mission.task, f"{mission.source}: task", program)
    except RapError:
        problems.raise_any()  # they may be the cause
        raise
    symbols = SymbolChecker(program, vocabulary)
    symbols.check(problems, task)
    problems.raise_any()
    _check_types(mission, task, symbols, modelled)
    return program, task


def check_task(mission: Mission, text: str, origin: str, program: Program) -> Call:
    """A further task, checked as the mission's own was. The result's `form` is what `perform` takes.

    Raises RapError or InputError, with a message that names `origin`.
    """
    assert program.vocabulary is not None
    errand = mission.model_copy(update={"source": origin, "task": text})
    task = load_task(text, f"{origin}: task", program)
    symbols = SymbolChecker(program, program.vocabulary._replace(open_ended=frozenset()))
    problems = Problems()
    symbols.check(problems, task)
    problems.raise_any()
    _check_types(errand, task, symbols, program.vocabulary.symbols["type"])
    check_equipment(mission, task, f"{origin}: task")
    check_goal(errand, task)
    return task


def _check_types(mission: Mission, task: Call, symbols: SymbolChecker, modelled: Collection[str]) -> None:
    """What the task gives for `types` is to be sorted too."""
    taken = sorted({kind for zone in mission.zones.values() for kind in zone.takes})
    no_model = "there is no model of", "the library has", modelled
    no_zone = "there is no zone", "the mission has", mission.zones
    no_metric = "there is no metric", "the metrics are", METRICS

    def refusal(place: str, symbol: str, cause: str, listing: str, valid: Collection[str]) -> InputError:
        hint = "".join(f"; did you mean {each!r}?" for each in get_close_matches(symbol, valid, n=1))
        listed = f"{listing} {', '.join(valid) or 'none'}"
        return InputError(f"{mission.source}: {place}: {cause} {symbol!r}; {listed}{hint}")

    for name, zone in mission.zones.items():
        for kind in zone.takes:
            if kind not in modelled:
                raise refusal(f"zones.{name}.takes", kind, *no_model)
    for mention in symbols.arguments(task):
        if symbols.is_mistake(mention, must_be_valid=True):
            lack = (
                no_model if TYPE_NAMES & mention.names else no_zone if "zone" in mention.names else no_metric
            )
            raise refusal("task", mention.symbol, *lack)
        if "types" in mention.names and mention.symbol in modelled and mention.symbol not in taken:
            raise refusal("task", mention.symbol, "no zone takes", "the zones take", taken)


def check_zones(mission: Mission, out_of_reach: list[str]) -> None:
    if out_of_reach:
        cause = "is unreachable from home: every way to it is too narrow to drive through safely"
        raise InputError(f"{mission.source}: zones.{out_of_reach[0]}: {cause}")


def check_camera(mission: Mission, task: Call) -> None:
    """A task that only drives may still reach the gripper's skills, to clear litter that it knows of."""
    if not mission.has_camera and (blind := sorted(_SEEING_SKILLS & skills_reached(task))):
        cause = (
            f"{mission.task} needs the camera, for {blind[0]}; `--camera none` suits only a task that drives"
        )
        raise InputError(f"{mission.source}: task: {cause}")


def check_goal(mission: Mission, task: Call) -> None:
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
            raise InputError(f"{mission.source}: task: [{x:g}, {y:g}] {causes[0]}")
