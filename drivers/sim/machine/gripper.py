"""The paddles and the lift. Friction alone lets a can creep out, so what both paddles touch is welded."""

import math
from collections.abc import Callable

import numpy as np

from config.geometry import Pose
from config.robot import RobotSettings
from config.simulation import Simulation
from drivers.sim.body import STEP_S
from drivers.sim.machine import model as parts
from drivers.sim.machine.physics import Physics, turn_about_vertical
from drivers.sim.things import PADDLE_CENTRE_M
from drivers.state import GripperState

_SWITCH_TRAVEL_M = 0.002
_SQUARELY = 0.7  # cosine between a contact's normal and the paddle's
_SLIP_SPEED_M_S = 0.25
_LONGEST_SLIP_S = 1.0
_DROP_AFTER_S = (3.0, 20.0)


class Gripper:
    """A failed grasp or a drop squeezes the thing out past the tips. `on_event` hears each thing's fate."""

    def __init__(
        self,
        physics: Physics,
        robot: RobotSettings,
        simulation: Simulation,
        rng: np.random.Generator,
        on_event: Callable[[str, int], None],
    ) -> None:
        self.held: int | None = None
        self._physics, self._settings, self._simulation = physics, robot.gripper, simulation
        self._rng, self._on_event = rng, on_event
        self._travel_m = parts.paddle_travel_m(robot)
        self._lift_target_m = 0.0
        self._ray = np.zeros(3), np.zeros(3)  # room for its start and direction
        self._slipping: int | None = None
        self._fumbled: int | None = None  # it gets no second chance until the paddles open
        self._slip_ends_s = self._drop_at_s = math.inf

    def actuate(self, paddles: int, lift: int, now_s: float) -> None:
        physics, settings = self._physics, self._settings
        if lift:
            target_m = self._lift_target_m + lift * settings.lift_speed_m_s * STEP_S
            physics.controls[parts.LIFT_SERVO] = self._lift_target_m = min(
                max(target_m, 0), settings.lift_travel_m
            )
        if self.held is not None:
            if paddles < 0:
                self._let_go("released")
            elif now_s >= self._drop_at_s:
                self._start_slip(self.held, now_s)
                self._let_go("dropped")
        elif (
            paddles > 0 and self._slipping is None and (pinched := set.intersection(*self._pressed_things()))
        ):
            self._grasp(min(pinched), now_s)
        if paddles < 0:
            self._fumbled = None
        effort = paddles if self.held is None else 0
        if self._slipping is not None:
            self._slip(self._slipping, now_s)
            effort = -1 if any(self._pressed_things()) else min(paddles, 0)  # or friction would wedge it
        physics.controls[parts.PADDLE_MOTOR] = parts.PADDLE_FORCE_N * effort

    def surrounds(self, thing: int, margin_m: float = 0.0) -> bool:
        """Whether it is in the space between the open paddles."""
        physics, settings = self._physics, self._settings
        forward_m, left_m = physics.pose.to_local(*physics.thing_at(thing))
        return 0 < forward_m < settings.tip_m + physics.thing_reach_m[thing] + margin_m and (
            abs(left_m) < settings.opening_m / 2 + margin_m
        )

    def switches(self) -> GripperState:
        physics, settings = self._physics, self._settings
        lift_m, closing_m = physics.positions[parts.LIFT : parts.RIGHT_PADDLE].tolist()
        is_shut = self.held is not None or closing_m > self._travel_m - _SWITCH_TRAVEL_M
        left, right = self._pressed_things()
        outer_beam_blocked = inner_beam_blocked = False
        for thing in physics.things_near(physics.pose.to_world(settings.outer_beam_m, 0.0), 0.25):
            outer_beam_blocked |= self._breaks_beam(thing, settings.outer_beam_m, lift_m, closing_m)
            inner_beam_blocked |= self._breaks_beam(thing, settings.inner_beam_m, lift_m, closing_m)
        return GripperState(
            fully_open=closing_m < _SWITCH_TRAVEL_M,
            lift_at_end=not _SWITCH_TRAVEL_M / 2 < lift_m < settings.lift_travel_m - _SWITCH_TRAVEL_M / 2,
            outer_beam_blocked=outer_beam_blocked,
            inner_beam_blocked=inner_beam_blocked,
            left_pressed=is_shut or bool(left),
            right_pressed=is_shut or bool(right),
        )

    def _pressed_things(self) -> tuple[set[int], set[int]]:
        """What presses on the left paddle's inner face, and on the right one's."""
        physics = self._physics
        pressed: tuple[set[int], set[int]] = set(), set()
        for touch in physics.touches:
            if touch.geom in physics.paddle_geoms and touch.other in physics.thing_of_geom:
                paddle = physics.paddle_geoms.index(touch.geom)
                leftward = Pose(0.0, 0.0, physics.pose.heading_rad).to_local(*touch.outward)[1]
                if (leftward if paddle else -leftward) > _SQUARELY:
                    pressed[paddle].add(physics.thing_of_geom[touch.other])
        return pressed

    def _breaks_beam(self, thing: int, forward_m: float, lift_m: float, closing_m: float) -> bool:
        pose, (start, direction) = self._physics.pose, self._ray
        outside_m = 0.1  # a squeezed thing overlaps the paddle's face, where the beam starts
        aside_m = self._settings.opening_m / 2 - closing_m + outside_m
        for side in (1, -1):
            start[0], start[1] = pose.to_world(forward_m, side * aside_m)
            start[2] = PADDLE_CENTRE_M + lift_m
            direction[0], direction[1] = side * math.sin(pose.heading_rad), -side * math.cos(pose.heading_rad)
            if not 0 <= self._physics.ray(thing, start, direction) < 2 * aside_m - outside_m:
                return False
        return True

    def _grasp(self, thing: int, now_s: float) -> None:
        if thing == self._fumbled:
            self._start_slip(thing, now_s)
            return
        if self._rng.random() < self._simulation.grasp_failure:
            self._start_slip(thing, now_s)
            self._on_event("slipped", thing)
            return
        physics = self._physics
        lift_m, robot = physics.positions[parts.LIFT], physics.pose
        x, y, z = physics.thing_poses[thing, :3].tolist()
        turned = turn_about_vertical(physics.thing_poses[thing, 3:], -robot.heading_rad)
        physics.weld(thing, (*robot.to_local(x, y), z - lift_m, *turned))
        self.held = thing
        will_drop = self._rng.random() < self._simulation.drops
        self._drop_at_s = now_s + self._rng.uniform(*_DROP_AFTER_S) if will_drop else math.inf
        self._on_event("grasped", thing)

    def _let_go(self, event: str) -> None:
        assert self.held is not None
        self._physics.unweld()
        self._on_event(event, self.held)
        self.held = None

    def _start_slip(self, thing: int, now_s: float) -> None:
        self._slipping = self._fumbled = thing
        self._slip_ends_s = now_s + _LONGEST_SLIP_S

    def _slip(self, thing: int, now_s: float) -> None:
        physics, pose = self._physics, self._physics.pose
        forward_m = pose.to_local(*physics.thing_at(thing))[0]
        if now_s > self._slip_ends_s or forward_m > self._settings.tip_m + physics.thing_reach_m[thing]:
            self._slipping = None
            return
        east, north, turn = physics.velocities[: parts.LIFT].tolist()
        x, y = Pose(east, north, pose.heading_rad).to_world(_SLIP_SPEED_M_S, turn * forward_m)
        physics.push(thing, x, y)
