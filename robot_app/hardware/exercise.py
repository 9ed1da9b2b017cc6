"""The doctor's checks that move a Pioneer: gripper, camera head, and a small turn on the spot."""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from drivers.state import GripperState
from robot_app.hardware.findings import Finding
from robot_app.hardware.turning import check_turning
from robot_app.hardware.workbench import Workbench

_PADDLE_PATIENCE_S = 8.0
_LIFT_S = 1.0
_PAN_RAD = math.radians(10)
_STILL_RAD = math.radians(1)


def exercise(bench: Workbench, has_camera: bool) -> Iterator[Finding]:
    if bench.settings.gripper.fitted and bench.state.gripper is not None:
        yield _paddles(bench)
        yield _lift(bench)
    if not bench.settings.camera.is_fixed:
        yield _head(bench) if has_camera else _unseen_head(bench)
    if bench.state.motors_enabled:
        yield from check_turning(bench)


def _await_switches(bench: Workbench, test: Callable[[GripperState], bool], patience_s: float) -> bool:
    return bench.wait_until(lambda: bench.state.gripper and test(bench.state.gripper), patience_s)


def _paddles(bench: Workbench) -> Finding:
    bench.client.move_gripper("close")
    closed = _await_switches(bench, lambda now: now.left_pressed and now.right_pressed, _PADDLE_PATIENCE_S)
    bench.client.move_gripper("open")
    if _await_switches(bench, lambda now: now.fully_open, _PADDLE_PATIENCE_S) and closed:
        return Finding("paddles", "ok", "closed and opened")
    detail = f"they did not {'open' if closed else 'close'}"
    return Finding("paddles", "FAIL", detail, "clear what jams them; check the gripper's power and switches")


def _lift(bench: Workbench) -> Finding:
    gripper = bench.settings.gripper
    travel_s = gripper.lift_travel_m / gripper.lift_speed_m_s + 2

    def lower() -> bool:
        bench.client.move_gripper(lift="lower")
        bench.wait_until(lambda: False, _LIFT_S)  # the one switch is also pressed at the top
        return _await_switches(bench, lambda now: now.lift_at_end, travel_s)

    lower()
    bench.client.move_gripper(lift=_LIFT_S)
    rose = _await_switches(bench, lambda now: not now.lift_at_end, 2 * _LIFT_S)
    if lower() and rose:
        return Finding("lift", "ok", "rose and came down")
    detail = f"it did not {'come down' if rose else 'rise'}"
    return Finding("lift", "FAIL", detail, "clear what jams it; check the gripper's power and limit switch")


def _unseen_head(bench: Workbench) -> Finding:
    if bench.state.head_answers:
        return Finding("head", "ok", "it answers")
    return Finding("head", "note", "no Sony head answers", "add --camera, to see whether it moves")


def _head(bench: Workbench) -> Finding:
    (ahead, view), (left, _) = bench.photograph(0.0, 0.0), bench.photograph(_PAN_RAD, 0.0)
    bench.photograph(0.0, 0.0)
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32) for image in (ahead, left)]
    window = cv2.createHanningWindow(greys[0].shape[::-1], cv2.CV_32F)
    (shift_px, _), _ = cv2.phaseCorrelate(greys[0], greys[1], window)
    seen_rad = math.atan2(shift_px, view.focal_px[0])
    detail = (
        f"a pan of {math.degrees(_PAN_RAD):.0f} degrees moved the picture by {math.degrees(seen_rad):.1f}"
    )
    if math.isclose(seen_rad, _PAN_RAD, rel_tol=0.2):
        return Finding("head", "ok", detail)
    if abs(seen_rad) < _STILL_RAD:
        remedy = (
            "check the VISCA cable to the AUX port; for a webcam or another make of head, "
            "put `camera: {head: fixed, fixed_tilt_deg: ...}` in the robot file"
        )
        answer = "answers but" if bench.state.head_answers else "gives no answer and"
        return Finding("head", "FAIL", f"it {answer} does not obey: {detail}", remedy)
    remedy = "face something with detail; check `camera.horizontal_fov_deg`, and that it is not zoomed in"
    return Finding("head", "FAIL", detail, remedy)
