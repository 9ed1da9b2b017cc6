"""The writers of the world, and the order in which an observation passes through them."""

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from config.geometry import Point
from drivers.base import Observation
from skills.estimation.camera_feed import CameraFeed
from skills.estimation.floor_search import FloorSearch
from skills.estimation.localiser import Localiser
from skills.estimation.mapper import ObstacleMapper
from skills.estimation.margin import Margin
from skills.estimation.opening import Opening
from skills.estimation.pose import PoseEstimator
from skills.estimation.surroundings import Surroundings
from skills.estimation.tracker import Tracker
from skills.world.litter import Item
from skills.world.world import World

MISJUDGED_M = 5.0  # how far round the robot it looks again, once it finds that its camera was well off
UNNOTICED_CYCLES = 100  # for so long the pose may have been wrong before the robot knows that it is lost
SLIP_S = 0.25  # a load that the switches have not felt for this long has been dropped


class Activity(NamedTuple):
    """What the robot was doing when an observation was made."""

    speed_m_s: float = 0.0  # as it was last commanded
    touchable: Collection[Item] = ()  # litter that is no obstacle for now
    can_spare_frame: bool = False


class Estimation:
    """A skill that has learnt something tells the writer concerned, and never changes the world itself."""

    def __init__(self, world: World, localiser: Localiser) -> None:
        self._world = world
        self.pose = PoseEstimator(world, localiser)
        self.camera = CameraFeed(world)
        self.mapper = ObstacleMapper(
            world.plan.solid, world.obstacles, world.plan.forbidden, world.plan.fixed
        )
        self.margin = world.plan.forbidden and Margin(world.plan.forbidden, world.body.swing_m)
        self.opening = Opening(world.plan, self.mapper)
        self.search = FloorSearch(world.plan.solid, world.coverage, world.settings.camera.horizontal_fov_deg)
        self.tracker = Tracker(world.litter)
        self._obstacles, self._gripped_s = world.obstacles, 0.0
        self._surroundings: Surroundings | None = None
        self._lately_searched: deque[list[Point]] = deque(maxlen=UNNOTICED_CYCLES)

    def observe(self, observation: Observation, activity: Activity) -> None:
        """All of this is always on, whatever the task. Only recognition is left to the skills."""
        world = self._world
        world.observation = observation
        if observation.ranges or not (observation.state.connected and observation.state.sonar_mounts):
            world.sonar_heard_s = observation.time_s
        if observation.scan or not observation.state.connected:
            world.laser_heard_s = observation.time_s
        world.has_laser |= observation.scan is not None
        self._lately_searched.append(world.coverage.newly_searched)
        self.search.begin_cycle()
        was_lost = world.position.lost
        self.tracker.travelled(self.pose.update())
        if world.position.lost and not was_lost:
            self._distrust_the_recent_past()
        self.camera.update(activity.can_spare_frame)
        if self.camera.calibrator.take_upset():
            self.tracker.forget_vague(world.pose[:2], MISJUDGED_M)
            self.search.reopen(world.pose[:2], MISJUDGED_M)
        if world.position.lost:
            self._map_surroundings()
        else:
            self._surroundings, world.obstacles = None, self._obstacles
            self._map(activity)
        self._check_grip()
        litter = {
            item.marked_at
            for item in world.litter.items.values()
            if item.confirmed and item not in activity.touchable
        }
        targets = [item.position for item in activity.touchable]
        self.mapper.refresh(world.pose[:2], litter, targets, observation.time_s)

    def took(self, item: Item) -> None:
        """The gripper has lifted this item."""
        self.tracker.taken(item)
        self.mapper.erase(*item.position)

    def trust_trail(self) -> None:
        """What seems to lie on driven floor nearby is a mark, and so is doubtful litter there."""
        for spot in self.mapper.trust_trail(self._world.pose[:2]):
            self.tracker.forget_doubtful(spot, self._world.body.roomy_m)

    def let_go(self, item: Item | None, zone: str | None = None) -> None:
        """The item is on the floor between the paddles."""
        if item:
            self.tracker.released(item, self._world.pose.to_world(self._world.body.load_m, 0), zone)

    def _map_surroundings(self) -> None:
        world = self._world
        self._surroundings = self._surroundings or Surroundings(world)
        self._surroundings.update()
        world.obstacles = self._surroundings.obstacles if world.position.may_roam else self._obstacles

    def _distrust_the_recent_past(self) -> None:
        """What was searched and mapped from a wrong pose lies somewhere else."""
        while self._lately_searched:
            for spot in self._lately_searched.pop():
                self.search.reopen(spot, 0.0)
        self.mapper.suspend()

    def _map(self, activity: Activity) -> None:
        world, here, under_m = self._world, self._world.pose[:2], self._world.body.half_width_m - 0.02
        self.mapper.hear(world.position, world.observation.time_s)
        self.mapper.stand_on(world.body.outline, world.pose)
        if self.margin and self.margin.follow(world.position, world.clock_s):
            self.mapper.widen_forbidden(self.margin.widening_m)
        self.opening.close_behind(here, world.clock_s)
        if world.camera.is_new and (picture := world.camera.picture) and picture.floor:
            litter = [
                item.position for item in world.litter.items.values() if item.confirmed and not item.misses
            ]
            vagueness = world.camera.calibration.tilt_error_rad / picture.view.camera.lens_height_m
            self.mapper.see(picture.floor, picture.exposed_s, litter, vagueness)
            self.search.stand_on(here, under_m)
            self.tracker.stand_on(here, under_m)
        if activity.speed_m_s and (world.state.stalled or world.state.front_bumped):
            reach_m = world.body.tip_m if activity.speed_m_s > 0 else -world.body.rear_m
            self.mapper.feel(
                *world.pose.to_world(reach_m + math.copysign(0.05, reach_m), 0),
                world.clock_s if reach_m > 0 else -math.inf,
            )

    def _check_grip(self) -> None:
        world = self._world
        if not world.litter.load or world.state.switches.grips_something or not world.state.connected:
            self._gripped_s = world.clock_s
        elif world.clock_s - self._gripped_s > SLIP_S:
            self.let_go(world.litter.load)
