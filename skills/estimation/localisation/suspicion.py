"""Notices that the pose is wrong, by a cumulative sum over the verdicts on the latest echoes."""

import math
from collections import deque

from config.geometry import Point
from skills.estimation.sonar_model import BEHIND, EXPLAINED, HEMMED_IN_M, LONG, MIRRORED, SHORT

KEPT_SHARE, LIMIT = 0.99, 9.0
# Near, short echoes alone never reach the limit, since boxes that are not on the map may stand all round.
WEIGHTS = {EXPLAINED: -0.8, SHORT: 0.09, BEHIND: 0.09}
FAR_SHORT_WEIGHT, MISSING_WEIGHT = 0.22, 0.7
# Of all echoes, the least share that is usual for these verdicts, and their share when the robot is lost.
STRAY_SHARES = {LONG: (0.03, 0.15), MIRRORED: (0.035, 0.3)}
LEAST_WEIGHT = 0.1
SAME_THING_M, REMEMBERED_STRAYS = 0.3, 24
REPEATED_SHARES = {SHORT: 0.4, BEHIND: 0.4, MIRRORED: 0.6, LONG: 1.0}
FIRST_ECHOES, USUAL_ECHOES = 20, 1000
SCAN_WEIGHT, POOR_SCAN, FEWEST_RETURNS = 4.0, 0.15, 20


class Suspicion:
    """A long echo counts for less where phantoms are common, so a poor sonar is not forever lost."""

    def __init__(self) -> None:
        self._sum, self._echoes = 0.0, FIRST_ECHOES
        self._shares = {verdict: when_lost / 2 for verdict, (_, when_lost) in STRAY_SHARES.items()}
        self._strays: deque[Point] = deque(maxlen=REMEMBERED_STRAYS)

    @property
    def is_aroused(self) -> bool:
        return self._sum > LIMIT

    def clear(self) -> None:
        self._sum = 0.0

    def note_missing_echo(self, spot: Point) -> None:
        """A sonar that has never heard anything says nothing by its silence."""
        if self._echoes > FIRST_ECHOES:
            self._sum += MISSING_WEIGHT * (REPEATED_SHARES[LONG] if self._is_repeated(spot) else 1)

    def note_scan(self, score: float, returns: int) -> None:
        weight = SCAN_WEIGHT * (POOR_SCAN * returns - score) / max(returns, FEWEST_RETURNS)
        self._sum = max(KEPT_SHARE * self._sum + weight, 0.0)

    def note(self, verdict: int, range_m: float, spot: Point) -> None:
        if verdict in STRAY_SHARES:
            least, when_lost = STRAY_SHARES[verdict]
            weight = max(math.log(when_lost / max(self._shares[verdict], least)), LEAST_WEIGHT)
        else:
            weight = WEIGHTS[verdict]
        if verdict == SHORT and range_m > HEMMED_IN_M:
            weight = FAR_SHORT_WEIGHT
        if verdict != EXPLAINED and self._is_repeated(spot):
            weight *= REPEATED_SHARES[verdict]
        self._sum = max(KEPT_SHARE * self._sum + weight, 0.0)
        self._echoes = min(self._echoes + 1, USUAL_ECHOES)
        for kind, share in self._shares.items():
            self._shares[kind] += ((verdict == kind) - share) / self._echoes

    def _is_repeated(self, spot: Point) -> bool:
        """One box that is not on the map, or one wall that mirrors, is little reason to doubt twice."""
        if any(math.dist(spot, each) < SAME_THING_M for each in self._strays):
            return True
        self._strays.append(spot)
        return False
