"""The robot as skills see it: its senses, what it has learnt from them, and its actuators."""

import math
from collections.abc import Iterable
from functools import cached_property

from config.geometry import Point, Pose
from config.mission import Mission
from drivers.client import PioneerClient
from drivers.source import Frame, Senses
from models.detection import Detection
from models.recogniser import Recogniser
from skills.governor import Command, Governor, Surroundings
from skills.litter.gripper import Gripper
from skills.litter.tracker import Item, Tracker
from skills.litter.zones import Zones
from skills.localisation.particle_filter import START_SPREAD, ParticleFilter
from skills.mapping.coverage import Coverage
from skills.mapping.doorways import find_doorways
from skills.mapping.field import map_fields
from skills.mapping.floor_line import FloorLine
from skills.mapping.obstacles import Obstacles
from skills.navigation.cost_field import costs_from
from skills.navigation.driver import Driver
from skills.navigation.footprint import outline
from skills.navigation.gaze import Gaze
from skills.navigation.ways import Ways
from skills.sight import Sight, examine

LAG_S = 0.12  # from a measurement to the middle of the command that answers it
BESIDE_M = 0.7
GLANCE_S = 0.3  # a frame may be skipped only this soon after one that was examined
HEAD_STEP_RAD = math.radians(3)  # smaller corrections are not worth a packet


