"""What the controller knows about its robot. Lengths are measured from the middle of the drive axle."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from config.errors import nearest
from config.strict import AS_POSE, MayBeBlank, Section

BodyLength = Annotated[float, Field(ge=0.05, le=1.5)]
SmallLength = Annotated[float, Field(gt=0, le=0.5)]
Delay = Annotated[float, Field(ge=0, le=2)]
MountOffset = Annotated[float, Field(ge=-1.5, le=1.5)]
SonarMount = Annotated[tuple[MountOffset, MountOffset, Annotated[float, Field(ge=-360, le=360)]], AS_POSE]
GripperWiring = Literal["auto", "user-io", "general-io-first-byte", "general-io-second-byte"]

PIONEER_SONAR_RING: tuple[SonarMount, ...] = (
    (0.069, 0.136, 90),
    (0.114, 0.119, 50),
    (0.148, 0.078, 30),
    (0.166, 0.027, 10),
    (0.166, -0.027, -10),
    (0.148, -0.078, -30),
    (0.114, -0.119, -50),
    (0.069, -0.136, -90),
    (-0.157, -0.136, -90),
    (-0.203, -0.119, -130),
    (-0.237, -0.078, -150),
    (-0.255, -0.027, -170),
    (-0.255, 0.027, 170),
    (-0.237, 0.078, 150),
    (-0.203, 0.119, 130),
    (-0.157, 0.136, 90),
)


class BodySettings(Section):
    front_m: BodyLength = 0.210
    rear_m: BodyLength = 0.301
    width_m: BodyLength = 0.425


class GripperSettings(Section):
    fitted: bool = True  # a robot file says `gripper: none`
    tip_m: BodyLength = 0.32
    paddle_length_m: SmallLength = 0.095
    paddle_thickness_m: SmallLength = 0.015
    opening_m: SmallLength = 0.226
    outer_beam_m: BodyLength = 0.30
    inner_beam_m: BodyLength = 0.25
    lift_travel_m: SmallLength = 0.10
    lift_speed_m_s: float = Field(default=0.02, ge=0.002, le=0.5)
    wiring: GripperWiring = "auto"

    @model_validator(mode="after")
    def _beams_lie_between_the_paddles(self) -> Self:
        if self.fitted and not self.inner_beam_m < self.outer_beam_m <= self.tip_m:
            raise ValueError("inner_beam_m, outer_beam_m and tip_m must grow in that order, from the axle")
        return self


class CameraSettings(Section):
    head: str = Field(default="sony", min_length=1, max_length=40)  # any other make is used as fixed
    fixed_tilt_deg: float = Field(default=-12.0, ge=-60, le=30)  # of a fixed camera, up
    lens_height_m: float = Field(default=0.22, ge=0.03, le=2)
    lens_behind_tips_m: float = Field(default=0.2, ge=-0.5, le=1.5)  # without a gripper, behind the front
    # Derived: `RobotSettings` fills it in from the gripper's tip. A field, as every projection reads it.
    lens_forward_m: float = Field(default=0.12, exclude=True, repr=False)
    tilt_offset_deg: float = Field(default=0.0, ge=-45, le=45)
    pan_offset_deg: float = Field(default=0.0, ge=-15, le=15)
    horizontal_fov_deg: float = Field(default=48.8, ge=4, le=150)
    vertical_fov_deg: float = Field(default=37.6, ge=3, le=150)
    frame_rate_hz: float = Field(default=5.0, ge=0.5, le=30)
    latency_s: Delay = 0.0  # from exposure until a real camera hands the frame over
    head_settle_s: Delay = 0.04

    @property
    def is_fixed(self) -> bool:
        return self.head != "sony"

    @field_validator("head")
    @classmethod
    def _no_slip_passes_for_another_make(cls, head: str) -> str:
        name = head.strip().casefold()
        if re.match(r"(sony|visca|evi)(?![a-z])", name):
            return "sony"
        if name != "none" and (meant := nearest(name, ("sony", "fixed"), 0.7)) not in (None, name):
            raise ValueError(f"unknown head {head!r}; did you mean {meant!r}?")
        return name


class LaserSettings(Section):
    at: SonarMount = (0.02, 0.0, 0.0)
    reach_m: float = Field(default=30.0, ge=1, le=32.767)  # a reading this long means that nothing answered


class MotionSettings(Section):
    max_speed_m_s: float = Field(default=0.5, ge=0.02, le=2.2)
    max_turn_deg_s: float = Field(default=90.0, ge=5, le=500)
    acceleration_m_s2: float = Field(default=0.5, ge=0.05, le=4)
    deceleration_m_s2: float = Field(default=0.8, ge=0.05, le=4)
    turn_acceleration_deg_s2: float = Field(default=180.0, ge=10, le=1000)


class LinkSettings(Section):
    # One way; None: measured in the handshake.
    delay_s: Annotated[Delay | None, MayBeBlank] = None
    reconnect_s: float = Field(default=60.0, ge=1, le=86_400)  # how long a lost link is waited for
    trust_motors_flag: bool = True  # the earliest P2OS sends other data in its place


class Ros2Settings(Section):
    """A robot that ROS 2 drives. A topic without a leading slash lies in the robot's namespace."""

    command_topic: str = "cmd_vel"
    odometry_topic: str = "odom"
    scan_topic: str = "scan"
    battery_topic: str = "battery_state"
    command_timeout_s: float = Field(default=0.5, gt=0, le=10)  # for how long it keeps its last speeds


