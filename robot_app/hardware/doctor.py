"""Checks a robot that stands still, and says how to mend what fails."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from drivers.jpeg import decode_jpeg
from drivers.live.port import is_tcp
from drivers.live.source import LiveRobot
from drivers.p2os.status import SONARS_PER_ARRAY, STATUS_PERIOD_S
from drivers.source import Frame
from robot_app.hardware.workbench import Workbench

_LISTEN_S = 2.5
_WORST_DAMAGE, _LEAST_STATUS_SHARE, _LONGEST_DELAY_S = 0.5, 0.5, 0.3
_BLIND_RANGE_M = 0.12  # a transducer that rings reads about this, whatever is there
_DARKEST, _BRIGHTEST, _LEAST_CONTRAST = 25, 235, 3


class Finding(NamedTuple):
    part: str
    verdict: Literal["ok", "note", "FAIL"]
    detail: str
    remedy: str = ""


class _Heard(NamedTuple):
    statuses: int
    damaged_share: float
    ranges_m: dict[int, list[float | None]]
    frames: list[Frame]


def examine(bench: Workbench, has_camera: bool) -> Iterator[Finding]:
    """Nothing moves, though the motors are enabled."""
    heard = _listen(bench)
    yield _link(bench, heard)
    yield _subtype(bench)
    yield _battery(bench)
    yield _motors(bench)
    yield from _sonars(bench, heard)
    yield _gripper(bench)
    yield (
        _camera(bench, heard.frames)
        if has_camera
        else Finding("camera", "note", "not checked", "add --camera")
    )


def _listen(bench: Workbench) -> _Heard:
    status_times_s, frames = set(), []
    ranges_m = defaultdict(list)
    received, discarded = bench.received_bytes, bench.client.decoder.discarded_bytes
    for _ in bench.cycles(_LISTEN_S):
        status_times_s.add(bench.state.status_time_s)
        frames += [bench.frame] if bench.frame else []
        for reading in bench.state.new_sonar:
            ranges_m[reading.sonar].append(reading.range_m)
    damaged_share = (bench.client.decoder.discarded_bytes - discarded) / max(
        1, bench.received_bytes - received
    )
    return _Heard(len(status_times_s) - 1, damaged_share, ranges_m, frames)


def _link(bench: Workbench, heard: _Heard) -> Finding:
    rate_hz, delay_s = heard.statuses / _LISTEN_S, bench.state.link_delay_s
    detail = (
        f"{rate_hz:.0f} status packets a second, {1000 * delay_s:.0f} ms old on arrival, "
        f"{heard.damaged_share:.0%} lost to noise"
    )
    if isinstance(bench.source, LiveRobot) and not is_tcp(bench.name):
        detail = f"{bench.source.link.baud} baud, {detail}"
    remedy = "reseat or shorten the cable, or bring the radio closer; try another USB adapter"
    if heard.damaged_share > _WORST_DAMAGE or rate_hz * STATUS_PERIOD_S < _LEAST_STATUS_SHARE:
        return Finding("link", "FAIL", detail, remedy)
    if delay_s > _LONGEST_DELAY_S:
        return Finding(
            "link", "note", detail, "the robot will drive slowly; a cable or a higher baud rate helps"
        )
    return Finding("link", "note", detail, remedy) if heard.damaged_share else Finding("link", "ok", detail)


def _subtype(bench: Workbench) -> Finding:
    handshake, motion = bench.client.handshake, bench.client.motion
    assert handshake.identity is not None
    detail = (
        f"{handshake.identity.subtype} named '{handshake.identity.name}', "
        f"limited to {motion.max_speed_m_s:g} m/s and {motion.max_turn_deg_s:g} degrees/s"
    )
    if handshake.configuration is None:
        return Finding(
            "subtype", "note", detail, "it sends no CONFIGpac, so check `motion` against its manual"
        )
    if motion != bench.settings.motion:
        return Finding(
            "subtype", "note", detail, "its own limits are below your settings: lower `motion` to match"
        )
    return Finding("subtype", "ok", detail)


def _battery(bench: Workbench) -> Finding:
    volts, low_v = bench.state.battery_v, bench.settings.low_battery_v
    if volts <= low_v:
        return Finding("battery", "FAIL", f"{volts:.1f} V", f"charge it: at {low_v:g} V a mission goes home")
    return Finding("battery", "ok", f"{volts:.1f} V")


def _motors(bench: Workbench) -> Finding:
    state = bench.state
    if state.emergency_button:
        return Finding("motors", "FAIL", "the emergency stop is pressed", "release the red button")
    if not state.motors_enabled:
        remedy = "press the white MOTORS button; on the earliest P2OS, set `link.trust_motors_flag: false`"
        return Finding("motors", "FAIL", "they stay disabled", remedy)
    if state.stalled or state.front_bumped or state.rear_bumped:
        detail = "a wheel is stalled" if state.stalled else "a bumper is pressed"
        return Finding(
            "motors", "FAIL", detail, "move the robot clear, and check the wheels and bumper panels"
        )
    return Finding("motors", "ok", "enabled")


def _sonars(bench: Workbench, heard: _Heard) -> Iterator[Finding]:
    mounts, configuration = bench.state.sonar_mounts, bench.client.handshake.configuration
    has_rear = max(heard.ranges_m, default=0) >= SONARS_PER_ARRAY or (
        configuration and configuration.rear_sonar
    )
    for sonar, mount in enumerate(mounts if has_rear else mounts[:SONARS_PER_ARRAY]):
        part, facing = f"sonar {sonar}", f"facing {math.degrees(mount.heading_rad):.0f} degrees"
        echoes_m = [range_m for range_m in heard.ranges_m[sonar] if range_m is not None]
        if not heard.ranges_m[sonar]:
            yield Finding(part, "FAIL", f"never reported, {facing}", "check the ribbon cable of its array")
        elif not echoes_m:
            yield Finding(
                part, "note", f"no echo, {facing}", "hold a board 1 m in front of it, and check again"
            )
        elif max(echoes_m) < _BLIND_RANGE_M:
            remedy = "clear what covers it, or turn the array's gain down"
            yield Finding(part, "FAIL", f"stuck at {max(echoes_m):.2f} m, {facing}", remedy)
        else:
            yield Finding(part, "ok", f"{statistics.median(echoes_m):.2f} m, {facing}")
    if not has_rear and len(mounts) > SONARS_PER_ARRAY:
        yield Finding("rear sonar", "note", "not fitted", "the robot will reverse only the way that it came")


def _gripper(bench: Workbench) -> Finding:
    switches = bench.state.gripper
    if switches is None:
        remedy = (
            "check its ribbon cable and the firmware's gripper setting; before P2OS 1.E, set `gripper.wiring`"
        )
        return Finding("gripper", "FAIL", "none reported", remedy)
    if switches.outer_beam_blocked or switches.inner_beam_blocked:
        return Finding(
            "gripper", "FAIL", "a beam is blocked", "empty the paddles, and wipe the beams' lenses"
        )
    return Finding(
        "gripper", "ok", f"beams clear, paddles {'open' if switches.fully_open else 'not fully open'}"
    )


def _camera(bench: Workbench, frames: list[Frame]) -> Finding:
    rate_hz = len(frames) / _LISTEN_S
    camera = bench.source.camera if isinstance(bench.source, LiveRobot) else None
    height, width = camera.newest.image.shape[:2] if camera and camera.newest else (FRAME_HEIGHT, FRAME_WIDTH)
    detail = f"{width}x{height}, {rate_hz:.1f} frames a second used"
    if rate_hz < 0.6 * min(bench.settings.camera.frame_rate_hz, 1 / STATUS_PERIOD_S) or not frames:
        return Finding(
            "camera", "FAIL", detail, "too few: lower its resolution, add light, or check its link"
        )
    image = decode_jpeg(frames[-1].jpeg)
    if not _DARKEST < image.mean() < _BRIGHTEST or image.std(axis=(0, 1)).max() < _LEAST_CONTRAST:
        remedy = "take off the lens cap; check the camera's power, the video cable and the light"
        return Finding("camera", "FAIL", f"{detail}, but blank", remedy)
    if camera and camera.newest and camera.newest.is_repeat:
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
