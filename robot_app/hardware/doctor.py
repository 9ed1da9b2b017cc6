"""Checks a Pioneer that stands still, and says how to mend what fails."""

import math
import statistics
from collections.abc import Iterator

from drivers.live.port import is_tcp
from drivers.p2os.status import SONARS_PER_ARRAY, STATUS_PERIOD_S
from robot_app.hardware.findings import (
    Finding,
    Heard,
    check_battery,
    check_camera,
    check_laser,
    describe_fixed_head,
    describe_no_gripper,
    listen,
)
from robot_app.hardware.workbench import Workbench

_WORST_DAMAGE, _LEAST_STATUS_SHARE, _LONGEST_DELAY_S = 0.5, 0.5, 0.3
_BLIND_RANGE_M = 0.12  # a transducer that rings reads about this, whatever is there


def examine(bench: Workbench, has_camera: bool) -> Iterator[Finding]:
    """Nothing moves, though the motors are enabled."""
    received, discarded = bench.received_bytes, bench.client.decoder.discarded_bytes
    heard = listen(bench)
    discarded = bench.client.decoder.discarded_bytes - discarded
    yield _link(bench, heard.status_hz, discarded / max(1, bench.received_bytes - received))
    yield _subtype(bench)
    yield _watchdog(bench)
    yield check_battery(bench)
    yield _motors(bench)
    yield from _sonars(bench, heard)
    if bench.ros2_scans:
        yield check_laser(bench, heard.scans, "check its driver and the network, and synchronise the clocks")
    elif bench.settings.laser:
        remedy = "a real Pioneer's link carries no laser, so publish it in ROS 2 and add `--laser ros2:TOPIC`"
        yield check_laser(bench, heard.scans, remedy)
    yield _gripper(bench)
    if not has_camera:
        yield Finding("camera", "note", "not checked", "add --camera")
        return
    camera = bench.live.camera if bench.live else None
    yield check_camera(bench, heard.frames, camera.newest if camera else None)
    if bench.settings.camera.is_fixed:
        yield describe_fixed_head(bench)
    elif not bench.uses_head:
        yield Finding("head", "note", "not checked", "add --move, to see whether it obeys")


def _link(bench: Workbench, rate_hz: float, damaged_share: float) -> Finding:
    delay_s = bench.state.link_delay_s
    detail = (
        f"{rate_hz:.0f} status packets a second, {1000 * delay_s:.0f} ms old on arrival, "
        f"{damaged_share:.0%} lost to noise"
    )
    if bench.live and not is_tcp(bench.name):
        detail = f"{bench.live.link.baud} baud, {detail}"
    remedy = "reseat or shorten the cable, or bring the radio closer; try another USB adapter"
    if damaged_share > _WORST_DAMAGE or rate_hz * STATUS_PERIOD_S < _LEAST_STATUS_SHARE:
        return Finding("link", "FAIL", detail, remedy)
    if delay_s > _LONGEST_DELAY_S:
        return Finding(
            "link", "note", detail, "the robot will drive slowly; a cable or a higher baud rate helps"
        )
    return Finding("link", "note", detail, remedy) if damaged_share else Finding("link", "ok", detail)


def _watchdog(bench: Workbench) -> Finding:
    if (identity := bench.client.handshake.identity) and identity.is_makers_simulator:
        return Finding("watchdog", "ok", "none: this simulator stops its robot when the connection ends")
    if (seconds := bench.client.watchdog_s) == math.inf:
        remedy = "set WatchDog in the robot's firmware; until then, every move that is sent ends by itself"
        return Finding("watchdog", "note", "switched off", remedy)
    return Finding("watchdog", "ok", f"it halts {seconds:g} s after the last packet")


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


def _sonars(bench: Workbench, heard: Heard) -> Iterator[Finding]:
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
    if not bench.settings.gripper.fitted:
        return describe_no_gripper()
    if switches is None:
        remedy = (
            "if there is none, put `gripper: none` in the robot file; otherwise check its ribbon cable and "
            "the firmware's gripper setting, and before P2OS 1.E set `gripper.wiring`"
        )
        return Finding("gripper", "FAIL", "none reported", remedy)
    if switches.outer_beam_blocked or switches.inner_beam_blocked:
        return Finding(
            "gripper", "FAIL", "a beam is blocked", "empty the paddles, and wipe the beams' lenses"
        )
    return Finding(
        "gripper", "ok", f"beams clear, paddles {'open' if switches.fully_open else 'not fully open'}"
    )
