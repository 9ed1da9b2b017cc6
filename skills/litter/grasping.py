"""Skills that get litter into the gripper."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from memory import ANY
from skills.framework.contract import Outcome
from skills.routine import Routine, Steps

if TYPE_CHECKING:
    from skills.navigation.goals import Goal
    from skills.robot import Robot
    from skills.world.litter import Item

CONFIRM_M = 0.5  # from the paddle tips
WATCH_M = 1.6
NEAR_M = 1.3  # from further off, an item may only seem to be out of reach
# Clearance, and how much shallower than usual the grip is: by a wall only the tips get round a thing.
GRIPS_M = ((0.06, 0.0), (0.05, 0.02), (0.04, 0.04), (0.035, 0.06), (0.015, 0.06))
BAREST_MARGIN_M = 0.005  # less than any grip needs, since the item may not be quite where it seems
HEAP_M = 0.3
HIDDEN_VIEW_M = 3.0  # the detour that a clear view is worth
AT_A_WALL_M, NEAR_A_WALL_M = 0.09, 0.18
# Past the outer beam, before braking. Any deeper, and the tips would catch what lies behind too.
GRIP_DEPTH_M = 0.01
RUN_IN_M_S, CONTACT_M_S = 0.45, 0.12
UNCONFIRMED_M = 0.2  # from the tips: no nearer, until fresh frames show that it is the right thing
CLOSING_M = 0.07  # from the tips: the paddles are slow, so they start to close before the beam breaks
CLOSING_S = 0.7  # they have left room for a can lying crosswise until then
FEELING_FROM_M, STRAIGHT_FROM_M = 0.2, 0.09  # from the tips, by a wall
WALL_CRAWL_M_S, TIPS_APART_M, OFF_CENTRE_M = 0.05, 0.25, 0.04
PADDLES_S = 10.0  # longer than any move of the paddles or the lift takes
LOST, MOVED = "lost-target", "moved"


def _target(robot: Robot, litter_type: str, item_id: str | None) -> Item | None:
    """The named item, or else the nearest of its type that is not in its zone."""
    if item_id is not None:
        return robot.world.litter.items.get(item_id)
    loose = filter(robot.world.zones.is_loose, robot.world.litter.items.values())
    wanted = [item for item in loose if litter_type in (item.type, "any")]
    return min(wanted, key=lambda item: math.dist(item.position, robot.pose[:2]), default=None)


def _unconfirmed_m(robot: Robot) -> float:
    """A fixed camera that is nearly level loses sight of an item sooner."""
    return max(UNCONFIRMED_M, robot.world.body.blind_m + 0.02)


def _stand_off_m(robot: Robot) -> float:
    return min(robot.world.body.tip_m + CONFIRM_M + _unconfirmed_m(robot) - UNCONFIRMED_M, NEAR_M - 0.1)


def _touchable(robot: Robot, item: Item, through_litter: bool) -> list[Item]:
    return robot.world.litter.near(item.position, HEAP_M) if through_litter else [item]


def _shun_this_side(skill: Routine, item: Item) -> None:
    (x, y), pose = item.position, skill.robot.pose
    skill.remember("blocked-from", item.id, round(math.degrees(math.atan2(y - pose.y, x - pose.x)), 1))


class Approach(Routine):
    """Line up on litter, within half a metre, from a side that leaves room to grasp it.

    With `through-litter`, other litter beside it may be pushed.
    Fails: lost-target, out-of-reach, no-path, blocked, stalled.
    """

    fails_with = (LOST, "out-of-reach", "no-path", "blocked", "stalled")
    resources = ("base", "head")
    rolling_start = True
    signals = ("(lost-target)", "(walled-in ?id)")
    type: str
    id: str | None = None
    through_litter: bool = False

    def run(self) -> Steps:
        robot, self._doubts_furniture = self.robot, False
        yield from self.wait_until(lambda: self.id or _target(robot, self.type, None), 1.5)
        item = _target(robot, self.type, self.id)
        trouble = (yield from self._line_up(item)) if item else LOST
        if trouble == LOST:
            self.signal(LOST)
        return trouble

    def _line_up(self, item: Item) -> Steps:
        """Follow the item, and what is seen round it, until the robot stands where a run-in can start."""
        driver, wants_new_view = self.robot.driver, bool(self._tried_rad(item))
        if wants_new_view:
            self._doubt_furniture(item)
        goal = self._goal(item)
        while True:
            if goal is None:
                self._doubt_furniture(item)
            if goal is None and self._is_near(item) and not wants_new_view:
                hits = item.hits  # it may have been pushed since it was last seen
                if (yield from self._watching(item, self._await_sightings(item))) == LOST:
                    return LOST
                if (goal := self._goal(item)) is None:
                    if item.hits > hits and self._tried_rad(item) and self._is_walled_in(item):
                        self.signal("walled-in", item.id)
                    _shun_this_side(self, item)
                    return "out-of-reach"
            trip = driver.travel(goal, RUN_IN_M_S) if goal else driver.travel(self._viewpoint(item))
            trouble, wants_new_view = (yield from self._watching(item, trip)), False
            if trouble == "no-path":
                if blocker := (yield from driver.find_impasse(item.position, item)).blocker:
                    self.remember("in-the-way", blocker.id)
                elif goal and not self._is_near(item):
                    goal = None  # see it from near
                    continue
                elif not goal and self._is_near(item):
                    continue
            if trouble not in (None, MOVED):
                return trouble
            reached, goal = None if trouble else goal, self._goal(item)
            if reached and goal and (self._is_lined_up(goal) or not self._is_lined_up(reached)):
                return None

    def _doubt_furniture(self, item: Item) -> None:
        """The map leaves no good way to the item, and furniture is not always where a map has it."""
        self._doubts_furniture = True
        self.robot.estimation.opening.hold(item.position, self.now_s)

    def _is_walled_in(self, item: Item) -> bool:
        """Whether the map alone leaves no room for even the shallowest grip, with nothing to spare."""
        world, body = self.robot.world, self.robot.world.body
        span_m = body.load_m + GRIPS_M[-1][1], _stand_off_m(self.robot)
        return not self.robot.driver.run_in(
            world.plan.off_limits, body.grasping_outline, item.position, span_m, BAREST_MARGIN_M
        )

    def _is_near(self, item: Item) -> bool:
        return math.dist(item.position, self.robot.pose[:2]) <= NEAR_M

    def _await_sightings(self, item: Item) -> Steps:
        hits = item.hits
        yield from self.wait_until(lambda: item.hits >= hits + 3, 2.5)
        return None

    def _is_lined_up(self, goal: Goal) -> bool:
        """Allows for having stopped a little short of the stand-off, or beyond it."""
        pose = self.robot.world.pose_soon
        return any(goal.allows(*pose.to_world(ahead_m, 0)) for ahead_m in (0, 0.1, -0.1))

    def _tried_rad(self, item: Item) -> list[float]:
        return [math.radians(fact[2]) for fact in self.memory.match(("blocked-from", item.id, ANY))]

    def _viewpoint(self, item: Item) -> Goal:
        """What seems to bar the way from one side may prove to be a mark, or further off, from another."""
        from skills.navigation.goals import within

        world, radius_m = self.robot.world, NEAR_M - 0.1
        fields = world.obstacles.round_about(item.position, NEAR_M, without=[item]), world.plan.solid
        unhidden, on_map = (within(field, *item.position, radius_m, facing=True) for field in fields)
        return unhidden.or_else(on_map, HIDDEN_VIEW_M).shunning(self._tried_rad(item))

    def _goal(self, item: Item) -> Goal | None:
        world, body, blocked_rad = self.robot.world, self.robot.world.body, self._tried_rad(item)
        stand_off_m = _stand_off_m(self.robot)
        touchable = _touchable(self.robot, item, self.through_litter)
        field = world.obstacles.round_about(
            item.position, stand_off_m + body.swing_m + 0.25, without=touchable
        )
        # Nothing else may come between the paddles before the item does.
        open_way = self.robot.driver.run_in(
            field, body.outline, item.position, (body.tip_m + 0.08, stand_off_m), 0.015
        )
        if open_way is None:
            return None
        goal = None
        for margin_m, shallower_m in GRIPS_M:
            span_m = body.load_m + shallower_m, stand_off_m
            other = self.robot.driver.run_in(field, body.grasping_outline, item.position, span_m, margin_m)
            other = other and other.within(open_way)
            other = other if other and other.breadth_rad else None
            goal = goal.or_else(other, 40 * shallower_m) if goal and other else goal or other
            if goal and goal.breadth_rad > 0.6 * (1 + len(blocked_rad)):
                break
        # Askew to a wall, one tip would meet it before the other is round the item.
        if world.plan.room_m(*item.position) < AT_A_WALL_M and len(blocked_rad) % 3 < 2:
            return goal and goal.squarest()
        return goal and goal.shunning(blocked_rad)

    def _watching(self, item: Item, trip: Steps) -> Steps:
        robot, aimed_at = self.robot, item.position
        try:
            while item.id in robot.world.litter.items:
                range_m = math.dist(item.position, robot.pose[:2])
                if math.dist(item.position, aimed_at) > max(0.1, 0.08 * range_m):
                    return MOVED
                if self._doubts_furniture:
                    self._doubt_furniture(item)
                next(trip)
                if range_m < WATCH_M and robot.head.gaze.can_spare_a_look_at(item.position):
                    robot.head.watch(item.position)
                robot.base.is_steered_by_sight = True
                yield
        except StopIteration as end:
            trouble: str | None = end.value
            return trouble
        finally:
            trip.close()
        return LOST


class Pickup(Routine):
    """Confirm the litter ahead at a tilt of -10 degrees, drive until it breaks the beams, grip and lift it.

    Fails: lost-target, unsure, wrong-type, already-sorted, missed, slipped, blocked, gripper-full,
    gripper-stuck.
    """

    fails_with = (
        LOST,
        "unsure",
        "wrong-type",
        "already-sorted",
        "missed",
        "slipped",
        "blocked",
        "gripper-full",
        "gripper-stuck",
    )
    resources = ("base", "gripper", "head")
    rolling_start = True
    type: str
    id: str | None = None
    through_litter: bool = False

    def run(self) -> Steps:
        robot, gripper = self.robot, self.robot.gripper
        if robot.world.litter.load:
            return "gripper-full"
        item = _target(robot, self.type, self.id)
        if item is None:
            return LOST
        gripper.make_ready()
        if trouble := (yield from self._confirm(item)):
            return trouble
        if not (yield from self.wait_until(lambda: robot.state.switches.is_ready, PADDLES_S)):
            return "gripper-stuck"
        robot.base.touchable = _touchable(robot, item, self.through_litter)
        if self.through_litter:
            for other in robot.base.touchable:
                robot.estimation.tracker.disturbed(other)
        if trouble := (yield from self._run_in(item)):
            _shun_this_side(self, item)
            return trouble
        gripper.close()
        yield from self.wait_until(lambda: robot.state.switches.is_pressed, PADDLES_S)
        yield from self.pause(0.25)
        if not robot.state.switches.grips_something:
            robot.estimation.tracker.disturbed(item, robot.pose.to_world(robot.world.body.tip_m + 0.05, 0))
            self.remember("slipped", item.id)
            return "slipped"
        gripper.lift()
        robot.estimation.took(item)
        self.forget("in-the-way", item.id)
        self.forget("blocked-from", item.id, ANY)
        yield  # for the gripper skill to assert that it is held
        return None

    def step(self) -> Outcome | None:
        self.robot.aim_head(0.0, math.radians(-12))  # unless it watches the item: ready to see what that hid
        return super().step()

    def stop(self) -> None:
        """Cut short with its paddles closing, the robot would drive off with a load unknown to it."""
        super().stop()
        if not self.robot.world.litter.load:
            self.robot.gripper.make_ready()

    def _confirm(self, item: Item) -> Steps:
        robot, hits = self.robot, item.hits
        deadline_s, least = self.now_s + 3, 0.0 if self.through_litter else robot.recognition.sure_score
        while item.hits < hits + 2 or item.confidence < least:
            if item.id not in robot.world.litter.items:
                return LOST
            if self.now_s > deadline_s:
                _shun_this_side(self, item)
                return LOST if item.hits < hits + 2 else "unsure"
            robot.head.watch(item.position)
            room_m = self._gap_m(item) - _unconfirmed_m(robot)
            if room_m > 0.05 and not robot.state.is_still:
                self._steer_at(item, min(robot.driver.speed_to_stop_in(room_m), RUN_IN_M_S))
            yield
        if self.type not in (item.type, "any"):
            return "wrong-type"
        return "already-sorted" if robot.world.zones.sorted_into(item) and not self.through_litter else None

    def _gap_m(self, item: Item) -> float:
        return self.robot.world.pose_soon.to_local(*item.position)[0] - self.robot.world.body.tip_m

    def _steer_at(self, item: Item, speed_m_s: float) -> float:
        """It goes straight on once the item is at the tips. Returns the bearing that is left."""
        robot = self.robot
        robot.base.is_steered_by_sight = True
        spot = item.position if self._gap_m(item) > 0.04 else robot.world.pose_soon.to_world(1.0, 0.0)
        return robot.driver.steer_at(spot, speed_m_s)

    def _feel_for(self, item: Item) -> float:
        """Crawl up to it, as square to the wall as leaves it well between the paddles."""
        robot, pose = self.robot, self.robot.world.pose_soon
        (forward_m, left_m), gap_m = pose.to_local(*item.position), self._gap_m(item)
        at_left_m, at_right_m = (
            robot.world.obstacles.room_m(*pose.to_world(forward_m - 0.08, side * TIPS_APART_M / 2))
            for side in (1, -1)
        )
        bearing_rad, slack_rad = math.atan2(left_m, forward_m), OFF_CENTRE_M / forward_m
        turn_rad = min(
            max((at_right_m - at_left_m) / TIPS_APART_M, bearing_rad - slack_rad), bearing_rad + slack_rad
        )
        robot.base.is_steered_by_sight = True
        if gap_m > STRAIGHT_FROM_M:
            robot.drive(2 * WALL_CRAWL_M_S if abs(turn_rad) < 0.05 else WALL_CRAWL_M_S / 2, 2.5 * turn_rad)
        else:
            robot.drive(WALL_CRAWL_M_S, 0.0)
        return bearing_rad

    def _run_in(self, item: Item) -> Steps:
        robot, gripper = self.robot, self.robot.gripper
        deadline_s, moving_s = self.now_s + 25, self.now_s
        entered_at = None
        has_slipped = ("slipped", item.id) in self.memory  # from a shallow grip, so this one is deep
        may_close, reopen_s = not has_slipped, math.inf  # a deep grip takes too long to close early for
        while not robot.state.switches.inner_beam_blocked:
            gap_m = self._gap_m(item)
            # By a wall the tips stay as far back as they can, which the beam tells better than the camera.
            room_m = robot.world.obstacles.room_m(*item.position)
            is_by_a_wall = room_m < NEAR_A_WALL_M and gap_m < FEELING_FROM_M
            if robot.state.switches.outer_beam_blocked:
                entered_at = entered_at or robot.state.odometry
                deeper_m = min(max(room_m - 0.04, 0.0), 0.03) * is_by_a_wall  # a crawl has no overshoot
                is_in = entered_at.to_local(*robot.state.odometry[:2])[0] > GRIP_DEPTH_M + deeper_m
                depth_m = robot.world.body.load_m - robot.world.body.tip_m - gap_m
                if is_in and (is_by_a_wall or (depth_m > -GRIP_DEPTH_M and not has_slipped)):
                    break
            elif self.now_s > reopen_s:
                reopen_s = math.inf
                gripper.make_ready()
            if gap_m < (-0.05 if is_by_a_wall else -0.17) or self.now_s > deadline_s:
                return None if entered_at else "missed"
            if (
                robot.base.allowed.speed_m_s
                or robot.base.allowed.turn_rad_s
                or robot.base.allowed.held_by != "obstacle"
            ):
                moving_s = self.now_s
            # To try again and again by a wall would use each lucky error of the pose to get nearer to it.
            patience_s = 0.0 if is_by_a_wall and gap_m < STRAIGHT_FROM_M else 0.8
            if self.now_s - moving_s > patience_s or robot.state.stalled:
                return None if entered_at else "blocked"
            speed_m_s = min(robot.driver.speed_to_stop_in(gap_m - CLOSING_M, CONTACT_M_S), RUN_IN_M_S)
            bearing_rad = self._feel_for(item) if is_by_a_wall else self._steer_at(item, speed_m_s)
            if may_close and not is_by_a_wall and gap_m < CLOSING_M and abs(bearing_rad) < 0.05:
                may_close, reopen_s = False, self.now_s + CLOSING_S
                gripper.close()
            if gap_m > 0.1:
                robot.head.watch(item.position)
            yield
        return None
