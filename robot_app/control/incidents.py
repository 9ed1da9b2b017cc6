"""What went wrong on the way, each episode once."""

import math
from itertools import compress
from typing import Any

from config.geometry import Pose, wrap_angle
from raps.trace import TraceEvent
from skills.world.world import World

MOST_INCIDENTS = 1000
WRONG_START = (0.5, math.radians(20))
CHECKING_S = 10.0  # a start that is not confirmed by then counts as being lost
SETTLING_S = 2.0  # the first fix may be rough, so the start is judged for this long after it

_DETAILS = {
    "link-lost": "the robot sent no status",
    "sonar-silent": "no sonar answered",
    "laser-silent": "the laser sent no scan",
    "camera-lost": "the camera sent no new picture",
    "too-dark": "the picture was too dark to show the floor",
    "too-bright": "the picture was too bright to show the floor",
    "head-stuck": "the camera head did not obey (if it is not a Sony, or is fixed, put"
    " `camera: {head: fixed}` and its `fixed_tilt_deg` in the robot file)",
    "lost": "the robot did not know where it was",
    "unsure-of-position": "the position may have been more than 0.3 m out",
    "bump": "a bumper was pressed",
    "stall": "a wheel stalled",
    "emergency-stop": "the robot was held by an emergency stop",
    "battery-low": "the battery was low",
}


class Incidents:
    def __init__(self, world: World, start: Pose) -> None:
        self._world, self._start = world, start
        self._past: list[dict[str, Any]] = []
        self._since_s: dict[str, float] = {}
        self._has_connected = self._has_started = False
        self._judge_start_until_s = -math.inf

    def watch(self, conditions: list[str], trace: list[TraceEvent]) -> None:
        """Call it once a cycle, with those conditions of `_DETAILS` that the world does not show."""
        world, state, now_s = self._world, self._world.state, self._world.observation.time_s
        self._has_connected |= state.connected
        if not self._has_connected:
            return
        if not (self._has_started or world.position.lost):
            self._has_started, self._judge_start_until_s = True, now_s + SETTLING_S
        if now_s < self._judge_start_until_s:
            self._check_start()
        is_lost = world.position.lost and (self._has_started or world.clock_s > CHECKING_S)
        flags = is_lost, state.front_bumped or state.rear_bumped, state.stalled
        present = [*conditions, *world.impairments, *compress(("lost", "bump", "stall"), flags)]
        for kind in [kind for kind in self._since_s if kind not in present]:
            since_s = self._since_s.pop(kind)
            self._note(since_s, kind, f"{_DETAILS[kind]} for {now_s - since_s:.1f} s")
        for kind in present:
            self._since_s.setdefault(kind, self._onset_s(kind))
        for event in trace:
            if event.kind == "error":
                self._note(now_s, "error", event.details["message"])

    @property
    def ongoing(self) -> list[str]:
        return [f"{kind}: {_DETAILS[kind]}" for kind in self._since_s]

    def listed(self) -> list[dict[str, Any]]:
        lasting = [
            _incident(since_s, kind, f"{_DETAILS[kind]}, until the end")
            for kind, since_s in self._since_s.items()
        ]
        return sorted([*self._past, *lasting], key=lambda incident: incident["seconds"])

    def _onset_s(self, kind: str) -> float:
        """A silence is noticed some time after it began."""
        world, now_s = self._world, self._world.observation.time_s
        last_heard_s = {
            "link-lost": world.state.status_time_s,
            "sonar-silent": world.sonar_heard_s,
            "laser-silent": world.laser_heard_s,
            "camera-lost": now_s - world.camera.silent_s,
        }
        return last_heard_s.get(kind, now_s)

    def _check_start(self) -> None:
        world = self._world
        expected = self._start.compose(world.state.odometry)
        off_m, off_rad = math.dist(expected[:2], world.pose[:2]), abs(wrap_angle(expected[2] - world.pose[2]))
        if off_m > WRONG_START[0] or off_rad > WRONG_START[1]:
            detail = f"the robot found itself {off_m:.1f} m and {math.degrees(off_rad):.0f} degrees from home"
            self._note(world.observation.time_s, "wrong-start", detail)
            self._judge_start_until_s = -math.inf

    def _note(self, seconds: float, kind: str, detail: str) -> None:
        if len(self._past) == MOST_INCIDENTS:
            kind, detail = "many-more", "there were too many to list; the log has them all"
        if len(self._past) <= MOST_INCIDENTS:
            self._past.append(_incident(seconds, kind, detail))


def _incident(seconds: float, kind: str, detail: str) -> dict[str, Any]:
    return {"seconds": round(seconds, 1), "kind": kind, "detail": detail}