class WireUnits(Section):
    """What one count in a packet is worth: ARIA's conversion factors."""

    distance_mm: float = Field(gt=0, le=100)
    range_mm: float = Field(gt=0, le=100)
    angle_rad: float = Field(default=math.tau / 4096, gt=0, le=0.1)
    speed_mm_s: float = Field(default=1.0, gt=0, le=100)
    turn_rad_per_mm: float = Field(default=0.0056, gt=0, le=1)  # of half the wheels' difference
    wheel_command_mm_s: float = Field(default=20.0, gt=0, le=1000)


SUBTYPE_UNITS = {
    "p2dx": WireUnits(distance_mm=0.84, range_mm=0.268),
    "p2de": WireUnits(distance_mm=0.969, range_mm=0.268),
    "p2d8": WireUnits(distance_mm=0.485, range_mm=1),
    "p3dx": WireUnits(distance_mm=0.485, range_mm=1),
    "p3dx-sh": WireUnits(distance_mm=1, range_mm=1),
}
_NOT_FITTED = {"gripper": {"fitted": False}, "laser": None, "sonar_ring": ()}


class RobotSettings(Section):
    body: BodySettings = BodySettings()
    gripper: GripperSettings = GripperSettings()
    camera: CameraSettings = CameraSettings()
    laser: Annotated[LaserSettings | None, MayBeBlank] = None
    motion: MotionSettings = MotionSettings()
    link: LinkSettings = LinkSettings()
    ros2: Ros2Settings = Ros2Settings()
    low_battery_v: float = Field(default=11.2, ge=0, le=30)
    sonar_ring: tuple[SonarMount, ...] = Field(default=PIONEER_SONAR_RING, max_length=32)
    units: Annotated[WireUnits | None, MayBeBlank] = None  # None: those of the subtype that it announces
    subtype: str | None = None  # the robot that `units` describe; None: whichever answers

    @model_validator(mode="before")
    @classmethod
    def _take_out_what_is_not_fitted(cls, data: Any) -> Any:
        """`gripper: none`, however that is spelt. A key with no value at all is an empty section."""
        if not isinstance(data, dict):
            return data
        absent = [key for key in _NOT_FITTED if str(data.get(key, "")).casefold() in ("none", "no", "false")]
        return data | {key: _NOT_FITTED[key] for key in absent}

    @field_validator("camera", mode="before")
    @classmethod
    def _lens_position_has_one_source(cls, camera: Any) -> Any:
        if isinstance(camera, dict) and "lens_forward_m" in camera:
            raise ValueError("lens_forward_m follows from gripper.tip_m and lens_behind_tips_m: set those")
        return camera

    @model_validator(mode="after")
    def _has_a_range_sensor(self) -> Self:
        if not (self.sonar_ring or self.laser):
            raise ValueError("the robot steers by range readings: give it a sonar_ring or a laser")
        return self

    @model_validator(mode="after")
    def _fold_away_a_missing_gripper(self) -> Self:
        """It then lies inside the body, so that no outline of the robot needs a special case."""
        if not self.gripper.fitted:
            front_m, width_m = self.body.front_m, self.body.width_m
            folded = {
                "tip_m": front_m,
                "outer_beam_m": front_m,
                "inner_beam_m": max(front_m / 2, 0.05),
                "paddle_length_m": min(front_m / 2, 0.5),
                "opening_m": min(width_m / 2, 0.5),
            }
            object.__setattr__(self, "gripper", self.gripper.model_copy(update=folded))
        return self

    @model_validator(mode="after")
    def _place_the_lens(self) -> Self:
        lens_forward_m = round(self.gripper.tip_m - self.camera.lens_behind_tips_m, 9)
        if lens_forward_m != self.camera.lens_forward_m:
            object.__setattr__(
                self, "camera", self.camera.model_copy(update={"lens_forward_m": lens_forward_m})
            )
        return self
