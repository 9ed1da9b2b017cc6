"""Sets the simulator's stage from what a robot knew, for a run that the simulator did not make."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from config.errors import InputError
from config.footprint import Footprint
from config.geometry import Point, Pose
from config.mission import Mission
from config.occupancy import as_array, distances_to_segments, why_off_the_floor
from config.robot import RobotSettings
from config.simulation import LITTER_TYPES, Kidnap, Order, Placed, Simulation
from robot_app.session.review.moments import Moment

ROBOT_CLEARANCE_M = 0.06
ITEM_RADIUS_M = 0.045
LOAD_AHEAD_M = 0.6  # of the paddles' tips, where the camera shows it
NUDGE_STEP_M, FURTHEST_NUDGE_M = 0.05, 1.5
SIMULATED_PARTS = ("body", "gripper", "camera", "laser", "motion", "low_battery_v", "sonar_ring")


def simulable(mission: Mission) -> Mission:
    """The mission with a Pioneer of its robot's shape and senses, which is what the simulator has."""
    if mission.floor_map.uncharted:
        raise InputError(
            f"{mission.source}: that run was making its map, so there is none to put in the simulator"
        )
    robot = RobotSettings().model_copy(
        update={part: getattr(mission.robot, part) for part in SIMULATED_PARTS}
    )
    return mission.model_copy(update={"robot": robot, "base": "pioneer", "start": None})


class Floor:
    """Beliefs are a little out, so each thing goes to the nearest spot where it can really be."""

    def __init__(self, mission: Mission) -> None:
        self._mission, self._footprint = mission, Footprint(mission.robot)
        floor_map = mission.floor_map
        self._walls = np.vstack([as_array(floor_map.lines, 4), np.tile(as_array(floor_map.points, 2), 2)])
        self._robot_poses = [mission.home]

    def place_robot(self, believed: Pose) -> Pose:
        for spot in self._spots_around(believed[:2]):
            pose = Pose(*spot, believed.heading_rad)
            if self._footprint.clearance_m(pose, self._walls, 0.1) >= ROBOT_CLEARANCE_M:
                self._robot_poses.append(pose)
                return pose
        place = f"({believed.x:.1f}, {believed.y:.1f})"
        raise InputError(f"the map has no room for the robot at {place}, where it believed itself to be")

    def place_litter(self, litter: Iterable[tuple[str, Point]]) -> tuple[Placed, ...]:
        """It leaves out what fits nowhere near."""
        placed: list[Placed] = []
        for kind, believed in litter:
            if at := next((at for at in self._spots_around(believed) if self._is_vacant(at, placed)), None):
                placed.append(Placed(type=kind, at=at))
        return tuple(placed)

    def _is_vacant(self, at: Point, placed: list[Placed]) -> bool:
        return bool(
            all(math.dist(at, other.at) > 2 * ITEM_RADIUS_M for other in placed)
            and all(
                self._footprint.distance_m(*pose.to_local(*at)) > ITEM_RADIUS_M for pose in self._robot_poses
            )
            and distances_to_segments(at, self._walls).min(initial=1.0) > ITEM_RADIUS_M
        )

    def _spots_around(self, centre: Point) -> Iterator[Point]:
        """Those on the floor, the nearest first."""
        floor_map = self._mission.floor_map
        west, south, east, north = floor_map.bounds()
        for ring in range(round(FURTHEST_NUDGE_M / NUDGE_STEP_M) + 1):
            for bearing_rad in np.linspace(0, math.tau, 12 if ring else 1, endpoint=False).tolist():
                x, y = Pose(*centre, bearing_rad).to_world(ring * NUDGE_STEP_M, 0)
                if west < x < east and south < y < north and not why_off_the_floor(floor_map, (x, y)):
                    yield round(x, 3), round(y, 3)


def stage_litter(floor: Floor, litter: list[tuple[str, Point]], logged: Simulation) -> Simulation:
    """It leaves out any type of the user's own that the logged simulation does not describe."""
    known = [(kind, at) for kind, at in litter if kind in (*LITTER_TYPES, *logged.kinds)]
    return Simulation(placed=floor.place_litter(known), kinds=logged.kinds)


def stage_moment(
    mission: Mission, moment: Moment, logged: Simulation, orders: list[Order]
) -> tuple[Mission, Simulation]:
    """The robot where it believed itself to be, among the litter that it knew of. Its load lies before it.

    It is told again the facts that it had been told, and gets the `orders` that were yet to come.
    """
    floor = Floor(mission)
    start = floor.place_robot(moment.pose or mission.home)
    ahead = start.to_world(mission.robot.gripper.tip_m + LOAD_AHEAD_M, 0)
    stories = moment.stories.items.values()
    litter = [(story.type, story.at) for story in stories if story.is_on_floor]
    litter += [(story.type, ahead) for story in stories if story.is_carried]
    carried_there = Kidnap(at=0, to=(start.x, start.y, math.degrees(start.heading_rad)))
    script = tuple(
        order.model_copy(update={"at": max(0.0, order.at - moment.time_s)})
        for order in orders
        if order.at >= moment.time_s or not order.task
    )
    simulation = stage_litter(floor, litter, logged)
    simulation = simulation.model_copy(update={"kidnaps": (carried_there,), "operator": script})
    return mission.model_copy(update={"start": start, "expect": {}}), simulation
