"""What the doctor finds, and its checks of the parts that every robot has."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from drivers.base import Scan
from drivers.jpeg import decode_jpeg
from drivers.live.camera import Picture
from drivers.p2os.status import STATUS_PERIOD_S
from drivers.source import Frame
from robot_app.hardware.workbench import Bench
from skills.docking import LOW_BATTERY_SHARE

LISTEN_S = 2.5
_DARKEST, _BRIGHTEST, _LEAST_CONTRAST = 25, 235, 3
_FEWEST_SCANS_HZ, _FEWEST_ECHOES = 3.5, 20


class Finding(NamedTuple):
    part: str
    verdict: Literal["ok", "note", "FAIL"]
    detail: str
    remedy: str = ""


class Heard(NamedTuple):
    status_hz: float
    ranges_m: dict[int, list[float | None]]  # by sonar
    scans: list[Scan]
    frames: list[Frame]


def listen(bench: Bench) -> Heard:
    status_times_s, scans, frames = set(), [], []
    ranges_m = defaultdict(list)
    for _ in bench.cycles(LISTEN_S):
        status_times_s.add(bench.state.status_time_s)
        scans += [bench.scan] if bench.scan else []
        frames += [bench.frame] if bench.frame else []
        for reading in bench.state.new_sonar:
            ranges_m[reading.sonar].append(reading.range_m)
    return Heard((len(status_times_s) - 1) / LISTEN_S, ranges_m, scans, frames)


def check_battery(bench: Bench) -> Finding:
    volts, share, low_v = bench.state.battery_v, bench.state.battery_share, bench.settings.low_battery_v
    if share is None:
        detail, is_low, low = f"{volts:.1f} V", volts <= low_v, f"{low_v:g} V"
    else:
        detail, is_low, low = f"{share:.0%}", share <= LOW_BATTERY_SHARE, f"{LOW_BATTERY_SHARE:.0%}"
    if is_low:
        return Finding("battery", "FAIL", detail, f"charge it: at {low} a mission goes home")
    return Finding("battery", "ok", detail)


def check_laser(bench: Bench, scans: list[Scan], remedy: str) -> Finding:
    """The nearest echo's bearing lets a person check the mounting. `remedy` is for too few scans."""
    assert bench.settings.laser is not None
    if not scans:
        return Finding("laser", "FAIL", "no scan came", remedy)
    (x, y, heading_deg), scan, rate_hz = bench.settings.laser.at, scans[-1], len(scans) / LISTEN_S
    detail = (
        f"{rate_hz:.0f} scans a second used, {len(scan.ranges_m)} beams over "
        f"{math.degrees(np.ptp(scan.bearings_rad)):.0f} degrees, at [{x:g}, {y:g}, {heading_deg:g}]"
    )
    if rate_hz < _FEWEST_SCANS_HZ:
        return Finding("laser", "FAIL", detail, f"too few: {remedy}")
    if np.isfinite(scan.ranges_m).sum() < _FEWEST_ECHOES:
        return Finding("laser", "FAIL", f"{detail}, but hardly an echo", "clean it, and stand nearer a wall")
    nearest = scan.ranges_m.argmin()
    bearing_deg = round(math.degrees(scan.bearings_rad[nearest]) + heading_deg + 180) % 360 - 180
    side = f"{abs(bearing_deg)} degrees {'left' if bearing_deg >= 0 else 'right'} of ahead"
    return Finding(
        "laser", "ok", f"{detail}; the nearest thing is {scan.ranges_m[nearest]:.2f} m off, {side}"
    )


def describe_fixed_head(bench: Bench) -> Finding:
    camera = bench.settings.camera
    make = "fixed" if camera.head == "fixed" else f"{camera.head}, used as fixed"
    return Finding(
        "head",
        "ok",
        f"{make}: {camera.lens_height_m:.2f} m high, tilted {camera.fixed_tilt_deg:.0f} degrees, "
        f"{camera.horizontal_fov_deg:.0f} by {camera.vertical_fov_deg:.0f} degrees of view",
    )


def describe_no_gripper() -> Finding:
    return Finding("gripper", "note", "none", "(survey) needs none; a task that lifts litter is refused")


def check_camera(bench: Bench, frames: list[Frame], picture: Picture | None) -> Finding:
    """`picture` is the newest of a live camera."""
    rate_hz = len(frames) / LISTEN_S
    height, width = picture.image.shape[:2] if picture else (FRAME_HEIGHT, FRAME_WIDTH)
    detail = f"{width}x{height}, {rate_hz:.1f} frames a second used"
    if rate_hz < 0.6 * min(bench.settings.camera.frame_rate_hz, 1 / STATUS_PERIOD_S) or not frames:
        return Finding(
            "camera", "FAIL", detail, "too few: lower its resolution, add light, or check its link"
        )
    image = decode_jpeg(frames[-1].jpeg)
    if not _DARKEST < image.mean() < _BRIGHTEST or image.std(axis=(0, 1)).max() < _LEAST_CONTRAST:
        remedy = "take off the lens cap; check the camera's power, the video cable and the light"
        return Finding("camera", "FAIL", f"{detail}, but blank", remedy)
    if picture and picture.is_repeat:
        return Finding(
            "camera", "note", f"{detail}, all alike", "if the picture is frozen, restart the camera"
        )
    settings = bench.settings.camera
    across, down = (
        math.tan(math.radians(fov / 2)) for fov in (settings.horizontal_fov_deg, settings.vertical_fov_deg)
    )
    if not math.isclose(across / down, width / height, rel_tol=0.15):
        remedy = (
            "its shape does not match the fields of view in your settings: set both, or choose a 4:3 mode"
        )
        return Finding("camera", "note", detail, remedy)
    return Finding("camera", "ok", detail)
