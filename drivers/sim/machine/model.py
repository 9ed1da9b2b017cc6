"""The MuJoCo model: a robot that moves in the plane, its gripper, the office and the loose things."""

import math
from collections.abc import Iterable, Sequence

import mujoco

from config.geometry import Pose
from config.robot import RobotSettings
from drivers.sim.body import STEP_S
from drivers.sim.office.people import RADIUS_M
from drivers.sim.office.staging import Prop, Stage
from drivers.sim.things import PADDLE_CENTRE_M, PADDLE_HEIGHT_M

TRACK_M = 0.33
WHEEL_FORCE_N = 73.0  # 6 N m on a wheel of radius 0.0825 m
PADDLE_FORCE_N = 8.0
CLOSED_GAP_M = 0.01
AWAY = (0.0, 0.0, -10.0)  # where what is absent waits
# The robot's joints come first, so these index both positions and velocities.
X, Y, HEADING, LIFT, LEFT_PADDLE, RIGHT_PADDLE, ROBOT_JOINTS = range(7)
# Actuators.
LEFT_WHEEL, RIGHT_WHEEL, LIFT_SERVO, PADDLE_MOTOR = range(4)
# Geoms of the robot's body and paddles.
ROBOT_GEOMS = ("body", "left paddle", "right paddle")
_HALF_WALL_M = 0.005


def _numbers(values: Iterable[float]) -> str:
    return " ".join(map(repr, map(float, values)))


def paddle_travel_m(robot: RobotSettings) -> float:
    return max(robot.gripper.opening_m - CLOSED_GAP_M, 0.002) / 2


def build_model(stage: Stage, robot: RobotSettings, people: int) -> mujoco.MjModel:
    """Geoms are named for what a collision with them is called, then numbered.

    Collision bits: 1 is the robot, 2 the loose things.
    """
    walls = [
        _sheet(f"{solid.kind} {number} {index}", face)
        for number, solid in enumerate(stage.solids)
        if not solid.legs
        for index, face in enumerate(solid.faces)
    ]
    walls += [
        f'<geom name="{solid.kind} {number} {index}" type="box" contype="0" conaffinity="3" friction="0.3" '
        f'pos="{_numbers((*leg, 0.1))}" size="{_numbers((solid.leg_m / 2, solid.leg_m / 2, 0.4))}"/>'
        for number, solid in enumerate(stage.solids)
        for index, leg in enumerate(solid.legs)
    ]
    movers = [(f"person {number}", "cylinder", [RADIUS_M, 0.5]) for number in range(people)]
    for number, blockage in enumerate(stage.blockages):
        west, south, east, north = blockage.area
        movers.append((f"obstacle {number}", "box", [(east - west) / 2, (north - south) / 2, 0.5]))
    mover_bodies = [
        f'<body mocap="true" pos="{_numbers(AWAY)}">'
        f'<geom name="{name}" type="{shape}" size="{_numbers(size)}" contype="0" conaffinity="1"/></body>'
        for name, shape, size in movers
    ]
    weld = '<weld name="grasp" body1="lift" body2="thing 0" active="false"/>' if stage.props else ""
    servo = f'kv="700" forcerange="{-WHEEL_FORCE_N} {WHEEL_FORCE_N}"'
    return mujoco.MjModel.from_xml_string(f"""
<mujoco>
  <option timestep="{STEP_S}" integrator="implicitfast" sleep_tolerance="0.01"><flag sleep="enable"/></option>
  <default>
    <!-- Stiff when deep, or the robot would press light things through walls. -->
    <geom solref="0.04 1" solimp="0.9 0.9995 0.006" friction="0.6 0.005 0.002"/>
    <joint solreflimit="0.04 1"/>
    <equality solref="0.04 1"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" contype="0" conaffinity="2"/>
    {"".join(walls)}
    {_robot(robot, stage.start)}
    {"".join(_thing(number, prop) for number, prop in enumerate(stage.props))}
    {"".join(mover_bodies)}
  </worldbody>
  <tendon>
    <fixed name="paddles"><joint joint="left paddle" coef="1"/><joint joint="right paddle" coef="1"/></fixed>
  </tendon>
  <equality>{weld}<joint joint1="left paddle" joint2="right paddle"/></equality>
  <actuator>
    <velocity site="left wheel" {servo}/>
    <velocity site="right wheel" {servo}/>
    <position joint="lift" kp="2000" kv="200" forcerange="-25 25"/>
    <motor tendon="paddles"/>
    <velocity site="axle" gear="0 1 0 0 0 0" kv="2500" forcerange="-120 120"/>
  </actuator>
</mujoco>""")


