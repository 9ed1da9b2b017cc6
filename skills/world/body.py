"""The robot's own size, derived from its settings."""

import math

from config.robot import CameraSettings, RobotSettings
from skills.grids.footprint import outline

ROUTE_MARGIN_M = 0.06
MAP_MARGIN_M = 0.05  # allows for the error of the pose, but would rule out a grasp by a wall
# Litter in the gripper's mouth shows that there is floor for the tips, so at a crawl they may go this much
# nearer to a wall than the governor's margins allow. That leaves 1.5 cm.
FEELING_M, FEELING_M_S = 0.06, 0.06
PADDLE_TOP_M = 0.06
CARRY_HEIGHT_M = 0.015  # clear of the floor, yet low enough for the camera to see over the load
LOWEST_TILT_RAD = math.radians(-25)  # of a head


def _blind_m(camera: CameraSettings) -> float:
    tilt_rad = math.radians(camera.fixed_tilt_deg) if camera.is_fixed else LOWEST_TILT_RAD
    steepest_rad = math.radians(camera.vertical_fov_deg / 2 - camera.tilt_offset_deg) - tilt_rad
    return (
        camera.lens_height_m / math.tan(min(max(steepest_rad, 0.01), math.pi / 2)) - camera.lens_behind_tips_m
    )


class Body:
    def __init__(self, settings: RobotSettings) -> None:
        gripper = settings.gripper
        self.outline = outline(settings, grasping=False)
        self.grasping_outline = outline(settings, grasping=True)
        self.feeling_outline = outline(settings, grasping=True, shorter_m=FEELING_M)
        self.tip_m, self.rear_m = gripper.tip_m, settings.body.rear_m
        self.load_m = (gripper.outer_beam_m + gripper.inner_beam_m) / 2 + 0.005  # from the axle to its middle
        self.blind_m = _blind_m(settings.camera)  # past the tips, so much floor is always below the picture
        self.half_width_m = settings.body.width_m / 2
        self.swing_m = float(self.outline[0, 2])  # the radius that a turn on the spot sweeps
        self.passable_m = round(self.half_width_m + ROUTE_MARGIN_M, 2)  # half of the narrowest gap it drives
        self.roomy_m = self.passable_m + 0.05  # from all obstacles, for a spot to be worth stopping at
        self.open_floor_m = 2 * self.passable_m + 0.2  # this far from walls, an item blocks no way
