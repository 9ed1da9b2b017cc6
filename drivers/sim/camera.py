"""The simulated robot's camera. It keeps a scene in step with the world, or as late as its frames are."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.geometry import CameraView, Pose, Vector
from config.robot import RobotSettings
from drivers.sim.body import STEP_S
from drivers.sim.conditions import CameraConditions
from drivers.sim.machine import model as joints
from drivers.sim.machine.physics import Physics
from drivers.sim.office.traffic import Traffic
from drivers.sim.optics.exposure import AutoExposure
from drivers.sim.optics.scene import Scene, yaw
from drivers.sim.things import open_paddles

CameraState = tuple[Vector, str]  # what one photograph leaves for the next: the gains and the noise's state


class _Moment(NamedTuple):
    viewpoint: tuple[float, ...]  # the robot's x, y and heading, then the head's pan and tilt
    positions: NDArray[np.float64]  # of every joint
    movers: NDArray[np.float64]
    people: list[Pose]


class Camera:
    """`robot` is the true one, and `scene` comes from `build_scene`."""

    def __init__(
        self,
        scene: Scene,
        robot: RobotSettings,
        conditions: CameraConditions,
        physics: Physics,
        traffic: Traffic,
        rng: np.random.Generator,
    ) -> None:
        # Its pan and tilt.
        self.head = (0.0, math.radians(robot.camera.fixed_tilt_deg) if robot.camera.is_fixed else 0.0)
        self._has_gripper = robot.gripper.fitted
        self._scene, self._settings, self._conditions = scene, robot.camera, conditions
        self._physics, self._traffic, self._rng = physics, traffic, rng
        self._paddles = open_paddles(robot.gripper)
        self._exposure = AutoExposure(conditions.automatic)
        self._last_frame_s, self.state = -math.inf, self._state()
        self._needs_past = bool(conditions.latency_s or conditions.shutter_s)
        steps = int(conditions.latency_s / STEP_S) + 2
        self._past = deque([self._now()] * steps, steps)  # the newest is last

    def set_lighting(self, lighting: float) -> None:
        self._scene.brightness = lighting

    def after_step(self) -> None:
        if self._needs_past:
            self._past.append(self._now())

    def photograph(self, now_s: float) -> NDArray[np.uint8]:
        conditions = self._conditions
        self._past[-1] = self._now()
        before, after, share = self._past[0], self._past[1], conditions.latency_s / STEP_S % 1
        step = [new - old for old, new in zip(before.viewpoint, after.viewpoint, strict=True)]
        x, y, heading_rad, pan_rad, tilt_rad = (
            value - share * change for value, change in zip(after.viewpoint, step, strict=True)
        )
        robot = Pose(x, y, heading_rad)
        self._pose_parts(after, robot)
        view = CameraView(self._settings, pan_rad + math.radians(conditions.pan_deg), tilt_rad)
        open_steps = conditions.shutter_s / STEP_S
        swept_rad = abs(step[2] + step[3]) * open_steps, abs(step[4]) * open_steps
        image = self._scene.photograph(robot, view, self._rng, self._exposure.gains, swept_rad)
        self._exposure.meter(image, now_s - self._last_frame_s)
        self._last_frame_s, self.state = now_s, self._state()
        return image

    def skip_photograph(self, now_s: float, state: CameraState) -> None:
        """Go on as if it had taken the photograph that once left it in `state`."""
        generator = dict(self._rng.bit_generator.state)
        self._exposure.gains, generator["state"]["state"] = state[0], int(state[1], 16)
        self._rng.bit_generator.state = generator
        self._past[-1], self._last_frame_s, self.state = self._now(), now_s, self._state()

    def showed(self, thing: int) -> bool:
        """Whether the last photograph had this thing in it."""
        return bool((self._scene.parts_seen() == 1 + thing).any())

    def _state(self) -> CameraState:
        return self._exposure.gains, f"{self._rng.bit_generator.state['state']['state']:x}"

    def _now(self) -> _Moment:
        physics, people = self._physics, [person.pose for person in self._traffic.people]
        return _Moment(physics.pose + self.head, physics.positions.copy(), physics.movers.copy(), people)

    def _pose_parts(self, moment: _Moment, robot: Pose) -> None:
        poses, things = self._scene.poses, moment.positions[joints.ROBOT_JOINTS :].reshape(-1, 7)
        row = 1 + len(things)
        poses[1:row] = things
        lift_m, left_m, right_m = moment.positions[joints.LIFT : joints.ROBOT_JOINTS].tolist()
        for paddle, shift_m in zip(self._paddles, (-left_m, right_m), strict=True):
            forward_m, aside_m, up_m = paddle.position
            poses[row] = (
                *robot.to_world(forward_m, aside_m + shift_m),
                up_m + lift_m if self._has_gripper else joints.AWAY[2],
                *yaw(robot.heading_rad),
            )
            row += 1
        poses[row : row + len(moment.movers), :3] = moment.movers
        for offset, person in enumerate(moment.people):
            poses[row + offset, 3:] = yaw(person.heading_rad)
