"""The one place that builds the controller's parts and joins them, a user's own included."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from config.errors import InputError
from drivers.base import Base
from memory import Memory
from models.detector import Detector
from models.metric_detector import MetricDetector
from models.metrics import METRICS
from models.recogniser import Recogniser
from raps import Executor
from raps.language.calls import PERFORM
from raps.language.checker import load_task
from raps.program import skills_reached
from robot_app.control.bases import choose_base
from robot_app.control.catalogue import shipped_skills
from robot_app.control.checks import check_zones, load_checked
from robot_app.control.cycle import Setup
from robot_app.control.equipment_check import calls_reached
from skills.estimation.localiser import Localiser
from skills.framework.contract import Skill
from skills.framework.declaration import declare
from skills.framework.loading import blaming, file_of
from skills.framework.runner import SkillRunner

if TYPE_CHECKING:
    from robot_app.control.account import Account
    from skills.estimation.estimation import Estimation
    from skills.robot import Equipment
    from skills.world.world import World

ROOT_TASK = "(around-every-task)"
DOCKING_M = 0.25  # how near to its dock the robot must be able to get

Part = TypeVar("Part")


class Parts(NamedTuple):
    base: Base
    equipment: Equipment
    memory: Memory
    runner: SkillRunner
    executor: Executor
    account: Account


def assemble(setup: Setup) -> Parts:
    """Raises InputError or RapError for a mission that cannot be run. Nothing has moved by then."""
    mission = setup.mission
    skills = (*shipped_skills(), *(each for each in setup.user_classes if issubclass(each, Skill)))
    declarations = {each.name: each for each in map(declare, skills)}
    own_detector = _users_own(setup, Detector)
    types = (own_detector and own_detector.types) or setup.library.types
    program, task = load_checked(mission, setup.rap_sources, declarations, types)
    root = load_task(ROOT_TASK, "the root RAP", program)

    from robot_app.control.account import Account  # as in `_equip`

    memory = Memory()
    equipment = _equip(setup, memory)
    check_zones(mission, [name for name, slots in equipment.world.zones.slots.items() if not slots])
    if mission.dock and equipment.world.plan.from_home.near(*mission.dock[:2], DOCKING_M) == math.inf:
        raise InputError(f"{mission.source}: dock: the map shows no way to it from home that is wide enough")
    runner = SkillRunner(skills, equipment, memory)
    performs = any(call.callee is PERFORM for call in calls_reached(task))  # so it may call any skill
    runner.prepare(declarations if performs else skills_reached(task) | skills_reached(root))
    executor = Executor(program, runner, memory)
    executor.start(task, root=root)
    account = Account(mission, equipment.world, memory, equipment.estimation.pose.localiser)
    return Parts(choose_base(mission), equipment, memory, runner, executor, account)


def _equip(setup: Setup, memory: Memory) -> Equipment:
    # These compile kernels, which faulty input should not have to wait for.
    from skills.actuation.actuators import Actuators
    from skills.estimation.recognition import Recognition
    from skills.robot import Equipment
    from skills.world.world import World

    world, recogniser = World(setup.mission), Recogniser(setup.library)
    recogniser.warm_up()
    detectors: dict[str, Detector] = {metric: MetricDetector(recogniser, metric) for metric in METRICS}
    if own_detector := _users_own(setup, Detector):
        with blaming(file_of(own_detector)):
            detectors["default"] = own_detector(setup.library)
    recognition = Recognition(recogniser, detectors, memory)
    return Equipment(world, _estimation(setup, world), recognition, Actuators(world, memory))


def _estimation(setup: Setup, world: World) -> Estimation:
    from skills.estimation.estimation import Estimation  # as in `_equip`
    from skills.estimation.localisation.range_localiser import RangeLocaliser

    if setup.mission.floor_map.uncharted:
        from skills.estimation.mapping.estimation import MappingEstimation

        return MappingEstimation(world, setup.seed)
    localiser_class = _users_own(setup, Localiser) or RangeLocaliser
    with blaming(file_of(localiser_class)):
        localiser = localiser_class(world.plan, setup.mission.start or setup.mission.home, setup.seed)
    return Estimation(world, localiser)


def _users_own(setup: Setup, kind: type[Part]) -> type[Part] | None:
    classes = [each for each in setup.user_classes if issubclass(each, kind)]
    if len(classes) > 1:
        names = " and ".join(each.__name__ for each in classes)
        raise InputError(
            f"{file_of(classes[-1])}: {names} are each a {kind.__name__}, and a mission takes one"
        )
    return classes[0] if classes else None
