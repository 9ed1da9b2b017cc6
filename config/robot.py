"""What the controller knows about its robot. Lengths are measured from the middle of the drive axle."""

from config.strict import Settings


class BodySettings(Settings):
    front_m: float = 0.210
    rear_m: float = 0.301
    width_m: float = 0.425


class GripperSettings(Settings):
    tip_m: float = 0.32
    paddle_length_m: float = 0.095
    paddle_thickness_m: float = 0.015
    opening_m: float = 0.226
    outer_beam_m: float = 0.30
    inner_beam_m: float = 0.25
    lift_travel_m: float = 0.10
    lift_speed_m_s: float = 0.02


class CameraSettings(Settings):
    lens_height_m: float = 0.22
    lens_behind_tips_m: float = 0.2
    lens_forward_m: float = 0.12
    tilt_offset_deg: float = 0.0
    horizontal_fov_deg: float = 48.8
    vertical_fov_deg: float = 37.6
    frame_rate_hz: float = 5.0


class MotionSettings(Settings):
    max_speed_m_s: float = 0.5
    max_turn_deg_s: float = 90.0
    acceleration_m_s2: float = 0.5
    deceleration_m_s2: float = 0.8
    turn_acceleration_deg_s2: float = 180.0


class RobotSettings(Settings):
    body: BodySettings = BodySettings()
    gripper: GripperSettings = GripperSettings()
    camera: CameraSettings = CameraSettings()
    motion: MotionSettings = MotionSettings()
    low_battery_v: float = 11.2
