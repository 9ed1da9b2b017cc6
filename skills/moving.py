"""Skills that move the robot and its camera."""

import math

from config.geometry import wrap_angle
from skills.routine import PioneerSkill, Routine, Steps

LOOK_AROUND_S, FULL_SWEEP_S = 12.0, 20.0
SWEEP_RAD_S = 0.55  # any faster, and the picture may blur
EASY_PAN_RAD = math.radians(80)
JUST_NOW_S = 2.0
ARRIVED_M = 0.15
DESK_M = 1.5  # from anywhere beneath one to the open floor
NEAR_ENOUGH_M = 0.4  # when the spot itself has no room for the robot


class Navigate(Routine):
    """Drive to a spot, or to `stop-short` metres from it and facing it.

    Fails: no-path, blocked, stalled, off-the-map.
    """

    fails_with = ("no-path", "blocked", "stalled", "off-the-map")
    resources = ("base",)
    rolling_start = True
    signals = ("(no-way-on-the-map)",)
    x: float
    y: float
    stop_short: float = 0.0

    def run(self) -> Steps:
        robot, driver = self.robot, self.robot.driver
        if robot.world.plan.beyond_edge_m(self.x, self.y) > self.stop_short + NEAR_ENOUGH_M:
            return "off-the-map"
        if robot.world.plan.from_home.near(self.x, self.y, self.stop_short + NEAR_ENOUGH_M) == math.inf:
            self.signal("no-way-on-the-map")
            return "no-path"
        if self.stop_short > NEAR_ENOUGH_M:
            trouble = yield from driver.go_within(self.x, self.y, self.stop_short, facing=True)
        else:
            radius_m = max(self.stop_short, ARRIVED_M)
            trouble = yield from driver.go_within(self.x, self.y, radius_m, facing=False)
            if trouble == "no-path":
                trouble = yield from driver.go_within(self.x, self.y, NEAR_ENOUGH_M, facing=False)
        if trouble == "no-path":
            impasse, margin = (yield from driver.find_impasse((self.x, self.y))), robot.estimation.margin
            if impasse.blocker:
                self.remember("in-the-way", impasse.blocker.id)
            elif impasse.is_on_the_map and (not margin or margin.is_eased(self.now_s)):
                self.signal("no-way-on-the-map")
        return trouble


class BackUp(Routine):
    """Reverse this many metres, or as far as the floor is known to be clear."""

    fails_with = ()
    resources = ("base",)
    metres: float = 0.4

    def run(self) -> Steps:
        yield from self.robot.driver.straight(-abs(self.metres), 0.45)
        return None


class GetClear(Routine):
    """Move to where there is room to turn. With `through-litter`, push low things aside.

    Fails: no-path, blocked, stalled.
    """

    fails_with = ("no-path", "blocked", "stalled")
    resources = ("base",)
    through_litter: bool = False

    def run(self) -> Steps:
        robot = self.robot
        if robot.world.clock_s - robot.world.obstacles.bumped_s < JUST_NOW_S:  # it may be between the paddles
            yield from self.wait_until(lambda: not robot.state.stalled, 1.0)
            yield from self.pause(0.6)
            yield from robot.driver.straight(-0.25)
        if self.through_litter:
            here = robot.pose[:2]
            robot.base.touchable = robot.world.litter.near(here, 0.8)
            robot.estimation.mapper.erase(*here, radius_m=0.7)
            robot.estimation.mapper.doubt(*here, radius_m=robot.world.body.swing_m)
            yield  # for the obstacles to be mapped afresh
        return (yield from robot.driver.go_to_open_floor())


class Turn(Routine):
    """Turn on the spot, counter-clockwise. Fails: blocked, stalled."""

    fails_with = ("blocked", "stalled")
    resources = ("base",)
    degrees: float

    def run(self) -> Steps:
        return (yield from self.robot.driver.turn(math.radians(self.degrees), math.radians(2)))


