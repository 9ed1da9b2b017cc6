"""The lists that grow with a log, which the page needs whole: for its map, timeline, events and items."""

import math
from bisect import bisect_right
from operator import itemgetter
from typing import Any

from raps.printer import show
from robot_app.console.scene import Json, Scene
from robot_app.session.log.reader import Cycle
from robot_app.session.review.stories import Stories

TRAIL_STEP_M = 0.1

Timed = list[tuple[Any, ...]]  # each entry begins with its time


def extend_trail(trail: Timed, time_s: float, pose: tuple[float, ...]) -> None:
    x, y, *_ = pose
    if not trail or math.dist((x, y), trail[-1][1:]) >= TRAIL_STEP_M:
        trail.append((time_s, round(x, 2), round(y, 2)))


class Histories:
    def __init__(self) -> None:
        self._lists: dict[str, Timed] = {
            "trail": [],  # x, y
            "covered": [],  # x, y
            "carries": [],  # the type that is held from then on, or None
            "events": [],  # kind, text, whether it is a failure
            "steps": [],  # of the items' stories: id, text, whether it is a failure
            "standings": [],  # an item, as it stands from then on
            "reloads": [],  # whether it was accepted, and if not why
        }
        self._stories = Stories()
        self._told: dict[str, tuple[int, Json]] = {}  # by item: how many steps, and its standing

    def after(self, time_s: float) -> dict[str, Timed]:
        return {
            name: rows[bisect_right(rows, time_s, key=itemgetter(0)) :] for name, rows in self._lists.items()
        }

    def note(self, cycle: Cycle, scene: Scene) -> None:
        """`scene` has just been advanced by `cycle`."""
        time_s, lists, output = cycle.input.time_s, self._lists, scene.output
        if scene.seen and cycle.raw_telemetry:
            extend_trail(lists["trail"], time_s, scene.seen.pose)
            lists["covered"] += [(time_s, round(x, 2), round(y, 2)) for x, y in scene.seen.newly_covered]
        for asserted, fact, _ in sorted(output.facts, key=itemgetter(0)):  # erasures first
            match fact:
                case ["holding", held]:
                    lists["carries"].append((time_s, show(held) if asserted else None))
        lists["events"] += [
            (time_s, each.kind, scene.as_typed(each.text), each.failed) for each in scene.happenings
        ]
        for event in cycle.input.events:
            match event:
                case "reload-refused", {"message": message}:
                    lists["reloads"].append((time_s, False, message))
        for _, kind, _, details in output.trace:
            if kind == "reload":
                lists["reloads"].append((time_s, details.get("accepted"), details.get("message", "")))
        if output.facts or output.trace:
            self._stories.advance(time_s, output)
            self._note_stories(time_s, scene)

    def _note_stories(self, time_s: float, scene: Scene) -> None:
        for story in self._stories.items.values():
            steps_told, before = self._told.get(story.id, (0, None))
            standing = {
                "id": story.id,
                "type": story.type,
                "at": story.at,
                "ending": scene.as_typed(story.ending.removeprefix("left ")),  # it may yet be fetched
                "isDelivered": story.is_delivered,
                "isCarried": story.is_carried,
                # What was lost from sight gets a new id if it is found again.
                "isCounted": story.is_delivered or story.is_outstanding,
            }
            if standing != before:
                self._lists["standings"].append((time_s, standing))
            for step in story.steps[steps_told:]:
                self._lists["steps"].append((time_s, story.id, scene.as_typed(step.text), step.failed))
            self._told[story.id] = len(story.steps), standing
