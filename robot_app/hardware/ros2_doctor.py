"""Checks a ROS 2 robot, and says what is missing. Nothing is published unless it may move."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing

from config.mission import Mission
from drivers.ros2.clocks import SensorClock
from drivers.ros2.parts import Camera
from drivers.ros2.source import Ros2Robot
from robot_app.hardware.findings import (
    Finding,
    check_battery,
    check_camera,
    check_laser,
    describe_fixed_head,
    describe_no_gripper,
    listen,
)
from robot_app.hardware.ros2_connection import Search, search
from robot_app.hardware.turning import TURN_RAD_S, check_turning, turn_to
from robot_app.hardware.workbench import Ros2Bench

_FEWEST_POSES_HZ = 4.0
_BATTERY_PATIENCE_S = 5.0
_RUN_UP_S, _GRACE_S = 0.5, 0.5
_LONGEST_RUN_ON_RAD = math.radians(20)
_SLOWEST_RAD_S = math.radians(8)  # many robots do not move for less


def examine_ros2(
    mission: Mission, robot: str, camera: str | None, laser: str | None, *, may_move: bool
) -> Iterator[Finding]:
    with ExitStack() as undo:
        found = search(mission.robot, robot, camera, laser, undo)
        yield from _topics(found)
        yield from (Finding(each.part, "FAIL", each.detail, each.remedy) for each in found.finder.missing)
        yield from (Finding(each.part, "note", each.detail, each.remedy) for each in found.finder.notes)
        if source := found.robot():
            undo.pop_all()
            with closing(source):
                bench = Ros2Bench(source, found.fit(mission).robot, robot)
                yield from _examine(bench, source)
                if may_move:
                    yield from _exercise(bench)


def _topics(found: Search) -> Iterator[Finding]:
    yield Finding("graph", "ok", str(found.finder.graph.node.discovery))
    if found.wheels:
        kinds = " and ".join(kind.rpartition("/")[2] for kind in found.wheels.kinds)
        yield Finding("commands", "ok", f"{found.wheels.topic} takes {kinds}")
    images = found.camera.images if isinstance(found.camera, Camera) else None
    if inputs := [each.topic for each in (found.odometry, found.laser and found.laser.scans, images) if each]:
        yield Finding("topics", "ok", ", ".join(inputs))


def _examine(bench: Ros2Bench, source: Ros2Robot) -> Iterator[Finding]:
    heard = listen(bench)
    detail = f"{heard.status_hz:.0f} poses a second used"
    if heard.status_hz < _FEWEST_POSES_HZ:
        yield Finding("odometry", "FAIL", detail, "too few: publish it faster, or check the network")
    else:
        yield Finding("odometry", "ok", detail)
    yield check_laser(bench, heard.scans, "check its driver and the network, and synchronise the clocks")
    yield from _stamps("laser", source.laser.clock)
    if source.camera:
        yield check_camera(bench, heard.frames, source.camera.newest)
        yield describe_fixed_head(bench)
    if isinstance(source.camera, Camera):
        yield from _stamps("camera", source.camera.clock)
    yield describe_no_gripper()
    yield _battery(bench, source)


def _stamps(part: str, clock: SensorClock) -> Iterator[Finding]:
    if clock.skew_s:
        side = "behind" if clock.skew_s > 0 else "ahead of"
        detail = (
            f"its stamps are {abs(clock.skew_s):.1f} s {side} the odometry's, so it is timed by its arrival"
        )
        yield Finding(part, "note", detail, "synchronise the clocks; if it is really that late, do not drive")


def _battery(bench: Ros2Bench, source: Ros2Robot) -> Finding:
    def is_known() -> bool:
        return bool(bench.state.battery_v) or bench.state.battery_share is not None

    if is_known() or (source.battery.is_published and bench.wait_until(is_known, _BATTERY_PATIENCE_S)):
        return check_battery(bench)
    remedy = "a mission will not know when it is low; publish it, or set `ros2.battery_topic`"
    return Finding("battery", "note", f"no charge or voltage comes on {source.battery.topic}", remedy)


def _exercise(bench: Ros2Bench) -> Iterator[Finding]:
    findings = list(check_turning(bench))
    yield from findings
    if findings[0].verdict == "ok":
        yield _timeout(bench)


def _timeout(bench: Ros2Bench) -> Finding:
    """Fall silent in a slow turn, since the governor counts on the robot's stopping by itself."""
    state, stated_s = bench.state, bench.settings.ros2.command_timeout_s
    start_rad = state.odometry.heading_rad
    turn_rad_s = min(TURN_RAD_S, _LONGEST_RUN_ON_RAD / (stated_s + _GRACE_S))
    if turn_rad_s < _SLOWEST_RAD_S:
        return Finding("timeout", "note", f"not checked: in {stated_s:g} s it would turn too far")
    for _ in bench.cycles(_RUN_UP_S):
        bench.turn(turn_rad_s)
    silent_from_s = bench.now_s
    has_stopped = bench.wait_until(lambda: abs(state.turn_rad_s) < turn_rad_s / 2, stated_s + _GRACE_S)
    silent_s = bench.now_s - silent_from_s
    bench.turn(0.0)
    turn_to(bench, start_rad)
    if has_stopped:
        return Finding("timeout", "ok", f"it stopped by itself {silent_s:.1f} s after the last command")
    return Finding(
        "timeout",
        "FAIL",
        f"it was still turning {silent_s:.1f} s after the last command, so a cut link would not stop it",
        "give its driver a timeout for commands, and state that as `ros2.command_timeout_s`",
    )
