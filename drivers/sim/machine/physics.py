"""The running MuJoCo simulation, behind the few questions that the rest of the simulator asks of it."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from config.geometry import Point, Pose
from config.robot import RobotSettings
from drivers.sim.machine import model as parts
from drivers.sim.office.staging import Stage
from drivers.sim.optics.scene import yaw

Floats = NDArray[np.float64]
_GRASP = 0  # the first equality


class Touch(NamedTuple):
    geom: int  # of the robot
    other: int
    at: Point
    outward: Point  # the level part of the normal, away from the robot


def turn_about_vertical(quaternion: Floats, angle_rad: float) -> Floats:
    turned = np.empty(4)
    mujoco.mju_mulQuat(turned, np.array(yaw(angle_rad)), quaternion)
    return turned


class Physics:
    def __init__(self, stage: Stage, robot: RobotSettings, people: int) -> None:
        self._model = model = parts.build_model(stage, robot, people)
        self._data = data = mujoco.MjData(model)
        # Views, because each look-up through the bindings costs a microsecond.
        self.positions: Floats = data.qpos
        self._pose_view = self.positions[: parts.LIFT]
        self.velocities: Floats = data.qvel
        self.controls: Floats = data.ctrl
        self.movers: Floats = data.mocap_pos  # people, then blockages
        self.thing_poses = self.positions[parts.ROBOT_JOINTS :].reshape(-1, 7)  # position, quaternion
        self._thing_velocities = self.velocities[parts.ROBOT_JOINTS :].reshape(-1, 6)
        self._thing_spots = self.thing_poses[:, :2].view(complex)[:, 0]
        self._thing_geoms: list[int] = [
            model.geom(f"thing {number}").id for number in range(len(stage.props))
        ]
        self._thing_shapes = [
            (data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom], int(model.geom_type[geom]))
            for geom in self._thing_geoms
        ]
        self.thing_of_geom = {geom: thing for thing, geom in enumerate(self._thing_geoms)}
        self.thing_reach_m = [prop.thing.reach_m(prop.lying) for prop in stage.props]
        self._robot_geoms: list[int] = [model.geom(name).id for name in parts.ROBOT_GEOMS]
        self.paddle_geoms = self._robot_geoms[1:]
        self.positions[parts.HEADING] = stage.start.heading_rad
        self.pose = stage.start  # its heading is not wrapped
        self.touches: list[Touch] = []
        self.load_touches: list[tuple[int, Point]] = []  # the things that a welded one touches, and where
        self._load_geom: int | None = None
        mujoco.mj_forward(model, data)

    def step(self) -> None:
        data, robot = self._data, self._robot_geoms
        mujoco.mj_step(self._model, data)
        self.pose = Pose._make(self._pose_view.tolist())
        self.touches, self.load_touches = [], []
        if not data.ncon:
            return
        contacts = data.contact
        for index, (first, second) in enumerate(contacts.geom.tolist()):
            if first in robot or second in robot:
                (x, y), (east, north) = contacts.pos[index, :2].tolist(), contacts.frame[index, :2].tolist()
                geom, other, sign = (first, second, 1) if first in robot else (second, first, -1)
                self.touches.append(Touch(geom, other, (x, y), (sign * east, sign * north)))
            elif self._load_geom in (first, second):
                other = second if first == self._load_geom else first
                if other in self.thing_of_geom:
                    self.load_touches.append((self.thing_of_geom[other], contacts.pos[index, :2].tolist()))

    def carry_to(self, pose: Pose) -> None:
        """Set the robot down there, at rest, with whatever is welded to it."""
        if self._load_geom is not None:
            load = self.thing_of_geom[self._load_geom]
            turned = turn_about_vertical(self.thing_poses[load, 3:], pose.heading_rad - self.pose.heading_rad)
            self.thing_poses[load, :2] = pose.to_world(*self.pose.to_local(*self.thing_at(load)))
            self.thing_poses[load, 3:], self._thing_velocities[load] = turned, 0
        self.positions[: parts.LIFT], self.velocities[: parts.LIFT] = pose, 0
        self.pose = pose

    def kind(self, geom: int) -> str:
        """Wall, furniture, chair, obstacle, person or thing."""
        return str(self._model.geom(geom).name).partition(" ")[0]

    def thing_at(self, thing: int) -> Point:
        spot = complex(self._thing_spots[thing])
        return spot.real, spot.imag

    def things_near(self, at: Point, radius_m: float) -> list[int]:
        near: list[int] = (np.abs(self._thing_spots - complex(*at)) < radius_m).nonzero()[0].tolist()
        return near

    def ray(self, thing: int, start: Floats, direction: Floats) -> float:
        """How far along the ray the thing is; negative if it is missed."""
        position, orientation, size, shape = self._thing_shapes[thing]
        return float(mujoco.mju_rayGeom(position, orientation, size, start, direction, shape))

    def push(self, thing: int, east_m_s: float, north_m_s: float) -> None:
        velocity = self._thing_velocities[thing]
        velocity[:2], velocity[3:] = (east_m_s, north_m_s), 0

    def weld(self, thing: int, relative_pose: Sequence[float]) -> None:
        """Fix a thing to the lift, at this position and quaternion in the lift's frame."""
        self._load_geom = self._thing_geoms[thing]
        self._model.eq_obj2id[_GRASP] = self._model.geom_bodyid[self._load_geom]
        self._model.eq_data[_GRASP, 3:10] = relative_pose
        self._data.eq_active[_GRASP] = True

    def unweld(self) -> None:
        self._load_geom = None
        self._data.eq_active[_GRASP] = False
