"""Which floor a search is to cover."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.mission import Rectangle

Flags = NDArray[np.bool_]
Spots = NDArray[np.float64]  # rows of x and y


class Scope(NamedTuple):
    covered: tuple[Rectangle, ...] | None = None  # None: everywhere
    avoided: tuple[Rectangle, ...] = ()
    busy: tuple[Rectangle, ...] = ()  # avoided for now, and waited for

    @classmethod
    def of(
        cls,
        rooms: Mapping[str, Rectangle],
        covered: Iterable[str],
        avoided: Iterable[str],
        busy: Iterable[str] = (),
    ) -> Scope:
        """It takes the names of rooms, of which `any` covers the floor outside rooms too."""

        def areas(names: Iterable[str]) -> tuple[Rectangle, ...]:
            return tuple(sorted({rooms[name] for name in names if name in rooms}))

        covered = tuple(covered)
        return cls(None if "any" in covered else areas(covered), areas(avoided), areas(busy))

    def wants(self, spots: Spots) -> Flags:
        """Whether each spot is to be searched and cleared, now or later."""
        is_allowed = ~_inside(self.avoided, spots)
        return is_allowed if self.covered is None else is_allowed & _inside(self.covered, spots)

    def wants_now(self, spots: Spots) -> Flags:
        return self.wants(spots) & ~_inside(self.busy, spots)

    def wants_later(self, spots: Spots) -> Flags:
        return self.wants(spots) & _inside(self.busy, spots)

    def is_near(self, spots: Spots, range_m: float) -> Flags:
        """Whether each spot is within about this range of the rooms that are to be covered."""
        return np.ones(len(spots), bool) if self.covered is None else _inside(self.covered, spots, range_m)

    def bars(self, spots: Spots, margin_m: float) -> Flags:
        """Whether a robot at each spot would be within this of a room that it is to stay out of."""
        return _inside((*self.avoided, *self.busy), spots, margin_m)


def _inside(areas: Iterable[Rectangle], spots: Spots, margin_m: float = 0.0) -> Flags:
    inside = np.zeros(len(spots), bool)
    for area in areas:
        inside |= ((spots >= np.subtract(area[:2], margin_m)) & (spots <= np.add(area[2:], margin_m))).all(
            axis=1
        )
    return inside
