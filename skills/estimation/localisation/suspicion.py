"""Notices that the pose is wrong, by a cumulative sum of the evidence against it."""

STIRRED_NATS, AROUSED_NATS = 7.0, 12.0
MOST_NATS = 1.5  # for one echo, since a wrong pose too may happen to face a wall
REPEATED_SHARE = 0.5  # of the evidence from a thing that has given some before
KEPT_SHARE, SCAN_WEIGHT, POOR_SCAN, FEWEST_RETURNS = 0.99, 15.0, 0.15, 20


class Suspicion:
    def __init__(self) -> None:
        self._nats = 0.0

    @property
    def is_calm(self) -> bool:
        return self._nats == 0

    @property
    def is_stirred(self) -> bool:
        """It is worth searching the floor, while the robot carries on."""
        return self._nats > STIRRED_NATS

    @property
    def is_aroused(self) -> bool:
        """The robot is lost, whatever a search may find."""
        return self._nats > AROUSED_NATS

    def clear(self) -> None:
        self._nats = 0.0

    def note_scan(self, score: float, returns: int) -> None:
        against = SCAN_WEIGHT * (POOR_SCAN * returns - score) / max(returns, FEWEST_RETURNS)
        self._nats = max(KEPT_SHARE * self._nats + against, 0.0)

    def note_echo(self, nats: float, is_repeated: bool) -> None:
        """`nats` is the evidence for the pose."""
        share = REPEATED_SHARE if is_repeated and nats < 0 else 1.0
        self._nats = max(self._nats - share * min(nats, MOST_NATS), 0.0)
