"""The simulated office and the robot in it: the `Body` that the firmware drives, and the truth."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from config.footprint import Footprint
from config.geometry import Pose, wrap_angle
from config.mission import Mission, Rectangle
from config.simulation import Simulation
from drivers.sim.body import STEP_S
from drivers.sim.camera import Camera, CameraState
from drivers.sim.conditions import draw_conditions
from drivers.sim.forbidden import ForbiddenWatch
from drivers.sim.machine import model as parts
from drivers.sim.machine.battery import Battery
from drivers.sim.machine.encoders import Encoders
from drivers.sim.machine.gripper import Gripper
from drivers.sim.machine.laser import Laser
from drivers.sim.machine.physics import Physics, Touch
from drivers.sim.machine.sonar import Sonar
from drivers.sim.machine.wheels import Wheels
from drivers.sim.office.scale import MapScale
from drivers.sim.office.staging import Stage
from drivers.sim.office.traffic import Traffic
from drivers.sim.scenery import build_scene
from drivers.sim.scoring import Scorer
from drivers.state import GripperState

_TRAFFIC_STEPS = 5
_STALL_STEPS = 10
_STALLED_SPEED_SHARE = 0.5
_MOVING_M_S = 0.02
_LET_GO_M = 0.05  # a thing this far clear of the gripper is no longer the one that it has just released
_FLAT_BATTERY_V = 10.0  # the motors no longer turn
_SEEN_WITHIN_M, _KICKED_AFTER_S, _KICKED_BEYOND_M = 2.5, 3.0, 1.0


class World:
    """What it is given and what it tells are in the map's coordinates. Its parts use the building's."""

    def __init__(self, mission: Mission, simulation: Simulation, seed: int) -> None:
        # Separate streams, so that changing one setting leaves the others' draws alone.
        streams = np.random.default_rng(abs(seed)).spawn(9)
        staging, looks, counts, echoes, grasps, strolls, reality, slips, beams = streams
        self.conditions = conditions = draw_conditions(simulation, mission.robot, reality)
        self._scale = scale = MapScale(mission.home[:2], conditions.map_scale_error)
        robot = conditions.true_robot(mission.robot)
        mission = scale.true_mission(mission).model_copy(update={"robot": robot})
        self._simulation = simulation = scale.true_simulation(simulation)
        self.stage = stage = Stage(mission, simulation, staging, conditions)
        self._scorer = Scorer(mission, stage.props, scale)
        self._traffic = Traffic(
            stage, Footprint(robot), simulation.people, conditions.heedless_share, strolls
        )
        people = len(self._traffic.people)
        self._physics = Physics(stage, robot, people)
        self._gripper = Gripper(self._physics, robot, simulation, grasps, self._scorer.note_event)
        self._wheels = Wheels(conditions.wheel_slip, conditions.wheel_lag_s, slips)
        self._encoders = Encoders(stage.start, simulation.odometry_drift, counts)
        self._sonar = Sonar(conditions.sonar, stage.is_furniture, echoes)
        self.laser = Laser(robot.laser.at, conditions.laser, stage, beams) if robot.laser else None
        self._battery = Battery(simulation, mission.dock)
        self._forbidden = ForbiddenWatch(mission.floor_map, mission.robot)
        self._kidnaps = sorted(simulation.kidnaps, key=lambda kidnap: kidnap.at)
        self._handled: int | None = None  # the litter that it is taking, carrying or has just let go
        self._steps, self.time_s = 0, 0.0
        self._is_driving = False
        self._stalled_steps = [0, 0]
        self._unseen = {thing for thing, prop in enumerate(stage.props) if prop.moves_to}
        self._seen_at_s: dict[int, float] = {}
        self._move_traffic()
        scene = build_scene(mission, simulation, conditions, stage, people, looks)
        self._camera = Camera(scene, robot, conditions.camera, self._physics, self._traffic, looks)
        self.set_lighting(simulation.lighting)

    @property
    def true_pose(self) -> Pose:
        pose = self._physics.pose
        return Pose(*self._scale.to_map(pose[:2]), wrap_angle(pose.heading_rad))

    def advance(self, left_m_s: float, right_m_s: float, paddles: int, lift: int) -> None:
        physics, encoders = self._physics, self._encoders
        self._is_driving = bool(left_m_s or right_m_s)
        has_power = self._battery.volts(is_driving=self._is_driving) > _FLAT_BATTERY_V
        speeds_m_s = self._wheels.roll(left_m_s * has_power, right_m_s * has_power)
        physics.controls[parts.LEFT_WHEEL], physics.controls[parts.RIGHT_WHEEL] = speeds_m_s
        self._gripper.actuate(paddles, lift, self.time_s)
        physics.step()
        self._steps += 1
        self.time_s, pose = self._steps * STEP_S, physics.pose
        self._battery.step(pose, left_m_s, right_m_s)
        left_m, right_m = encoders.travel_m
        encoders.count(pose, self._wheels.grip)
        if physics.touches:
            self._note_collisions()
        if physics.touches or self._handled is not None or self._gripper.held is not None:
            self._note_touches(is_closing=paddles > 0)
        if kind := self._forbidden.violated(pose, physics.positions[parts.LEFT_PADDLE]):
            self._scorer.note_forbidden(kind, self.time_s, pose)
        if physics.touches or not has_power or self._stalled_steps != [0, 0]:
            self._note_stall(0, speeds_m_s[0] if has_power else left_m_s, encoders.travel_m[0] - left_m)
            self._note_stall(1, speeds_m_s[1] if has_power else right_m_s, encoders.travel_m[1] - right_m)
        if self._steps % _TRAFFIC_STEPS == 0 and not self._traffic.is_over:
            self._move_traffic()
        if self._kidnaps and self.time_s >= self._kidnaps[0].at:
            self._kidnap()
        self._camera.after_step()

    def set_lighting(self, lighting: float) -> None:
        """From now on, as the setting `lighting`: 0 is a blackout."""
        self._camera.set_lighting(lighting)

    def aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        self._camera.head = pan_rad, tilt_rad

    def wheel_travel_m(self) -> tuple[float, float]:
        return self._encoders.travel_m

    def encoder_track_m(self) -> float:
        return parts.TRACK_M

    def wheels_stalled(self) -> tuple[bool, bool]:
        return self._stalled_steps[0] >= _STALL_STEPS, self._stalled_steps[1] >= _STALL_STEPS

    def ping(self, forward_m: float, left_m: float, heading_rad: float) -> float | None:
        return self._sonar.ping(self._traffic.faces, self._physics.pose, (forward_m, left_m, heading_rad))

    def scan(self, bearings_rad: NDArray[np.float64]) -> NDArray[np.float64]:
        assert self.laser is not None
        return self.laser.scan(self._physics.pose, self._traffic.faces_at_shin_height(), bearings_rad)

    def gripper_switches(self) -> GripperState:
        return self._gripper.switches()

    def battery_v(self) -> float:
        return self._battery.volts(is_driving=self._is_driving)

    def is_charging(self) -> bool | None:
        return self._battery.is_charging

    def photograph(self) -> NDArray[np.uint8]:
        """The frame that the camera hands over now, in BGR."""
        image = self._camera.photograph(self.time_s)
        if self._unseen or self._seen_at_s:
            self._kick_seen_litter()
        return image

    @property
    def camera_state(self) -> CameraState:
        return self._camera.state

    def skip_photograph(self, state: CameraState) -> None:
        """Go on as after the photograph that once left the camera in this state."""
        if self._unseen or self._seen_at_s:  # litter is kicked once a photograph has shown it
            self.photograph()
        self._camera.skip_photograph(self.time_s, state)

    def note_estimate(self, pose: Pose) -> None:
        """Score where the controller believes that it is. Call it once a cycle."""
        self._scorer.note_error(math.dist(pose[:2], self._scale.to_map(self._physics.pose[:2])))

    def things(self) -> list[tuple[str, float, float]]:
        """The type and position of each piece of litter, distractor and person."""
        names = [prop.thing.type for prop in self.stage.props] + ["person"] * len(self._traffic.people)
        spots = self._physics.thing_poses[:, :2].tolist() + [
            person.pose[:2] for person in self._traffic.people
        ]
        on_map = zip(names, map(self._scale.to_map, spots), strict=True)
        return [(name, round(x, 3), round(y, 3)) for name, (x, y) in on_map]

    def obstacles(self) -> list[Rectangle]:
        """The boxes that are not on the map, present blockages and chairs' legs included."""
        boxes, to_map = [*self._simulation.obstacles, *self._traffic.blocking.values()], self._scale.to_map
        boxes += [box for solid in self.stage.solids if solid.kind == "chair" for box in solid.leg_boxes()]
        return [(*to_map(box[:2]), *to_map(box[2:])) for box in boxes]

    def score(self) -> dict[str, Any]:
        """The report's keys that come from the truth."""
        ends = [self._physics.thing_at(thing) for thing in range(len(self.stage.props))]
        score = self._scorer.report(ends, self._gripper.held, self._physics.pose)
        conditions = self.conditions.report()
        if not self.laser:
            del conditions["laser"]
        return score | {"conditions": conditions}

    def _note_stall(self, wheel: int, wanted_m_s: float, rolled_m: float) -> None:
        is_held_back = rolled_m / STEP_S * wanted_m_s < _STALLED_SPEED_SHARE * wanted_m_s**2
        self._stalled_steps[wheel] = self._stalled_steps[wheel] + 1 if is_held_back else 0

    def _note_collisions(self) -> None:
        physics = self._physics
        for touch in physics.touches:
            if touch.other not in physics.thing_of_geom:
                what = physics.kind(touch.other)
                if self._scorer.begins_episode(what, self.time_s):
                    caused = what != "person" or self._closing_speed_m_s(touch) > _MOVING_M_S
                    self._scorer.note_collision(what, self.time_s, touch.at, physics.pose, caused)

    def _note_touches(self, is_closing: bool) -> None:
        physics, gripper = self._physics, self._gripper
        if gripper.held is not None:
            self._handled = gripper.held if self.stage.props[gripper.held].thing.is_litter else None
        elif self._handled is not None and not gripper.surrounds(self._handled, _LET_GO_M):
            self._handled = None
        if not (physics.touches or physics.load_touches):
            return
        touched = [
            (physics.thing_of_geom[touch.other], touch.at, "robot")
            for touch in physics.touches
            if touch.other in physics.thing_of_geom
        ]
        for thing, at, by in touched + [(thing, at, "load") for thing, at in physics.load_touches]:
            if thing == self._handled:
                continue
            may_be_taken = gripper.held is None and self.stage.props[thing].thing.is_litter
            in_gripper = may_be_taken and gripper.surrounds(thing)
            if in_gripper and is_closing:
                self._handled = thing
                self._scorer.note_taking(thing, self.time_s)
            else:
                self._scorer.note_touch(thing, self.time_s, at, physics.pose, by, in_gripper)

    def _kidnap(self) -> None:
        pose = self._kidnaps[0].pose
        if not self._traffic.is_in_the_way(pose):
            self._physics.carry_to(pose)
            self._encoders.skip_to(pose)
            del self._kidnaps[0]

    def _closing_speed_m_s(self, touch: Touch) -> float:
        """How fast the wheels were told to carry that spot of the robot into what it touches."""
        robot = self._physics.pose
        left_m_s, right_m_s = map(float, self._physics.controls[: parts.LIFT_SERVO])
        speed_m_s, turn_rad_s = (left_m_s + right_m_s) / 2, (right_m_s - left_m_s) / parts.TRACK_M
        forward_m, left_m = robot.to_local(*touch.at)
        ahead, aside = Pose(0.0, 0.0, robot.heading_rad).to_local(*touch.outward)
        return (speed_m_s - turn_rad_s * left_m) * ahead + turn_rad_s * forward_m * aside

    def _move_traffic(self) -> None:
        traffic, movers = self._traffic, self._physics.movers
        if not traffic.advance(self.time_s, _TRAFFIC_STEPS * STEP_S, self._physics.pose):
            return
        movers[:] = parts.AWAY
        for row, person in enumerate(traffic.people):
            movers[row] = (*person.pose[:2], 0.0)
        for number, (west, south, east, north) in traffic.blocking.items():
            movers[len(traffic.people) + number] = ((west + east) / 2, (south + north) / 2, 0.0)

    def _kick_seen_litter(self) -> None:
        physics, robot = self._physics, self._physics.pose[:2]
        for thing in sorted(self._unseen.intersection(physics.things_near(robot, _SEEN_WITHIN_M))):
            if self._camera.showed(thing):
                self._unseen.remove(thing)
                self._seen_at_s[thing] = self.time_s
        for thing, seen_at_s in list(self._seen_at_s.items()):
            prop, at = self.stage.props[thing], physics.thing_at(thing)
            if prop.moves_to is None or math.dist(at, prop.at) > 0.1:
                del self._seen_at_s[thing]  # the robot got there first
            elif self.time_s > seen_at_s + _KICKED_AFTER_S and all(
                math.dist(robot, spot) > _KICKED_BEYOND_M for spot in (at, prop.moves_to)
            ):
                physics.thing_poses[thing, :2] = prop.moves_to
                self._scorer.note_event("kicked", thing)
                del self._seen_at_s[thing]
