"""Which way the head must point to show a spot on the floor, and whether it can."""

import math

from config.geometry import Point, Pose
from skills.world.body import LOWEST_TILT_RAD, PADDLE_TOP_M
from skills.world.world import World

PAN_LIMIT_RAD = math.radians(100)
SWEEP_S = 2.6


def _bearing_and_range(world: World, spot: Point) -> tuple[float, float]:
    """Where a spot is from the lens."""
    forward_m, left_m = world.pose_soon.to_local(*spot)
    forward_m -= world.settings.camera.lens_forward_m
    return math.atan2(left_m, forward_m), math.hypot(forward_m, left_m)


def pan_towards(world: World, spot: Point) -> float:
    return min(max(_bearing_and_range(world, spot)[0], -PAN_LIMIT_RAD), PAN_LIMIT_RAD)


def sweep_rad(now_s: float) -> float:
    """Give the pan that swings the head from one side to the other, and back."""
    return PAN_LIMIT_RAD if now_s // SWEEP_S % 2 else -PAN_LIMIT_RAD


def aim_at(world: World, spot: Point) -> tuple[float, float]:
    """The pan and tilt for a spot: the papers' tilt of -10 from half a metre, and lower from nearer."""
    tilt_rad = math.radians(9) - math.atan2(
        world.settings.camera.lens_height_m, _bearing_and_range(world, spot)[1]
    )
    return pan_towards(world, spot), min(max(tilt_rad, LOWEST_TILT_RAD), math.radians(-10))


def turn_to_show(world: World, pose: Pose, spot: Point, inset_rad: float) -> float:
    """Say how far a fixed camera must turn, if at all, for a spot to lie that far inside its frame."""
    camera, (forward_m, left_m) = world.camera.calibration.settings, pose.to_local(*spot)
    bearing_rad = math.atan2(left_m, forward_m - camera.lens_forward_m) - math.radians(camera.pan_offset_deg)
    reach_rad = max(math.radians(camera.horizontal_fov_deg / 2) - inset_rad, 0.0)
    return bearing_rad - min(max(bearing_rad, -reach_rad), reach_rad)


def can_show(world: World, spot: Point) -> bool:
    """Whether the head can turn to a spot, and it is neither below the frame nor behind the gripper."""
    if world.settings.camera.is_fixed:
        return False
    camera, (bearing_rad, range_m) = world.settings.camera, _bearing_and_range(world, spot)
    nearest_m = world.body.blind_m + camera.lens_behind_tips_m
    if abs(bearing_rad) < math.atan2(world.settings.gripper.opening_m, camera.lens_behind_tips_m):
        above_m = max(camera.lens_height_m - max(world.litter.load_top_m + 0.03, PADDLE_TOP_M), 1e-3)
        nearest_m = max(nearest_m, (camera.lens_behind_tips_m + 0.02) * camera.lens_height_m / above_m)
    return range_m > nearest_m + 0.07 and abs(bearing_rad) < PAN_LIMIT_RAD + math.radians(
        camera.horizontal_fov_deg / 3
    )
