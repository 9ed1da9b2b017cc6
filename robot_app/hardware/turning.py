"""The doctor's small turn on the spot, which tries the wheels, the odometry and the laser together."""

import math
from collections.abc import Iterator

import numpy as np

from config.geometry import wrap_angle
from drivers.base import Scan
from robot_app.hardware.findings import Finding
from robot_app.hardware.workbench import Bench

TURN_RAD, TURN_RAD_S = math.radians(10), math.radians(15)
_PATIENCE_S = 2.0  # so, with dead encoders, it turns 30 degrees at most
_SILENCE_S = 0.35
_SETTLING_S = 0.7
_WRONG_WAY_RAD = math.radians(3)
_TRIED_TURNS_RAD = np.radians(np.arange(-45, 45.1, 0.5))
_MISMATCH_M = 0.2


def check_turning(bench: Bench) -> Iterator[Finding]:
    start_rad, before = bench.state.odometry.heading_rad, _scan_at_rest(bench)
    if cause := turn_to(bench, start_rad + TURN_RAD):
        yield Finding("wheels", "FAIL", cause, "clear the wheels; check the motors, encoders and the link")
        return
    after = _scan_at_rest(bench)
    turned_rad = wrap_angle(bench.state.odometry.heading_rad - start_rad)
    if cause := turn_to(bench, start_rad):
        yield Finding("wheels", "FAIL", f"on the way back, {cause}", "clear the wheels, and check the link")
        return
    yield Finding("wheels", "ok", f"turned {math.degrees(TURN_RAD):.0f} degrees left and back")
    if before and after:
        yield _compare(_turn_between(before, after), turned_rad)


def turn_to(bench: Bench, heading_rad: float) -> str | None:
    """Return why the robot did not get there, if it did not. It is told to stop in either case."""
    state, cause = bench.state, "the robot did not turn"
    way_rad = wrap_angle(heading_rad - state.odometry.heading_rad)
    for _ in bench.cycles(max(_PATIENCE_S, abs(way_rad) / TURN_RAD_S + 1)):
        left_rad = wrap_angle(heading_rad - state.odometry.heading_rad) * math.copysign(1, way_rad)
        if left_rad <= 0:
            cause = ""
        elif left_rad > abs(way_rad) + _WRONG_WAY_RAD:
            cause = "its odometry turned the wrong way"
        elif bench.now_s - state.status_time_s > _SILENCE_S:
            cause = "its odometry fell silent"
        elif state.stalled or state.front_bumped or state.rear_bumped or state.emergency_button:
            cause = "a stall, a bump or the emergency stop ended the turn"
        else:
            bench.turn(math.copysign(TURN_RAD_S, way_rad))
            continue
        break
    bench.turn(0.0)
    bench.wait_until(lambda: state.is_still, _SETTLING_S)
    return cause or None


def _scan_at_rest(bench: Bench) -> Scan | None:
    scans = [bench.scan for _ in bench.cycles(_SETTLING_S) if bench.scan] if bench.settings.laser else []
    return scans[-1] if scans else None


def _turn_between(before: Scan, after: Scan) -> float:
    """How far left the laser turned, by its ranges alone."""
    earlier_m, later_m = (np.minimum(scan.ranges_m, scan.reach_m) for scan in (before, after))

    def mismatch_m(turn_rad: float) -> float:
        expected_m = np.interp(after.bearings_rad + turn_rad, before.bearings_rad, earlier_m, period=math.tau)
        return float(np.minimum(np.abs(later_m - expected_m), _MISMATCH_M).mean())

    return float(min(_TRIED_TURNS_RAD, key=mismatch_m))


def _compare(seen_rad: float, turned_rad: float) -> Finding:
    detail = (
        f"a turn of {math.degrees(turned_rad):.0f} degrees moved the scan by {math.degrees(seen_rad):.0f}"
    )
    if math.isclose(seen_rad, turned_rad, rel_tol=0.35):
        return Finding("scan", "ok", detail)
    if math.isclose(-seen_rad, turned_rad, rel_tol=0.35):
        return Finding(
            "scan", "FAIL", detail, "it is mirrored: if it is upside down, its transform must say so"
        )
    return Finding("scan", "FAIL", detail, "stand clear of the robot; check that its wheels touch the floor")
