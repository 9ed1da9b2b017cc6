"""Which cells of floor show from which viewpoint. A set of cells is the bits of a Python integer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from config.kernels import Floats
from robot_app.planner.scope import Scope
from skills.grids.cells import Indices
from skills.grids.cost_field import CostField
from skills.world.coverage import CLOSE_LOOK_M, Coverage

VIEWPOINTS_PER_SLICE = 50


def _as_set(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Sightlines:
    """Viewpoints are numbered from 1, as `Places` numbers them."""

    def __init__(self, coverage: Coverage, viewpoints: Floats, scope: Scope) -> None:
        self.shows: defaultdict[int, int] = defaultdict(int)
        self._coverage, self._viewpoints, self._scope = coverage, viewpoints, scope
        self._open_floor: CostField | None = None
        self._is_open = np.ones(1 + len(viewpoints), bool)

    def trace(self) -> Iterator[None]:
        """Call this once, first. It pauses after each slice of work."""
        shown = [np.empty(0, np.int64)]
        for x, y in self._viewpoints.tolist():
            shown.append(self._coverage.cells_shown_from(x, y))
            if len(shown) % VIEWPOINTS_PER_SLICE == 0:
                yield
        is_shown = np.zeros(self._coverage.owed.size, bool)
        is_shown[np.concatenate(shown)] = True
        self._cells, self._bit_of_cell = np.flatnonzero(is_shown), np.cumsum(is_shown) * is_shown - 1
        self._sees = np.zeros((len(shown), len(self._cells)), bool)
        yield
        for place, cells in enumerate(shown):
            self._sees[place, self._bit_of_cell[cells]] = True
            self.shows[place] = _as_set(self._sees[place])
        self._is_wanted = self._scope.wants_now(self._coverage.centres(self._cells))
        self._seeable, self._seeable_now = np.ones((2, len(self._cells)), bool)

    def unseen(self, *, cut_off_too: bool = False) -> int:
        """The unsearched cells that show from any viewpoint."""
        seeable = self._seeable if cut_off_too else self._seeable_now
        return _as_set((self._coverage.owed.take(self._cells) > 0) & seeable & self._is_wanted)

    def viewpoints_of(self, bit: int) -> Indices:
        return (self._sees[:, bit] & self._is_open).nonzero()[0]

    def is_open(self, place: int) -> bool:
        return bool(self._is_open[place])

    def keep_to(self, open_floor: CostField | None) -> None:
        """Leave out, for now, the viewpoints that this does not reach."""
        if open_floor is not self._open_floor:
            self._open_floor = open_floor
            self._is_open[1:] = np.isfinite(open_floor.at_each(self._viewpoints)) if open_floor else True
            self._sees[self._is_open].any(axis=0, out=self._seeable_now)

    def retrace(self, place: int) -> None:
        """Strike off what obstacles, found since, hide from a viewpoint."""
        is_hidden = self._sees[place].copy()
        is_hidden[self._bits(self._coverage.cells_shown_from(*self._viewpoints[place - 1].tolist()))] = False
        if len(bits := np.flatnonzero(is_hidden)):
            self._strike_off(np.full_like(bits, place), bits)

    def abandon(self, place: int) -> None:
        if self.shows[place]:
            bits = np.flatnonzero(self._sees[place])
            self._strike_off(np.full_like(bits, place), bits)

    def heed_close_looks(self) -> None:
        """Strike off, for far viewpoints, the cells that have failed to show from afar."""
        bits = np.flatnonzero(np.isfinite(self._coverage.within_m.take(self._cells)))
        places, columns = self._sees[:, bits].nonzero()
        offsets_m = self._viewpoints[places - 1] - self._coverage.centres(self._cells[bits[columns]])
        is_far = np.hypot(*offsets_m.T) > CLOSE_LOOK_M
        self._strike_off(places[is_far], bits[columns[is_far]])

    def _bits(self, cells: Indices) -> Indices:
        bits = self._bit_of_cell.take(cells)
        return np.asarray(bits[bits >= 0], np.intp)

    def _strike_off(self, places: Indices, bits: Indices) -> None:
        self._sees[places, bits] = False
        for place in np.unique(places).tolist():
            self.shows[place] = _as_set(self._sees[place])
        bits = np.unique(bits)
        sees = self._sees[:, bits]
        self._seeable[bits], self._seeable_now[bits] = sees.any(axis=0), sees[self._is_open].any(axis=0)
