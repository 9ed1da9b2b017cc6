"""A building that is larger or smaller than its map. Files and reports always use the map's coordinates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from config.geometry import Point, Pose
from config.mission import Mission
from config.simulation import Simulation
from config.strict import Settings


class MapScale(NamedTuple):
    home: Point  # where the building and its map agree
    error: float = 0.0  # the share by which the building is larger

    def to_map(self, at: Sequence[float]) -> Point:
        shrink = self.error / (1 + self.error)
        return at[0] - (at[0] - self.home[0]) * shrink, at[1] - (at[1] - self.home[1]) * shrink

    def true_mission(self, mission: Mission) -> Mission:
        if not self.error:
            return mission
        floor_map = mission.floor_map
        plan = {name: self._rows(getattr(floor_map, name)) for name in ("lines", "points", "forbidden_lines")}
        plan["forbidden_areas"] = tuple(map(self._rows, floor_map.forbidden_areas))
        zones = {name: self._moved(zone, "area") for name, zone in mission.zones.items()}
        dock = mission.dock and Pose(*self._rows([mission.dock])[0])
        return mission.model_copy(
            update={"floor_map": floor_map.model_copy(update=plan), "zones": zones, "dock": dock}
        )

    def true_simulation(self, simulation: Simulation) -> Simulation:
        update: dict[str, object] = {"obstacles": self._rows(simulation.obstacles)}
        for key, place in (("placed", "at"), ("blockages", "area"), ("patches", "area"), ("kidnaps", "to")):
            if entries := getattr(simulation, key):
                update[key] = tuple(self._moved(entry, place) for entry in entries)
        return simulation.model_copy(update=update)

    def _moved(self, entry: Settings, key: str) -> Any:
        return entry.model_copy(update={key: self._rows([getattr(entry, key)])[0]})

    def _rows(self, rows: Sequence[Sequence[float]]) -> tuple[Any, ...]:
        """Each row is pairs of x and y, perhaps followed by a heading."""
        if not rows:
            return ()
        table = np.array(rows, float)
        pairs = table.shape[1] // 2
        table[:, : 2 * pairs] += (table[:, : 2 * pairs] - self.home * pairs) * self.error
        return tuple(zip(*table.T.tolist(), strict=True))
