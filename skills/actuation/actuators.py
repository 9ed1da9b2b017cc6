"""Gathers one cycle's wishes, puts them to the governor, and makes commands of them."""

import math
from collections.abc import Collection

from drivers.base import Commands
from memory import Memory
from skills.actuation.base import BaseHandle
from skills.actuation.gaze import Gaze, Glance
from skills.actuation.governor import Governor, Wish
from skills.actuation.gripper import GripperHandle
from skills.actuation.head import HeadHandle
from skills.estimation.estimation import Activity
from skills.world.world import World

AT_THE_TIPS_M = 0.12
HEAD_STEP_RAD = math.radians(3)  # smaller corrections are not worth a packet


class Actuators:
    def __init__(self, world: World, memory: Memory) -> None:
        self._world = world
        self.base, self.gripper = BaseHandle(), GripperHandle(world)
        self.gaze = Gaze(world, self.base, memory)
        self.head = HeadHandle(world, self.gaze)
        self._governor = Governor(world)
        self._glance = Glance(world, self.base, self.gaze) if world.settings.camera.is_fixed else None
        self._head_aim: tuple[float, float] | None = None
        self._is_emergency = self._was_loaded = False

    @property
    def activity(self) -> Activity:
        # On a route over searched, clear floor, every other frame will do.
        can_spare_frame = bool(self.base.route) and not self.head.wish and self.gaze.is_idle
        return Activity(self.base.allowed.speed_m_s, self.base.touchable, can_spare_frame)

    def begin_cycle(self) -> None:
        """Call it once the world is up to date, and before any skill steps."""
        world, camera = self._world, self._world.camera
        self.base.wish, self.base.is_steered_by_sight, self.head.wish = (0.0, 0.0), False, None
        self._governor.listen()
        if self._was_loaded and not world.litter.load:
            self.gripper.make_ready()  # a dropped load may only hang by its edge, out of the beams
        if camera.is_new or (camera.picture and not camera.can_see):
            self.gaze.check_route(world.observation.time_s)

    def release(self, resources: Collection[str]) -> bool:
        """Stop what a skill was driving, and say whether it is at rest."""
        if "head" in resources:
            self.head.wish = None
        if "base" not in resources:
            return True
        self.base.wish, self.base.touchable = (0.0, 0.0), []
        return self._world.state.is_still or not self._world.state.connected

    def stop_at_once(self) -> None:
        self._is_emergency = True
        self.gripper.halt()

    def commands(self, *, held: bool) -> Commands:
        """While the robot is held, nothing may move."""
        world, base = self._world, self.base
        tips = world.pose.to_world(world.body.tip_m, 0)
        is_at_tips = any(math.dist(item.position, tips) < AT_THE_TIPS_M for item in base.touchable)
        wish = Wish(
            *base.wish,
            bool(base.touchable),
            base.is_steered_by_sight,
            not self.head.wish,
            is_at_tips,
            follows_route=bool(base.route),
        )
        if self._glance and (turn_rad_s := self._glance.turn_rad_s()) is not None:
            wish = wish._replace(speed_m_s=0.0, turn_rad_s=turn_rad_s)
        base.allowed = allowed = self._governor.govern(Wish() if held else wish)
        self._was_loaded = world.litter.load is not None
        is_emergency, self._is_emergency = self._is_emergency, False
        return Commands(
            *allowed[:2], self._new_aim(held), *self.gripper.drain_orders(), is_emergency, allowed.bound_s
        )

    def _new_aim(self, held: bool) -> tuple[float, float] | None:
        aim = self.head.wish or (
            self.gaze.choose() if self._world.camera.is_new or self.base.allowed.look_at else None
        )
        if not self._world.state.connected:
            self._head_aim = None
        elif aim and not held and (self._head_aim is None or math.dist(aim, self._head_aim) > HEAD_STEP_RAD):
            self._head_aim = aim
            return aim
        return None