def _sheet(name: str, face: Sequence[float]) -> str:
    x1, y1, x2, y2 = face
    half_turn = math.atan2(y2 - y1, x2 - x1) / 2
    return (
        f'<geom name="{name}" type="box" contype="0" conaffinity="3" friction="0.3" '
        f'pos="{_numbers(((x1 + x2) / 2, (y1 + y2) / 2, 0.1))}" '
        f'size="{_numbers((math.hypot(x2 - x1, y2 - y1) / 2, _HALF_WALL_M, 0.4))}" '
        f'quat="{_numbers((math.cos(half_turn), 0, 0, math.sin(half_turn)))}"/>'
    )


def _robot(robot: RobotSettings, start: Pose) -> str:
    """Each wheel is a force-limited servo along the floor, and a third one is the tyres' sideways grip."""
    body, gripper = robot.body, robot.gripper
    solid = 'type="box" contype="1" conaffinity="2" friction="0.3"'
    paddle = gripper.paddle_length_m, gripper.paddle_thickness_m, PADDLE_HEIGHT_M
    paddles = [
        f"""<body gravcomp="1" pos="{gripper.tip_m - gripper.paddle_length_m / 2}
                  {side * (gripper.opening_m + gripper.paddle_thickness_m) / 2} {PADDLE_CENTRE_M}">
              <joint name="{name}" type="slide" axis="0 {-side} 0" range="0 {paddle_travel_m(robot)}"
                     armature="4" damping="160"/>
              <geom name="{name}" {solid} mass="0.05"
                    size="{_numbers(length / 2 for length in paddle)}"/>
            </body>"""
        for name, side in (("left paddle", 1), ("right paddle", -1))
    ]
    return f"""
    <body name="robot" pos="{start.x} {start.y} 0">
      <joint type="slide" axis="1 0 0" ref="{start.x}"/>
      <joint type="slide" axis="0 1 0" ref="{start.y}"/>
      <joint type="hinge" axis="0 0 1"/>
      <inertial pos="0 0 0.1" mass="25" diaginertia="0.7 0.7 0.7"/>
      <geom name="body" {solid} pos="{(body.front_m - body.rear_m) / 2} 0 0.12"
            size="{(body.front_m + body.rear_m) / 2} {body.width_m / 2} 0.115"/>
      <site name="axle"/>
      <site name="left wheel" pos="0 {TRACK_M / 2} 0"/>
      <site name="right wheel" pos="0 {-TRACK_M / 2} 0"/>
      <body name="lift" gravcomp="1">
        <joint name="lift" type="slide" axis="0 0 1" armature="1"/>
        <inertial pos="0.2 0 0.05" mass="0.2" diaginertia="0.001 0.001 0.001"/>
        {"".join(paddles)}
      </body>
    </body>"""


def _thing(number: int, prop: Prop) -> str:
    thing, (x, _, z) = prop.thing, prop.thing.half_size
    size = {"box": thing.half_size, "cylinder": (x, z), "sphere": (x,)}[thing.shape]
    return f"""
    <body name="thing {number}" pos="{_numbers(prop.part.position)}" quat="{_numbers(prop.part.orientation)}">
      <freejoint/>
      <geom name="thing {number}" type="{thing.shape}" size="{_numbers(size)}" mass="{thing.mass_kg}"
            contype="2" conaffinity="2" condim="6"
            friction="0.6 0.005 {thing.rolling_friction_m}"/>
    </body>"""