class LookAround(Routine):
    """Search all the floor that shows from here, turning the robot where the camera cannot reach."""

    fails_with = ("camera-frozen",)
    resources = ("base", "head")
    rolling_start = True

    def run(self) -> Steps:
        robot = self.robot
        robot.estimation.search.look_afresh(robot.pose[:2])
        yield from self._turn_the_body() if robot.world.settings.camera.is_fixed else self._help_the_head()
        return None if robot.world.camera.can_see else "camera-frozen"

    @property
    def _has_no_room(self) -> bool:
        allowed = self.robot.base.allowed
        return allowed.held_by == "obstacle" and not allowed.turn_rad_s

    def _turn_the_body(self) -> Steps:
        """Sweep one way, slowly while unsearched floor is in view, and back only if there is no room."""
        robot, world = self.robot, self.robot.world
        half_rad = math.radians(world.settings.camera.horizontal_fov_deg / 2)
        deadline_s, side, has_turned_back = self.now_s + FULL_SWEEP_S, 0, False
        while self.now_s < deadline_s:
            offsets_rad = robot.head.gaze.unseen_bearings() - world.pose_soon.heading_rad
            if not len(offsets_rad):
                break
            # Each way round, how far it is until each bearing has passed the middle of the frame.
            turns_rad = {way: (way * offsets_rad + half_rad / 2) % math.tau for way in (1, -1)}
            if side and self._has_no_room:
                if has_turned_back:
                    break
                side, has_turned_back = -side, True
            side = side or min(turns_rad, key=lambda way: turns_rad[way].max())
            nearest_rad = turns_rad[side].min()
            if nearest_rad > math.tau - 2 * half_rad and not has_turned_back:
                break  # it has just been passed, and did not show
            robot.drive(0.0, side * min(SWEEP_RAD_S + 3 * max(nearest_rad - 1.5 * half_rad, 0.0), 1.5))
            yield
        return None

    def _help_the_head(self) -> Steps:
        robot = self.robot
        deadline_s, side = self.now_s + LOOK_AROUND_S, 0.0
        while self.now_s < deadline_s:
            bearing_rad = robot.head.gaze.unseen_bearing()
            if bearing_rad is None:
                break
            angle_rad = wrap_angle(bearing_rad - robot.world.pose_soon.heading_rad)
            if self._has_no_room:
                # See what the head alone can show, and leave the rest to another viewpoint.
                yield from self.wait_until(lambda: robot.head.gaze.best_search_pan() is None, 2.0)
                break
            if abs(angle_rad) > EASY_PAN_RAD:
                # To what is right behind, it keeps turning one way, rather than swing between two patches.
                if not side or abs(angle_rad) < math.radians(110):
                    side = math.copysign(1, angle_rad)
                robot.drive(0.0, side * min(0.4 + 3 * (abs(angle_rad) - EASY_PAN_RAD), 1.5))
            yield
        return None


class AimCamera(PioneerSkill):
    """Hold the camera at these degrees, pan positive left. Left alone, it watches the route and searches."""

    fails_with = ()
    resources = ("head",)
    pan: float = 0.0
    tilt: float = -12.0

    def step(self) -> None:
        self.robot.aim_head(math.radians(self.pan), math.radians(self.tilt))


class SweepCamera(PioneerSkill):
    """Swing the camera from side to side over the floor nearby, which shows what has moved away."""

    fails_with = ()
    resources = ("head",)

    def step(self) -> None:
        from skills.actuation.aiming import sweep_rad

        self.robot.aim_head(sweep_rad(self.now_s), math.radians(-16))


class ForgetObstacles(Routine):
    """Plan as if what is not on the map were gone. Each thing is looked at again before it is driven over.

    For a minute, routes may also pass nearer to forbidden places. With `retrace`, what seems to lie low on
    floor that the robot has driven over is taken for a mark, and crossed at a crawl.
    """

    fails_with = ()
    retrace: bool = False

    def run(self) -> Steps:
        estimation, here = self.robot.estimation, self.robot.pose[:2]
        if self.retrace:
            estimation.trust_trail()
        estimation.mapper.suspend()
        if estimation.margin:
            estimation.margin.ease(self.now_s)
        if self.robot.world.plan.from_home.near(*here, ARRIVED_M) == math.inf:  # under a desk, perhaps
            estimation.opening.hold(here, self.now_s, DESK_M)
        yield
        return None


class FindDoor(Routine):
    """Give this name to the nearest doorway on the map that has none yet. Fails: no-door."""

    fails_with = ("no-door",)
    door: str

    def run(self) -> Steps:
        from skills.navigation.reachability import costs_from_here

        robot = self.robot
        costs = yield from costs_from_here(robot.world)
        named = [spot for name, spot in robot.world.plan.places.items() if name != "home"]
        unnamed = [
            spot for spot in robot.world.plan.doorways if all(math.dist(spot, other) > 0.7 for other in named)
        ]
        nearest = min(unnamed, key=lambda spot: costs.at(*spot), default=None)
        if nearest is None or costs.at(*nearest) == math.inf:
            return "no-door"
        robot.world.plan.name_place(self.door, nearest)
        yield  # for the map skill to assert its location
        return None


MOVING_SKILLS = (
    Navigate,
    BackUp,
    GetClear,
    Turn,
    LookAround,
    AimCamera,
    SweepCamera,
    ForgetObstacles,
    FindDoor,
)