class Robot:
    def __init__(self, mission: Mission, recogniser: Recogniser, seed: int) -> None:
        self.mission, self.settings, self.recogniser = mission, mission.robot, recogniser
        self.client = PioneerClient(mission.robot)
        self.state = self.client.state
        self.clock_s = 0.0  # mission time, which stands still while the robot is held

        areas = [zone.area for zone in mission.zones.values()]
        corners = [corner for area in areas for corner in (area[:2], area[2:])]
        solid, off_limits = map_fields(mission.floor_map, [mission.home[:2], *corners])
        self.from_home = costs_from(off_limits, mission.home[:2])
        self.localiser = ParticleFilter(solid, mission.home, seed)
        self.obstacles = Obstacles(solid, off_limits)
        self.coverage = Coverage(solid, self.obstacles.field, self.from_home)
        self.floor_line = FloorLine(solid)
        self.litter = Tracker()
        self.zones = Zones(mission.zones, off_limits, self.from_home)
        self.places = {
            name: pose[:2] for name, pose in (mission.floor_map.places | {"home": mission.home}).items()
        }
        self.deliveries: list[Item] = []

        self.outline = outline(mission.robot, grasping=False)
        self.grasping_outline = outline(mission.robot, grasping=True)
        self.driver, self.gaze, self.gripper = Driver(self), Gaze(self), Gripper(self)
        self.ways = Ways(self)
        self._governor = Governor(self.client, self.outline, self.grasping_outline)

        self.pose = self.pose_soon = mission.home  # the second: when a command sent now takes effect
        self._sight: Sight | None = None
        self.new_detections: list[Detection] | None = None  # if a frame was examined in this cycle
        self.echoes: list[tuple[int, float, float]] = []  # this cycle's: sonar, x, y
        self.newly_covered: list[Point] = []
        self.head_rad = (0.0, 0.0)
        self.command = Command()  # the last that the governor allowed
        self.grasping: list[Item] = []  # these are no obstacles, for now
        self._odometry = self.state.odometry
        self._now_s = self._frame_arrived_s = self._examined_s = 0.0
        self._jpeg = b""
        self._odometry_breaks = 0
        self._wish = Command()
        self._by_sight = self._is_sight_read = False
        self._head_wish: tuple[float, float] | None = None
        self._head_aim: tuple[float, float] | None = None

    @property
    def lag_s(self) -> float:
        return LAG_S + 2 * self.state.link_delay_s

    @property
    def is_ready(self) -> bool:
        return self.state.connected and self.state.motors_enabled

    @property
    def sight(self) -> Sight | None:
        """The newest frame. While a skill reads this, none is skipped."""
        self._is_sight_read = True
        return self._sight

    @property
    def has_new_sight(self) -> bool:
        return self.new_detections is not None

    @property
    def camera_is_live(self) -> bool:
        return self._now_s - self._frame_arrived_s < 1.0

    @cached_property
    def doorways(self) -> list[Point]:
        return find_doorways(self.obstacles.solid)

    @property
    def is_still(self) -> bool:
        return abs(self.state.speed_m_s) < 0.03 and abs(self.state.turn_rad_s) < 0.1

    def drive(self, speed_m_s: float, turn_rad_s: float) -> None:
        """Ask for a velocity, for this cycle only."""
        self._wish = Command(float(speed_m_s), float(turn_rad_s))

    def steer_by_sight(self) -> None:
        """This cycle's velocity depends on the camera, so a frozen picture stops the robot."""
        self._by_sight = True

    def aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        """Aim the camera, for this cycle only; pan is positive left."""
        if not (math.isfinite(pan_rad) and math.isfinite(tilt_rad)):
            raise ValueError(f"cannot aim the camera at pan {pan_rad}, tilt {tilt_rad}")
        self._head_wish = pan_rad, tilt_rad

    def release(self, resources: Iterable[str]) -> bool:
        """Stop what a skill was driving. True once it is at rest."""
        if "head" in resources:
            self._head_wish = None
        if "base" not in resources:
            return True
        self._wish = Command()
        return self.is_still or not self.state.connected

    def stop_at_once(self) -> None:
        self.client.emergency_stop()
        self.gripper.halt()

    def pose_at(self, odometry: Pose) -> Pose:
        """The pose on the map at a recent moment, given the odometry then."""
        return self.pose.compose(self._odometry.step_to(odometry))

    def sense(self, senses: Senses) -> None:
        self._now_s = senses.time_s
        self.client.receive(senses.time_s, senses.data)
        self.state = self.client.state
        can_skip_frame = self._can_skip_frame()
        self._wish, self._by_sight, self._head_wish = Command(), False, None
        self.new_detections, self.newly_covered = None, []
        self._localise()
        # A frozen camera may go on sending its last picture.
        if senses.frame and senses.frame.jpeg != self._jpeg and self.state.connected:
            self._frame_arrived_s, self._jpeg = senses.time_s, senses.frame.jpeg
            if not can_skip_frame:
                self._look(senses.frame)
        if self.has_new_sight or (self._sight and not self.camera_is_live):
            self.gaze.check_route(senses.time_s)
        if self.gripper.load:
            self.gripper.notice_drop()
        if self.state.stalled or self.state.front_bumped:
            self._feel()
        self.refresh_obstacles(self.pose[:2])

    def refresh_obstacles(self, centre: Point) -> None:
        items = self.litter.items.values()
        litter = {item.marked_at for item in items if item.confirmed and item not in self.grasping}
        self.obstacles.refresh(
            centre, self.pose[:2], litter, [item.position for item in self.grasping], self._now_s
        )

    def act(self, *, held: bool) -> bytes:
        """Put this cycle's wishes to the governor, and the result on the wire. Held, nothing may move."""
        if held:
            self._wish = Command()
        around = Surroundings(
            self.pose, (self.obstacles.off_limits, self.obstacles.field), bool(self.grasping)
        )
        frame_s = self._frame_arrived_s if self._by_sight else None
        self.command = self._governor.govern(self._wish, around, self._now_s, frame_s)
        self.client.drive(self.command.speed_m_s, self.command.turn_rad_s)
        aim = self._head_wish or (self.gaze.choose() if self.has_new_sight else None)
        if not self.state.connected:
            self._head_aim = None
        elif aim and not held and (self._head_aim is None or math.dist(aim, self._head_aim) > HEAD_STEP_RAD):
            self._head_aim = aim
            self.client.aim_head(*aim)
        return self.client.transmit(self._now_s)

    def _can_skip_frame(self) -> bool:
        """On a route over searched, clear floor, every other frame will do. Reads the last cycle's wishes."""
        is_wanted = self._head_wish or self._is_sight_read or not self.gaze.is_idle
        return bool(self.driver.path) and not is_wanted and self._now_s - self._examined_s < GLANCE_S

    def _look(self, frame: Frame) -> None:
        self._sight = sight = examine(self, frame)
        self._examined_s, self._is_sight_read = self._now_s, False
        self.new_detections, self.head_rad = sight.detections, (sight.view.pan_rad, sight.view.tilt_rad)
        self.coverage.stand_on(self.pose.x, self.pose.y)
        self.litter.stand_on(self.pose[:2])
        self.obstacles.stand_on(self.pose.x, self.pose.y)

    def _localise(self) -> None:
        state = self.state
        step = self._odometry.step_to(state.odometry)
        self._odometry = state.odometry
        if state.odometry_breaks != self._odometry_breaks:  # it may have rolled on, uncounted
            self._odometry_breaks = state.odometry_breaks
            self.localiser.scatter(*START_SPREAD)
        heard = []
        for reading in state.new_sonar:
            fired_from = self.client.moment(reading.time_s).odometry.compose(reading.mount)
            self._governor.hear(reading.sonar, fired_from, reading.range_m, self._now_s)
            if reading.range_m is not None:
                heard.append((reading.sonar, state.odometry.step_to(fired_from), reading.range_m))
        self.localiser.update(step, [(*mount, range_m) for _, mount, range_m in heard])
        self._governor.travelled(step.x)
        self.litter.travelled(abs(step.x) + 0.3 * abs(step.heading_rad))
        self.pose = self.localiser.pose
        ahead_m, turn_rad = state.speed_m_s * self.lag_s, state.turn_rad_s * self.lag_s
        self.pose_soon = self.pose.compose(Pose(ahead_m, ahead_m * turn_rad / 2, turn_rad))
        self.echoes = []
        for sonar, mount, range_m in heard:
            transducer = self.pose.compose(mount)
            self.echoes.append((sonar, *transducer.to_world(range_m, 0)))
            is_news = self.localiser.error_m < 0.15 and self.obstacles.hear(transducer, range_m)
            # Someone well off to the side, or behind, cannot get in front without passing another sonar.
            if is_news and abs(mount.heading_rad) < (2 if range_m < BESIDE_M else 1.2):
                self._governor.beware(self._now_s)

    def _feel(self) -> None:
        if self.command.speed_m_s:
            reach_m = (
                self.settings.gripper.tip_m if self.command.speed_m_s > 0 else -self.settings.body.rear_m
            )
            self.obstacles.feel(*self.pose.to_world(reach_m + math.copysign(0.05, reach_m), 0))
