"""What comes and goes: people, and things left in the way for a while."""

import math

import numpy as np
from numpy.typing import NDArray

from config.floor_map import Segment, outline
from config.footprint import Footprint
from config.geometry import Pose
from config.mission import Rectangle, Zone
from drivers.sim.office.people import Person, Walkways
from drivers.sim.office.staging import Stage

_SET_DOWN_CLEAR_M = 0.6  # nobody puts a box right before a moving robot


class Traffic:
    def __init__(
        self, stage: Stage, footprint: Footprint, people: int, heedless_share: float, rng: np.random.Generator
    ) -> None:
        self._stage, self._footprint = stage, footprint
        walkways = Walkways(stage, footprint) if people else None
        self.people = [
            Person(walkways, stage.start, heedless_share, rng)
            for _ in range(people)
            if walkways and len(walkways.spots)
        ]
        self.blocking: dict[int, Rectangle] = {}  # by number among the stage's blockages
        self.faces: NDArray[np.float64] = stage.faces  # all that echoes, standing or moving
        self._places: list[object] | None = None  # of the blockages and people in `faces`
        self._robot_was_at = stage.start[:2]
        self._waiting = dict(enumerate(stage.blockages))
        self._lifted_at_s: dict[int, float] = {}

    @property
    def is_over(self) -> bool:
        return not (self.people or self._waiting or self.blocking)

    def faces_at_shin_height(self) -> list[Segment]:
        """List those of people and blockages, without the stage's."""
        outlines = [*map(outline, self.blocking.values()), *(person.legs() for person in self.people)]
        return [face for faces in outlines for face in faces]

    def is_in_the_way(self, robot: Pose) -> bool:
        """Whether a person or a blockage is where the robot would stand."""
        visitors = self.faces[len(self._stage.faces) :]
        return self._footprint.clearance_m(robot, visitors, 0.1) < 0.05 or any(
            Zone(area=area, takes=()).contains(robot[:2]) for area in self.blocking.values()
        )

    def advance(self, now_s: float, seconds: float, robot: Pose) -> bool:
        """Returns whether anything has moved."""
        for number, blockage in list(self._waiting.items()):
            if now_s >= blockage.start and (
                self._footprint.clearance_m(robot, np.array(outline(blockage.area)), 1.0) > _SET_DOWN_CLEAR_M
            ):
                self.blocking[number] = self._waiting.pop(number).area
                self._lifted_at_s[number] = now_s + blockage.duration
                for person in self.people:
                    person.think_again()
        for number in list(self.blocking):
            if now_s >= self._lifted_at_s[number]:
                del self.blocking[number]
        areas = list(self.blocking.values())
        robot_m_s, self._robot_was_at = math.dist(robot[:2], self._robot_was_at) / seconds, robot[:2]
        for person in self.people:
            person.walk(seconds, robot, robot_m_s, areas)
        if (places := [*self.blocking, *[person.pose for person in self.people]]) == self._places:
            return False
        self._places = places
        self.faces = np.concatenate(
            [self._stage.faces, *map(outline, areas), *map(Person.faces, self.people)]
        )
        return True
