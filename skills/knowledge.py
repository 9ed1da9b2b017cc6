"""The skills that are always enabled: they put what the robot knows on the blackboard."""

import math

from memory import Fact
from skills.routine import PioneerSkill

AT_M = 0.5
UNSURE_M = 0.3  # one standard deviation


class ReadMap(PioneerSkill):
    """Named places, the dock, the middles of rooms and zones, and what each zone takes."""

    always_on = True
    predicates = (
        "(location ?name ?x ?y)",
        "(dock-at ?x ?y)",
        "(room ?room ?x ?y)",
        "(zone ?zone ?x ?y)",
        "(zone-takes ?zone ?type)",
    )
    _places = 0

    def step(self) -> None:
        robot = self.robot
        if self._places == len(robot.world.plan.places):
            return self.keep_facts()
        self._places = len(robot.world.plan.places)
        for name, spot in robot.world.plan.places.items():
            self.assert_fact("location", name, *spot)
        if dock := robot.world.plan.dock:
            self.assert_fact("dock-at", *dock[:2])
        for name, (west, south, east, north) in robot.world.plan.rooms.items():
            self.assert_fact("room", name, (west + east) / 2, (south + north) / 2)
        for name, zone in robot.world.zones.by_name.items():
            self.assert_fact("zone", name, *robot.world.zones.centre(name))
            for litter_type in zone.takes:
                self.assert_fact("zone-takes", name, litter_type)
        return None


class Localise(PioneerSkill):
    """Where the robot is, to the nearest half metre; the places within half a metre; and its room."""

    always_on = True
    predicates = ("(position ?x ?y)", "(at ?name)", "(in-room ?room)", "(lost)", "(unsure-of-position)")

    def step(self) -> None:
        robot = self.robot
        if robot.world.position.lost:
            return self.assert_fact("lost")
        if robot.world.position.error_m > UNSURE_M:
            self.assert_fact("unsure-of-position")
        here = robot.pose[:2]
        self.assert_fact("position", round(2 * here[0]) / 2, round(2 * here[1]) / 2)
        for name, spot in robot.world.plan.places.items():
            if math.dist(here, spot) <= AT_M:
                self.assert_fact("at", name)
        for room in robot.world.plan.rooms_at(*here):
            self.assert_fact("in-room", room)
        return None


class TrackLitter(PioneerSkill):
    """Litter that several frames have confirmed. It is `in-zone` once in a zone that takes it."""

    always_on = True
    # The last three are notes, which the skills that drive and grasp keep about the litter that they meet.
    predicates = (
        "(litter ?id ?type ?x ?y)",
        "(in-zone ?id ?zone)",
        "(zone-full ?zone)",
        "(in-the-way ?id)",
        "(blocked-from ?id ?heading)",
        "(slipped ?id)",
    )
    _known: object = None

    def step(self) -> None:
        zones = self.robot.world.zones
        items = [item for item in self.robot.world.litter.items.values() if item.confirmed]
        known = [(item.id, item.type, item.marked_at) for item in items]
        if known == self._known:
            return self.keep_facts()
        self._known = known
        for item in items:
            self.assert_fact("litter", item.id, item.type, *item.marked_at)
            if zone := zones.sorted_into(item):
                self.assert_fact("in-zone", item.id, zone)
        for zone in zones.full(items):
            self.assert_fact("zone-full", zone)
        for _, blocker in self.memory.facts("in-the-way"):
            if blocker not in self.robot.world.litter.items:
                self.forget("in-the-way", blocker)
        return None


class DescribeLitter(PioneerSkill):
    """Each item's room, and how sure the robot is of its type: from 0 to 1, and 0 until it has been near."""

    always_on = True
    predicates = ("(item-in ?id ?room)", "(confidence ?id ?score)")
    _known: object = None

    def step(self) -> None:
        world = self.robot.world
        items = [item for item in world.litter.items.values() if item.confirmed]
        known = [(item.id, item.marked_at, item.named, *item.close_looks) for item in items]
        if known == self._known:
            return self.keep_facts()
        self._known = known
        for item in items:
            self.assert_fact("confidence", item.id, round(item.confidence, 2))
            for room in world.plan.rooms_at(*item.marked_at):
                self.assert_fact("item-in", item.id, room)
        return None


class RecordSearch(PioneerSkill):
    """Keeps the record of searched floor in step with the notes of the RAPs that search.

    At `(search-begun)` it starts afresh. At `(searched-from ?x ?y)` and `(unreached ?x ?y)` it writes off the
    floor that has failed to show.
    """

    always_on = True

    def start(self) -> None:
        self._changed = self.memory.watch()
        self._heeded: set[Fact] = set()

    def step(self) -> None:
        if "search-begun" in self._changed and ("search-begun",) in self.memory:
            self.robot.estimation.search.begin_afresh()
        if not self._changed.isdisjoint(("searched-from", "unreached")):
            notes = [*self.memory.facts("searched-from"), *self.memory.facts("unreached")]
            for note in notes:
                if note not in self._heeded:
                    looked = note[0] == "searched-from"  # the robot stops a little off, where less may show
                    self.robot.estimation.search.write_off(
                        self.robot.pose[:2] if looked else note[1:], looked=looked
                    )
            self._heeded = set(notes)
        self._changed.clear()


class WatchGripper(PioneerSkill):
    """What is held. It ends with a drop, too."""

    always_on = True
    predicates = ("(holding ?type)", "(carrying ?id)", "(over-wrong-zone)")

    def step(self) -> None:
        world = self.robot.world
        if load := world.litter.load:
            self.assert_fact("holding", load.type)
            self.assert_fact("carrying", load.id)
            if world.zones.is_wrong_for(load.type, world.pose.to_world(world.body.load_m, 0)):
                self.assert_fact("over-wrong-zone")


class WatchSenses(PioneerSkill):
    """What keeps the robot from driving: camera-lost, too-dark, too-bright, sonar-silent or laser-silent."""

    always_on = True
    predicates = ("(impaired ?why)",)

    def step(self) -> None:
        for why in self.robot.world.impairments:
            self.assert_fact("impaired", why)


class ListEquipment(PioneerSkill):
    """What the robot does without: its camera or its gripper."""

    always_on = True
    predicates = ("(lacks ?part)",)

    def step(self) -> None:
        world = self.robot.world
        for part, is_fitted in (
            ("camera", world.camera.is_fitted),
            ("gripper", world.settings.gripper.fitted),
        ):
            if not is_fitted:
                self.assert_fact("lacks", part)


class ReadClock(PioneerSkill):
    """Mission time, in whole seconds. It stands still while the robot is held."""

    always_on = True
    predicates = ("(clock ?seconds)",)

    def step(self) -> None:
        self.assert_fact("clock", math.floor(self.now_s + 1e-6))


KNOWLEDGE_SKILLS = (
    ReadMap,
    Localise,
    TrackLitter,
    DescribeLitter,
    RecordSearch,
    WatchGripper,
    WatchSenses,
    ListEquipment,
    ReadClock,
)
