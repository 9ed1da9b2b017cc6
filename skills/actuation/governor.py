"""The safety governor: the last word on every velocity, under every task."""

import math
from typing import Literal, NamedTuple

import numpy as np

from config.geometry import Point
from drivers.state import ORIGIN
from skills.actuation.arcs import Arc, avoids_spots, keeps_clear
from skills.actuation.unseen_floor import UnseenFloor
from skills.estimation.margin import EASED_ERRORS
from skills.world.body import FEELING_M_S, MAP_MARGIN_M
from skills.world.camera import Blindness
from skills.world.position import ends_of
from skills.world.world import World

MARGIN_M = 0.035
BEHIND_M = 0.12  # a thing may reach this far past its known outline, and no camera looks behind
RUN_ON_MARGIN_M = 0.15  # with the link cut, nothing corrects the course
RETREAT = 0.1  # too near a forbidden place, to drive along it would let the error grow
REACTION_S = 0.2  # one cycle to notice, one to be obeyed
SILENCE_S = 0.35  # with the cycle that notices it, under half a second
SONAR_STALE_S = 1.5
SCAN_SILENCE_S = 0.45  # the slowest lasers scan five times a second
CREEP_M_S = 0.1
WARY_M_S, WARY_S = 0.2, 1.5
WARY_MARGIN_M = 0.13  # an echo shows only one spot of a person
LONGEST_RUN_ON_S = 10.0  # a slower watchdog is as good as none
COMPANY_S = 10.0  # for this long after something new was near, it may step into the way
LOST_TURN_RAD_S = 0.5
ROAMING_M_S, ROAMING_MARGIN_M = 0.3, 0.18  # with no map, one spot may be all that is known of a wall
RETRACE_M = 0.8
JOLT_HOLD_S = 0.5
ECHO_M = 1.0
AXLE = np.zeros((2, 3))  # as an outline
SLOWINGS = (1.0, 0.75, 0.5, 0.3, 0.15, 0.05)

Reason = (
    Blindness
    | Literal[
        "not-a-number",
        "emergency-stop",
        "link-silent",
        "bump",
        "stall",
        "sonar-silent",
        "laser-silent",
        "sonar-unheard",
        "camera-frozen",
        "lost",
        "something-near",
        "unseen-floor",
        "obstacle",
    ]
)


class Wish(NamedTuple):
    speed_m_s: float = 0.0
    turn_rad_s: float = 0.0
    is_grasping: bool = False  # the gripper's mouth may close in on litter
    is_steered_by_sight: bool = False
    can_look: bool = False  # no skill is aiming the camera
    has_litter_at_tips: bool = False
    follows_route: bool = False


class Command(NamedTuple):
    speed_m_s: float = 0.0
    turn_rad_s: float = 0.0
    held_by: Reason | None = None  # why it is less than the wish
    bound_s: float | None = None  # set unless it would be safe until the robot's watchdog fires
    look_at: Point | None = None  # the unseen floor that it waits for


