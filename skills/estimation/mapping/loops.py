"""Notices that the robot is somewhere that it has been, and pulls the graph together."""

import math

import numpy as np

from config.geometry import Pose
from config.kernels import Series
from skills.estimation.mapping.keyframes import Keyframes
from skills.estimation.mapping.local_map import Match
from skills.estimation.mapping.pose_graph import Link

RECENT = 12  # keyframes that the tracking itself matches against
EVERY_M, IN_VIEW_M = 0.9, 3.0  # how often it looks for an old keyframe, and how far away
LONG_LOOP_M = 0.7  # a loop that is e times as long is worth a keyframe that is this much further away
AROUND, QUERIED = 8, 5  # keyframes on each side of the old one; and before the newest
FEWEST_SURFELS, MOST_SURFELS = 30, 400
# How far the tracking may have drifted, by the length of the way through the graph.
LEAST_M, DRIFT, WIDEST_M = 0.3, 0.04, 10.0
LEAST_RAD, DRIFT_RAD_M, WIDEST_RAD = 0.06, 0.003, 0.6
WIDE_M = 1.0  # the middle of a wider window is searched again, for a nearer rival
LEAST_OVERLAP, MOST_CONFLICT = 0.35, 0.12  # the second is a share of the first
CLEAR_LEAD, STRAY_CONFLICT = (
    0.06,
    0.04,
)  # by which a match must beat a rival's fit, or a nearer one's conflict
SLIGHT_M, SLIGHT_RAD = 0.25, 0.04  # such a correction needs no second match
NEWEST, POSES_PER_KEYFRAME = 30, 60  # those that it relaxes; and what each keyframe earns for larger ones


class LoopCloser:
    def __init__(self, keyframes: Keyframes) -> None:
        self._keyframes, self._graph = keyframes, keyframes.graph
        self._along_m = np.zeros(0)  # each keyframe's place on the robot's way
        self._apart_m = np.zeros(0)  # and its distance from the newest, through the graph
        self._tried_m = 0.0
        self._allowance = 0  # of poses to relax, which keeps the work in step with the number of keyframes
        self._unconfirmed: Link | None = None
        self.closed = 0

    def follow(self, step_m: float) -> None:
        """Call it after each new keyframe."""
        self._along_m = np.append(self._along_m, self._along_m[-1:].sum() + step_m)
        self._apart_m = np.append(self._apart_m + step_m, 0.0)
        self._allowance += POSES_PER_KEYFRAME
        if self._along_m[-1] < self._tried_m + EVERY_M:
            return
        self._tried_m = self._along_m[-1]
        if (old := self._candidate()) is None or (link := self._match(old)) is None:
            return
        earlier, self._unconfirmed, here = self._unconfirmed, link, self._implied(link)
        if _are_close(here, self._graph[-1]):
            self._close([link], NEWEST)
        elif earlier and _are_close(self._implied(earlier), here):
            self._close([earlier, link], min(self._allowance, len(self._graph)))

    def _candidate(self) -> int | None:
        """An old keyframe that is near, and faces much the same way. A long loop is worth most."""
        poses = self._graph.poses
        apart_m, (east, north, turn) = self._apart_m[: -2 * RECENT], (poses[: -2 * RECENT] - poses[-1]).T
        distances_m = np.hypot(east, north)
        near = np.flatnonzero(distances_m < IN_VIEW_M + _window_m(apart_m) / 2)
        if not len(near):
            return None
        unlikeness = distances_m[near] + 1 - np.cos(turn[near]) - LONG_LOOP_M * np.log(1 + apart_m[near])
        return int(near[unlikeness.argmin()])

    def _match(self, old: int) -> Link | None:
        keyframes, newest = self._keyframes, len(self._keyframes) - 1
        there = keyframes.local_map(old, range(old - AROUND, min(old + AROUND, newest - RECENT) + 1))
        here = keyframes.surface(newest, range(newest - QUERIED, newest + 1)).surfels
        here = np.ascontiguousarray(here[:: len(here) // MOST_SURFELS + 1])
        if len(here) < FEWEST_SURFELS:
            return None
        expected, apart_m = self._graph[old].step_to(self._graph[newest]), self._apart_m[old]
        within_m, within_rad = float(_window_m(apart_m)), min(LEAST_RAD + DRIFT_RAD_M * apart_m, WIDEST_RAD)
        guesses = [*there.peaks(here, expected, within_m, within_rad)]
        if within_m > WIDE_M:
            guesses += there.peaks(here, expected, within_m / 5, within_rad / 2)
        matches = [there.match(here, guess) for guess in guesses]
        best = max(matches, key=lambda match: match.fit)
        pose = best.alignment.pose
        if best.alignment.overlap < LEAST_OVERLAP or best.conflict > MOST_CONFLICT * best.alignment.overlap:
            return None
        if any(_is_rival(each, best, expected) for each in matches):
            return None
        return Link(old, newest, pose, best.alignment.information / 2 + 1e-3 * np.eye(3))

    def _implied(self, link: Link) -> Pose:
        """Where the newest keyframe is, if the link is right."""
        graph = self._graph
        return graph[link.start].compose(link.step).compose(graph[link.end].step_to(graph[-1]))

    def _close(self, links: list[Link], count: int) -> None:
        graph, old = self._graph, links[-1].start
        graph.links += links
        graph.relax(max(len(graph) - count, 1))
        self._allowance -= count
        self._unconfirmed = None
        self.closed += len(links)
        by_link_m = math.hypot(*links[-1].step[:2]) + np.abs(self._along_m - self._along_m[old])
        self._apart_m = np.minimum(self._apart_m, by_link_m)


def _window_m(apart_m: Series) -> Series:
    return np.asarray(np.minimum(LEAST_M + DRIFT * apart_m, WIDEST_M))


def _is_rival(match: Match, best: Match, expected: Pose) -> bool:
    """In a row of like doors, the wrong door may overlap more. So a nearer place need only be possible."""
    spot, best_spot = match.alignment.pose[:2], best.alignment.pose[:2]
    if math.dist(spot, best_spot) < SLIGHT_M:
        return False
    is_nearer = math.dist(spot, expected[:2]) < math.dist(best_spot, expected[:2])
    is_possible = match.conflict < best.conflict + STRAY_CONFLICT
    return match.fit > best.fit - CLEAR_LEAD or (is_nearer and is_possible)


def _are_close(first: Pose, second: Pose) -> bool:
    x, y, turn_rad = first.step_to(second)
    return math.hypot(x, y) < SLIGHT_M and abs(turn_rad) < SLIGHT_RAD
