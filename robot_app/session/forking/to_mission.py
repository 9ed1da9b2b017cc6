"""Turns a log into a mission file that expects the run to go well, so that a failure becomes a test."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from config.errors import InputError
from config.geometry import Pose, wrap_angle
from config.mission import Mission
from config.simulation import Simulation
from robot_app.outputs import write_whole
from robot_app.session.expectations import unmet_expectations
from robot_app.session.forking.staging import Floor, simulable, stage_litter
from robot_app.session.log.reader import LogReader
from robot_app.session.review.logged_setup import file_name, is_shipped, logged_settings, logged_simulation
from robot_app.session.review.moments import Moment, read_moment, read_operator, typed_orders
from robot_app.session.review.stories import words_of

TIME_MARGIN = 1.25
_HARMS = ("misplaced", "collisions", "forbidden_entries", "touches", "distractors_moved")


class Written(NamedTuple):
    mission: Path
    raps: Path | None  # a folder with the user's own, as the log holds them
    caveats: list[str]  # why it may not repeat the log exactly


def write_mission(reader: LogReader, folder: Path, name: str) -> Written:
    """The log's map, robot and RAPs go into a folder beside the mission. No file is ever replaced."""
    path, parts = folder / f"{name}.yaml", folder / f"{name}.files"
    for target in (path, parts):
        if target.exists() or target.is_symlink():
            raise InputError(f"{target}: already exists; choose another --name or --out")
    preamble, ending = reader.preamble, read_moment(reader, math.inf)
    mission = logged_settings(reader, preamble.mission, Mission)
    is_exact = preamble.simulation is not None and mission.start is None
    mission = simulable(mission).model_copy(update={"robot": mission.robot} if is_exact else {})
    simulation = _simulation(reader, mission, ending, is_exact)
    report = reader.closing.report if reader.closing else {}

    files = {parts / "map.json": mission.floor_map.model_dump_json(exclude_defaults=True)}
    if robot := mission.robot.model_dump(mode="json", exclude_defaults=True):
        if "camera" in robot:  # a tilt is refused unless the head is named too
            robot["camera"]["head"] = mission.robot.camera.head
        files[parts / "robot.yaml"] = _as_yaml(robot)
    raps = _own_raps(ending)
    files |= {parts / "raps" / rap_name: text for rap_name, text in raps.items()}
    keys = {
        "map": f"{parts.name}/map.json",
        "robot": robot and f"{parts.name}/robot.yaml",
        **_layout(mission),
        "task": mission.task,
        "time_limit": mission.time_limit_s,
        "simulation": simulation.model_dump(mode="json", exclude_defaults=True),
        "expect": _expectations(mission, report, is_exact),
    }
    given = {key: value for key, value in keys.items() if value}
    files[path] = f"# From the log {_safe(reader.path.name)}.\n{_as_yaml(given)}"
    for file, text in files.items():
        write_whole(file, text.encode())
    return Written(path, parts / "raps" if raps else None, list(_caveats(reader, is_exact)))


def _own_raps(ending: Moment) -> dict[str, str]:
    """By file name. A folder is read in the order of its names, so they are numbered if that is wrong."""
    sources = [source for source in ending.sources if not is_shipped(source)]
    names = [f"{_safe(file_name(source)).removesuffix('.rap')}.rap" for source in sources]
    if names != sorted(set(names)):
        names = [f"{number:03}-{name}" for number, name in enumerate(names, 1)]
    return {name: text for name, (_, text) in zip(names, sources, strict=True)}


def _simulation(reader: LogReader, mission: Mission, ending: Moment, is_exact: bool) -> Simulation:
    simulation = logged_simulation(reader)
    if not is_exact:
        # What the robot lost sight of, it most likely found again under another name.
        stories = [story for story in ending.stories.items.values() if story.is_on_floor or story.is_carried]
        known = [(story.type, story.first_at) for story in stories]
        simulation = stage_litter(Floor(mission), known, simulation)
    orders, answers = read_operator(reader)
    script = {
        "operator": (*simulation.operator, *typed_orders(orders, simulation)),
        "answers": (*answers, *simulation.answers[len(answers) :]),
    }
    return simulation.model_copy(update={"seed": reader.preamble.seed} | script)


def _layout(mission: Mission) -> dict[str, Any]:
    plain = mission.model_dump(mode="json", include={"zones", "places", "rooms"}, exclude_none=True)
    named = {
        key: {mission.spellings.get(name, name): value for name, value in entries.items()}
        for key, entries in plain.items()
    }
    return {"home": _in_degrees(mission.home), **named, "dock": mission.dock and _in_degrees(mission.dock)}


def _in_degrees(pose: Pose) -> list[float]:
    """With the shortest heading that reads back as the very same angle, since a last bit changes a run."""
    exact = math.degrees(pose.heading_rad)
    headings = (round(exact + turn, digits) for digits in range(16) for turn in (0, 360, -360))
    fitting = (each for each in headings if wrap_angle(math.radians(each)) == pose.heading_rad)
    return [pose.x, pose.y, next(fitting, exact)]


def _expectations(mission: Mission, report: dict[str, Any], is_exact: bool) -> dict[str, Any]:
    """What should have happened, whether or not it did. The mission's own expectations come first."""
    if unmet_expectations(report):
        return mission.expect
    expect: dict[str, Any] = {"outcome": "completed"}
    if words_of(mission.task.casefold()) == ["collect-trash"]:
        expect["missed"] = 0
    elif report.get("delivered"):
        expect["delivered"] = {"min": report["delivered"]}
    expect |= dict.fromkeys(_HARMS, 0)
    went_well = report.get("outcome") == "completed" and not any(
        report.get(key) for key, wanted in expect.items() if wanted == 0
    )
    if is_exact and went_well:
        expect["mission_seconds"] = {"max": math.ceil(TIME_MARGIN * report["mission_seconds"])}
    return expect | mission.expect


def _caveats(reader: LogReader, is_exact: bool) -> Iterator[str]:
    if not is_exact:
        yield "It is an estimate: the simulator gets the litter that the robot knew of, and nothing else."
        return
    if not reader.preamble.mission.get("has_camera", True):
        yield "The run had no camera, and the mission has one."
    kinds = {kind for cycle in reader.cycles() for kind, _ in cycle.input.events}
    if unscripted := sorted(kinds & {"pause", "emergency-stop", "stop", "reload", "drive", "input"}):
        yield f"A mission file cannot repeat these events of the run: {', '.join(unscripted)}."


def _safe(name: str) -> str:
    return re.sub(r"[^\w.\- ]", "_", name).lstrip(".")


def _as_yaml(data: dict[str, Any]) -> str:
    return yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)
