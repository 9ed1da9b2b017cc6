"""The litter that the robot knows of."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from config.geometry import Point

CONFIRMING_HITS, CLOSE_LOOKS = 3, 6
USUAL_HEIGHT_M, TALLEST_M = 0.128, 0.175


class Silhouette(NamedTuple):
    """A detection's box, as an upright board on the floor."""

    foot: Point
    width_m: float
    height_m: float


@dataclass(eq=False)
class Item:
    id: str
    position: Point
    variance_m2: float
    votes: dict[str, float] = field(default_factory=dict)
    hits: float = 0
    misses: int = 0
    best_score: float = 0.0
    height_m: float = 0.0  # as it last seemed from near
    # Each is a type and its score.
    close_looks: deque[tuple[str, float]] = field(default_factory=lambda: deque(maxlen=CLOSE_LOOKS))
    taken_from: Point | None = None  # where it was first picked up
    was_sought: bool = False  # once, after it went missing
    delivered_to: str | None = None  # by this robot, which then needs no camera to know of it
    named: str | None = None  # its type, if someone has said what it is
    # This follows `position` in steps, so that jitter wakes no reader.
    marked_at: Point = (math.inf, math.inf)

    @property
    def type(self) -> str:
        return self.named or self.looks_like

    @property
    def looks_like(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def confidence(self) -> float:
        """The mean score of its type in the latest looks from close by; 0 until there have been two."""
        if self.named:
            return 1.0
        scores = [score * (kind == self.type) for kind, score in self.close_looks]
        return sum(scores) / len(scores) if len(scores) > 1 else 0.0

    @property
    def confirmed(self) -> bool:
        return self.hits >= CONFIRMING_HITS


@dataclass
class Litter:
    items: dict[str, Item] = field(default_factory=dict)  # those on the floor, by id
    load: Item | None = None  # what the gripper holds
    deliveries: list[Item] = field(default_factory=list)
    last_seen: list[Silhouette] = field(default_factory=list)  # in the last frame that was recognised

    @property
    def load_top_m(self) -> float:
        """How tall the load is, or may be."""
        return min(max(self.load.height_m, USUAL_HEIGHT_M), TALLEST_M) if self.load else 0.0

    def near(self, spot: Point, radius_m: float) -> list[Item]:
        return [item for item in self.items.values() if math.dist(item.position, spot) < radius_m]
