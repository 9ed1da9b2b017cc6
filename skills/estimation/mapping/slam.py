"""Follows the robot by matching each scan with the last few, and keeps some scans as keyframes."""

import math
from typing import NamedTuple

import numpy as np

from config.geometry import Pose
from config.kernels import Floats
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.mapping.keyframes import Keyframes
from skills.estimation.mapping.local_map import LocalMap, Match, View
from skills.estimation.mapping.loops import RECENT, LoopCloser
from skills.estimation.mapping.pose_graph import Link
from skills.estimation.mapping.surface import Guess
from skills.estimation.mapping.surfels import surfels_of

KEYFRAME_M, KEYFRAME_RAD = 0.3, 0.3  # between one and the next
TURN_AS_M = 0.5  # turning a radian drifts as much as driving so far
FEWEST_SURFELS = 8
USUAL_DROP, CRAWL_M = 0.05, 0.05  # after a greater fall of the fit, or a longer step, it searches a window
LEAST_WINDOW_M, WIDEST_WINDOW_M, LEAST_WINDOW_RAD, WIDEST_WINDOW_RAD = 0.3, 4.0, 0.1, 1.0
BETTER_FIT, FIT_PER_M = 0.04, 0.08  # what a pose must gain to overrule the odometry
_UNMEASURED = Pose(0.4, 0.0, 0.6)  # such a step is as unsure as this one would be


class Fix(NamedTuple):
    """A pose that stays right when the graph moves."""

    keyframe: int
    step: Pose  # from that keyframe


class Slam:
    def __init__(self, start: Pose) -> None:
        self.keyframes, self._start = Keyframes(), start
        self.loops = LoopCloser(self.keyframes)
        self._step = ORIGIN  # from the newest keyframe
        self._recent: LocalMap | None = None
        self._fit, self._last_moved = 1.0, ORIGIN

    @property
    def pose(self) -> Pose:
        return (self.keyframes.graph[-1] if self.keyframes else self._start).compose(self._step)

    @property
    def fix(self) -> Fix:
        return Fix(len(self.keyframes) - 1, self._step)

    def pose_of(self, fix: Fix) -> Pose:
        return self.keyframes.graph[fix.keyframe].compose(fix.step)

    def add(self, moved: Pose, scan: Scan, is_measured: bool = True) -> Fix:
        """Takes the step since the last scan, and a scan in the robot's present frame.

        A step that odometry has not measured is only a hint, and the robot is taken to keep its speed.
        """
        view, before = View(surfels_of(scan), scan.fired_from[:2]), self._step
        if not is_measured:
            moved = Pose(*self._last_moved[:2], moved.heading_rad or self._last_moved.heading_rad)
        self._step = before.compose(moved)
        if self._recent is None:
            self._keep(scan, view, np.eye(3))
        else:
            self._step, information = self._track(
                self._recent, view.surfels, moved if is_measured else _UNMEASURED
            )
            self._last_moved = before.step_to(self._step) if information.any() else ORIGIN
            if math.hypot(*self._step[:2]) > KEYFRAME_M or abs(self._step.heading_rad) > KEYFRAME_RAD:
                self._keep(scan, view, information + _by_odometry(self._step, self._step).information)
        return self.fix

    def finish(self) -> None:
        """Settles the whole graph, which `add` has no time for."""
        self.keyframes.graph.relax()

    def _track(self, recent: LocalMap, surfels: Floats, moved: Pose) -> tuple[Pose, Floats]:
        """Odometry is followed unless another pose fits clearly better: it may slip, or run backwards."""
        if len(surfels) < FEWEST_SURFELS:
            return self._step, np.zeros((3, 3))
        guess, moved_m = _by_odometry(self._step, moved), math.hypot(*moved[:2])
        best = first = recent.match(surfels, guess)
        if first.fit < self._fit - USUAL_DROP or moved_m > CRAWL_M:
            within_m = min(LEAST_WINDOW_M + 2 * moved_m, WIDEST_WINDOW_M)
            within_rad = min(LEAST_WINDOW_RAD + 5 * guess.error_rad, WIDEST_WINDOW_RAD)
            peaks = recent.peaks(surfels, guess.pose, within_m, within_rad)
            rivals = [recent.match(surfels, peak) for peak in peaks if not _is_near(peak.pose, first)]

            def merit(match: Match) -> float:
                x, y, turn_rad = guess.pose.step_to(match.alignment.pose)
                return match.fit - FIT_PER_M * math.hypot(x, y, 2 * turn_rad) + BETTER_FIT * (match is first)

            best = max([first, *rivals], key=merit)
        self._fit = best.fit
        return best.alignment.pose, best.alignment.information

    def _keep(self, scan: Scan, view: View, information: Floats) -> None:
        keyframes, step, index = self.keyframes, self._step, len(self.keyframes)
        keyframes.add(scan, view, self.pose)
        if index:
            keyframes.graph.links.append(Link(index - 1, index, step, information, is_sure=True))
        self.loops.follow(math.hypot(*step[:2]) + TURN_AS_M * abs(step.heading_rad))
        self._step = ORIGIN
        self._recent = keyframes.local_map(index, range(index - RECENT + 1, index + 1))


def _by_odometry(pose: Pose, moved: Pose) -> Guess:
    moved_m, turned_rad = math.hypot(*moved[:2]), abs(moved.heading_rad)
    return Guess(pose, 0.02 + 0.1 * moved_m + 0.03 * turned_rad, 0.03 + 0.05 * moved_m + 0.1 * turned_rad)


def _is_near(pose: Pose, match: Match) -> bool:
    x, y, turn_rad = pose.step_to(match.alignment.pose)
    return math.hypot(x, y) < 0.1 and abs(turn_rad) < 0.03
