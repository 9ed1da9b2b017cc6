"""What the camera shows."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from config.geometry import CameraView, Point, Pose
from config.kernels import Series
from config.robot import CameraSettings
from models.images import Image
from skills.grids.floor_view import FloorView

Blindness = Literal["camera-lost", "too-dark", "too-bright", "head-stuck"]


class Calibration(NamedTuple):
    """The camera as the robot has found it. Each error is one standard deviation, and 0 once negligible."""

    settings: CameraSettings
    head_speed: float = 1.0  # as a share of the rated one
    tilt_error_rad: float = 0.0
    pan_error_rad: float = 0.0
    latency_error_s: float = 0.0
    mounting_frames: int = 0  # the evidence for the tilt, pan and height
    timing_frames: int = 0  # and for the latency and the head's speed


class Picture(NamedTuple):
    image: Image  # 160x120, BGR
    view: CameraView
    time_s: float  # when it arrived, in mission time
    exposed_s: float  # on the session's clock
    pose: Pose  # the robot's, at the exposure
    is_steady: bool  # neither the head nor the robot was turning
    hidden_from_row: Series  # in each column, where the gripper and its load begin
    floor: FloorView | None = None  # None while the robot is lost or blind
    floor_level: float = 0.0  # the floor's brightest channel
    timing_error_rad: float = 0.0  # how far the camera turned within the error of its latency

    @property
    def lens(self) -> Point:
        return self.pose.to_world(self.view.camera.lens_forward_m, 0)


@dataclass
class Camera:
    calibration: Calibration
    is_fitted: bool = True
    picture: Picture | None = None  # the newest that was examined
    is_new: bool = False  # it was examined in this cycle
    silent_s: float = 0.0  # since the last frame that was not frozen
    blindness: Blindness | None = None  # why it shows nothing, although it is fitted

    @property
    def can_see(self) -> bool:
        return self.is_fitted and self.blindness is None

    @property
    def head_rad(self) -> tuple[float, float]:
        """The pan and tilt at which the picture was taken."""
        return (self.picture.view.pan_rad, self.picture.view.tilt_rad) if self.picture else (0.0, 0.0)
