"""How much of the floor has been searched, and why the rest has not."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.geometry import COVERAGE_CELL_M, Point
from config.kernels import Floats
from memory import Memory
from robot_app.planner.scope import Scope
from skills.grids.cells import CELL_M, cell_at
from skills.world.interior import find_interior
from skills.world.world import World

SMALLEST_M2 = 0.2  # scraps count in the share, but are not listed
Cells = NDArray[np.bool_]


class SearchAccount:
    def __init__(self, world: World, memory: Memory) -> None:
        self._world, self._memory = world, memory

    def is_left_out(self, spots: Floats) -> Cells:
        """Whether each spot lies outside the rooms that the latest search was to cover."""
        _, covered, avoided = next(iter(self._memory.facts("search-scope")), (None, ("any",), ()))
        return ~Scope.of(self._world.plan.rooms, covered, avoided).wants(spots)

    @property
    def share(self) -> float:
        missed = np.count_nonzero(self._world.coverage.unsearched) + np.count_nonzero(self._unreachable)
        floor = np.count_nonzero(self._world.coverage.searchable) + np.count_nonzero(self._unreachable)
        return float(np.floor(1000 * (1 - missed / max(int(floor), 1))) / 1000)

    def unreachable(self) -> list[dict[str, Any]]:
        """The floor to which the map shows no way. It is known before the start."""
        return self._patches(self._unreachable, "unreachable")

    def unsearched(self, is_finished: bool) -> list[dict[str, Any]]:
        """Each patch of floor that the camera did not search, the largest first."""
        patches = [
            each for why, cells in self._by_cause(is_finished).items() for each in self._patches(cells, why)
        ]
        return sorted(patches, key=lambda patch: -patch["area_m2"])

    def why_unsearched(self, spot: Point, is_finished: bool) -> str | None:
        cell = cell_at(self._world.coverage.grid, COVERAGE_CELL_M, *spot)
        return next((why for why, cells in self._by_cause(is_finished).items() if cells[cell]), None)

    @cached_property
    def _unreachable(self) -> Cells:
        stride = round(COVERAGE_CELL_M / CELL_M)
        return np.asarray(
            find_interior(self._world.plan)[::stride, ::stride] & (self._world.coverage.searchable == 0)
        )

    def _by_cause(self, is_finished: bool) -> dict[str, Cells]:
        """A search that ran to its end left only what it could not get a view of."""
        world, unsearched = self._world, self._world.coverage.unsearched
        cut_short_by = world.camera.blindness or ("not-visited" if world.camera.is_fitted else "no-camera")
        left_out = self.is_left_out(world.coverage.centres(np.arange(unsearched.size))).reshape(
            unsearched.shape
        )
        return {
            "unreachable": self._unreachable,
            "left-out": unsearched & left_out,
            "hidden-or-blocked" if is_finished else cut_short_by: unsearched & ~left_out,
        }

    def _patches(self, cells: Cells, why: str) -> list[dict[str, Any]]:
        labels, _ = ndimage.label(cells)
        patches = []
        for number, area_m2 in enumerate((np.bincount(labels.ravel())[1:] * COVERAGE_CELL_M**2).tolist(), 1):
            if area_m2 >= SMALLEST_M2:
                spots = self._world.coverage.centres(np.flatnonzero(labels == number))
                around = spots[np.hypot(*(spots - spots.mean(axis=0)).T).argmin()].round(1).tolist()
                patches.append({"area_m2": round(area_m2, 1), "around": around, "why": why})
        return sorted(patches, key=lambda patch: -patch["area_m2"])
