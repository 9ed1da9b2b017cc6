"""The mission's map, as the grids that the robot steers by."""

from functools import cached_property

import numpy as np

from config.floor_map import FloorMap, Segment, sides
from config.geometry import Point
from config.mission import Mission
from config.occupancy import Grid
from skills.grids.cells import CELL_M, Field
from skills.grids.cost_field import costs_from
from skills.grids.field import distance_at, map_fields
from skills.world.body import Body
from skills.world.doorways import find_doorways
from skills.world.walls import walls_field

GUARDED_M = 0.15


class FloorPlan:
    def __init__(self, mission: Mission, body: Body) -> None:
        self.floor_map, self.home = mission.floor_map, mission.home
        corners = [corner for zone in mission.zones.values() for corner in (zone.area[:2], zone.area[2:])]
        # Distances to walls and furniture; and to those, forbidden places and the map's edge.
        self.solid, self.off_limits = map_fields(mission.floor_map, [mission.home[:2], *corners])
        self.fixed = walls_field(mission.floor_map, self.solid)  # `solid` less the furniture
        self.from_home = costs_from(self.off_limits, mission.home[:2], body.passable_m)
        self.forbidden = _unguarded_edges(mission.floor_map, self.solid)
        self._body = body
        # Of a map that is being made: its walls as lines, which are replaced whenever they change.
        self.walls: list[Segment] = []
        self.places = {name: pose[:2] for name, pose in mission.floor_map.places.items()}
        self.places |= mission.places | {"home": mission.home[:2]}
        self.rooms, self.dock = mission.rooms, mission.dock
        if mission.dock:
            self.places["dock"] = mission.dock[:2]

    def name_place(self, name: str, spot: Point) -> None:
        """A name that is taken keeps its place."""
        self.places.setdefault(name, spot)

    @cached_property
    def doorways(self) -> list[Point]:
        return find_doorways(self.solid, self._body.roomy_m)

    def rooms_at(self, x: float, y: float) -> list[str]:
        """Rooms may overlap, as a wing does its offices."""
        return [
            name
            for name, (west, south, east, north) in self.rooms.items()
            if west <= x <= east and south <= y <= north
        ]

    def room_m(self, x: float, y: float) -> float:
        """The distance from a spot to the nearest thing on the map that the robot must keep off."""
        return distance_at(self.off_limits, x, y)

    def beyond_edge_m(self, x: float, y: float) -> float:
        """How far a spot lies outside the map, or 0."""
        grid, west, south = self.solid
        north, east = south + grid.shape[0] * CELL_M, west + grid.shape[1] * CELL_M
        return max(west - x, x - east, south - y, y - north, 0.0)


def _unguarded_edges(floor_map: FloorMap, solid: Field) -> Field | None:
    """Distances, with no cap, to the edges of forbidden places. Those along a wall need no guarding."""
    edges = [
        *floor_map.forbidden_lines,
        *(side for area in floor_map.forbidden_areas for side in sides(area)),
    ]
    if not edges:
        return None
    grid = Grid(np.zeros(solid[0].shape, bool), solid[1:], CELL_M)
    grid.draw(edges)
    grid.occupied[solid[0] < GUARDED_M] = False
    return (grid.clearance_m() - np.float32(CELL_M / 2), *solid[1:]) if grid.occupied.any() else None