class Governor:
    def __init__(self, world: World) -> None:
        self._world, outline = world, world.body.outline
        self._tail = outline[(outline[:, 0] < 0) | (np.arange(len(outline)) == 0)]
        self._echoes: dict[int, Point] = {}  # in the odometry's frame, so true even when lost
        self._heard_s: dict[int, float] = {}
        self._returns = self._spots = np.empty((0, 2))  # the laser's; and those with the echoes
        self._scanned_s, self._scanned_ways = -math.inf, set[bool]()  # True is forwards
        self._odometry, self._retraceable_m = ORIGIN, 0.0
        self._is_jolted, self._jolted_s = False, -math.inf
        self._unseen = UnseenFloor(world)

    def listen(self) -> None:
        """Call it once a cycle, before `govern`."""
        observation, state = self._world.observation, self._world.state
        for sonar, fired_from, range_m in observation.ranges:
            self._heard_s[sonar] = observation.time_s
            if range_m is not None and range_m < ECHO_M:
                self._echoes[sonar] = fired_from.to_world(range_m, 0)
            else:
                self._echoes.pop(sonar, None)
        if scan := self._world.position.scan:
            self._returns = ends_of(scan._replace(fired_from=state.odometry.compose(scan.fired_from)), ECHO_M)
            ahead = np.cos(scan.fired_from.heading_rad + scan.bearings_rad[~np.isnan(scan.ranges_m)])
            self._scanned_s = observation.time_s
            self._scanned_ways = {way > 0 for way in (1, -1) if (way * ahead > 0.99).any()}
        self._spots = np.concatenate([np.reshape([*self._echoes.values()], (-1, 2)), self._returns])
        forward_m, self._odometry = self._odometry.step_to(state.odometry).x, state.odometry
        self._retraceable_m = min(max(self._retraceable_m + forward_m, 0.0), RETRACE_M)
        is_jolted = state.stalled or state.front_bumped or state.rear_bumped
        if is_jolted and not self._is_jolted:
            self._jolted_s = observation.time_s
        self._is_jolted = is_jolted

    def govern(self, wish: Wish) -> Command:
        """The wish, slowed along its own arc until it is safe, or a stop."""
        if abs(wish.speed_m_s) < 1e-4 and abs(wish.turn_rad_s) < 1e-4:
            return Command()
        if reason := self._reason_to_stop(wish):
            return Command(held_by=reason)
        wish, held_by = self._within_limits(wish)
        if not (wish.speed_m_s or wish.turn_rad_s):
            return Command(held_by=held_by)
        if self._world.camera.is_fitted and not wish.is_grasping:
            arc = self._stopping_arc(wish)
            if wish.can_look and (spot := self._unseen.spot_to_look_at(arc)):
                return Command(held_by="unseen-floor", look_at=spot)
            if self._unseen.is_crossed(arc):
                fastest_m_s = abs(wish.speed_m_s) + abs(wish.turn_rad_s) * self._world.body.swing_m
                wish, held_by = _scaled(wish, min(CREEP_M_S / fastest_m_s, 1.0)), "unseen-floor"
        for slowing in SLOWINGS:
            if command := self._if_safe(_scaled(wish, slowing), held_by):
                return command
            held_by = "obstacle"
        return Command(held_by=held_by)

    def _reason_to_stop(self, wish: Wish) -> Reason | None:
        world, state, now_s = self._world, self._world.state, self._world.observation.time_s
        if not (math.isfinite(wish.speed_m_s) and math.isfinite(wish.turn_rad_s)):
            return "not-a-number"
        if state.emergency_button:
            return "emergency-stop"
        if not state.connected or now_s - state.status_time_s > SILENCE_S:
            return "link-silent"
        if (state.front_bumped and wish.speed_m_s >= 0) or (state.rear_bumped and wish.speed_m_s <= 0):
            return "bump"
        if state.stalled or now_s < self._jolted_s + JOLT_HOLD_S:
            return "stall"
        needs_sonar = state.sonar_mounts or not world.has_laser
        if needs_sonar and now_s - max(self._heard_s.values(), default=-math.inf) > SILENCE_S:
            return "sonar-silent"
        if world.has_laser and now_s - self._scanned_s > SCAN_SILENCE_S:
            return "laser-silent"
        if world.position.lost and wish.speed_m_s and not world.position.may_roam:
            return "lost"
        if world.camera.blindness:
            return world.camera.blindness
        return "camera-frozen" if wish.is_steered_by_sight and world.camera.silent_s > SILENCE_S else None

    def _within_limits(self, wish: Wish) -> tuple[Wish, Reason | None]:
        top_rad_s = math.radians(self._world.observation.motion.max_turn_deg_s)
        if self._world.position.lost and not self._world.position.may_roam:
            top_rad_s = min(top_rad_s, LOST_TURN_RAD_S)
        if self._has_company and math.dist(self._world.obstacles.surprised_at, self._world.pose[:2]) < ECHO_M:
            top_rad_s = min(top_rad_s, WARY_M_S / self._world.body.swing_m)
        wish = _scaled(wish, 1 / max(1.0, abs(wish.turn_rad_s) / top_rad_s))
        top_m_s, reason = self._speed_limit(wish.speed_m_s)
        return (
            (_scaled(wish, top_m_s / abs(wish.speed_m_s)), reason)
            if abs(wish.speed_m_s) > top_m_s
            else (wish, None)
        )

    def _speed_limit(self, speed_m_s: float) -> tuple[float, Reason | None]:
        """A sonar that has not been heard from is unknown, not clear."""
        now_s, top_m_s = self._world.observation.time_s, self._world.observation.motion.max_speed_m_s
        ages_s = [
            now_s - self._heard_s.get(sonar, -math.inf)
            for sonar, mount in enumerate(self._world.state.sonar_mounts)
            if math.cos(mount.heading_rad) * math.copysign(1, speed_m_s) > 0.5
        ]
        if not ages_s and (speed_m_s > 0) in self._scanned_ways:
            ages_s = [now_s - self._scanned_s]
        if max(ages_s, default=math.inf) >= SONAR_STALE_S:
            some_heard = min(ages_s, default=math.inf) < 2 * SILENCE_S
            retracing = speed_m_s < 0 and self._retraceable_m > 0
            return min(CREEP_M_S, top_m_s) if some_heard or retracing else 0.0, "sonar-unheard"
        # A person is faster than the sonar goes round.
        if self._has_company or now_s < self._world.obstacles.startled_s + SILENCE_S:
            return min(WARY_M_S, top_m_s), "something-near"
        return (min(ROAMING_M_S, top_m_s), "lost") if self._world.position.may_roam else (top_m_s, None)

    @property
    def _has_company(self) -> bool:
        return self._world.observation.time_s < self._world.obstacles.surprised_s + WARY_S

    def _if_safe(self, wish: Wish, held_by: Reason | None) -> Command | None:
        """It must stay safe even if it is the last command to reach the robot."""
        observation, stopping_s = self._world.observation, self._stopping_s(wish)
        if not self._is_clear(wish, self._stopping_arc(wish), 0.0):
            return None
        run_on_s = min(observation.watchdog_s, LONGEST_RUN_ON_S) + stopping_s
        run_on = wish.speed_m_s * run_on_s, wish.turn_rad_s * run_on_s
        if not observation.can_bound_moves:
            return Command(*wish[:2], held_by) if self._is_clear(wish, run_on, 0.0) else None
        may_run_on = (
            observation.watchdog_s < LONGEST_RUN_ON_S
            and observation.time_s > self._world.obstacles.surprised_s + COMPANY_S
            and not wish.is_grasping
            and self._is_clear(wish, run_on, RUN_ON_MARGIN_M)
            and not self._unseen.is_crossed(run_on)
        )
        return Command(*wish[:2], held_by, None if may_run_on else stopping_s)

    def _is_clear(self, wish: Wish, arc: Arc, extra_m: float) -> bool:
        """Each kind of thing is judged apart: litter against the gripper excuses no nearness to a wall."""
        world, body, pose = self._world, self._world.body, (*self._world.pose,)
        outline = body.grasping_outline if wish.is_grasping else body.outline
        heard_outline = body.outline  # sonar passes over litter, so what it hears may never enter the mouth
        unsure_m = 0.0
        if wish.has_litter_at_tips and 0 < wish.speed_m_s <= FEELING_M_S and not wish.turn_rad_s:
            outline = heard_outline = body.feeling_outline
        elif wish.speed_m_s < 0 and not wish.turn_rad_s:  # the front follows where the tail has been
            outline = heard_outline = self._tail
            unsure_m = 0.0 if wish.follows_route else BEHIND_M
        map_m = extra_m + unsure_m + (MARGIN_M if wish.is_grasping else MAP_MARGIN_M)
        is_off_the_map = world.position.may_roam
        margin_m = ROAMING_MARGIN_M if is_off_the_map and abs(wish.speed_m_s) > CREEP_M_S else MARGIN_M
        is_met = self._has_company and not wish.is_grasping
        return (
            keeps_clear(world.obstacles.field, outline, pose, arc, extra_m + unsure_m + margin_m, 0.0)
            and (is_off_the_map or keeps_clear(world.plan.off_limits, outline, pose, arc, map_m, 0.0))
            and avoids_spots(self._spots, heard_outline, (*world.state.odometry,), arc, extra_m + margin_m)
            and (
                not is_met
                or avoids_spots(np.array([world.obstacles.surprised_at]), outline, pose, arc, WARY_MARGIN_M)
            )
            and (is_off_the_map or self._shuns_forbidden(wish, arc, extra_m))
        )

    def _shuns_forbidden(self, wish: Wish, arc: Arc, extra_m: float) -> bool:
        """A creep along a route needs less margin. From within that it may turn, but not get any nearer."""
        world, forbidden, pose = self._world, self._world.plan.forbidden, (*self._world.pose,)
        if forbidden is None:
            return True
        if wish.follows_route and abs(wish.speed_m_s) <= CREEP_M_S:
            least_m = EASED_ERRORS * world.position.error_m
            is_clear = keeps_clear(forbidden, world.body.outline, pose, arc, least_m, 0.0)
            return is_clear or keeps_clear(forbidden, AXLE, pose, arc, math.inf, 0.0)
        margin_m = extra_m + world.position.forbidden_margin_m
        return keeps_clear(forbidden, world.body.outline, pose, arc, margin_m, RETREAT)

    def _stopping_s(self, wish: Wish) -> float:
        """The time that the wish would take to go as far as it takes the robot to notice and brake."""
        motion = self._world.observation.motion
        braking_s = max(
            abs(wish.speed_m_s) / motion.deceleration_m_s2,
            abs(wish.turn_rad_s) / math.radians(motion.turn_acceleration_deg_s2),
        )
        return REACTION_S + braking_s / 2

    def _stopping_arc(self, wish: Wish) -> Arc:
        seconds = self._stopping_s(wish) + 2 * self._world.state.link_delay_s
        return wish.speed_m_s * seconds, wish.turn_rad_s * seconds


def _scaled(wish: Wish, share: float) -> Wish:
    return (
        wish
        if share == 1
        else wish._replace(speed_m_s=wish.speed_m_s * share, turn_rad_s=wish.turn_rad_s * share)
    )
