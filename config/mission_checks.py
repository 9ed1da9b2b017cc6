"""Whether a well-formed mission makes sense on its map."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from config.floor_map import outline
from config.footprint import Footprint
from config.mission import DEFAULT_TASK, Mission, Zone
from config.occupancy import distances_to_segments, rasterise
from config.simulation import LITTER_TYPES, Simulation
from config.yaml_file import Place

Problems = Iterator[tuple[Place, str]]
_CELL_M = 0.05
_OVERHANG_M = 0.05  # an area may be drawn flush with the outermost wall
_TOUCHING_M = 0.01
_SMALLEST_ZONE_M = 0.1


def find_problems(mission: Mission, simulation: Simulation) -> Problems:
    """Each problem's key and cause. Later checks assume that earlier ones found nothing."""
    yield from _outside_map(mission, simulation)
    yield from _home_obstructed(mission, simulation)
    yield from _zones_obstructed(mission)
    if mission.task == DEFAULT_TASK:
        yield from _litter_without_zone(mission, simulation)


def _outside_map(mission: Mission, simulation: Simulation) -> Problems:
    west, south, east, north = bounds = mission.floor_map.bounds()
    extent = f"x {west:g} to {east:g} and y {south:g} to {north:g} m"
    whole = Zone(area=bounds, takes=())
    coordinates: dict[Place, Sequence[float]] = {("home",): mission.home[:2]}
    coordinates |= {("zones", name): zone.area for name, zone in mission.zones.items()}
    coordinates |= {("simulation", "placed", index): item.at for index, item in enumerate(simulation.placed)}
    coordinates |= {
        ("simulation", "obstacles", index): area for index, area in enumerate(simulation.obstacles)
    }
    coordinates |= {
        ("simulation", "blockages", index): box.area for index, box in enumerate(simulation.blockages)
    }
    for place, values in coordinates.items():
        corners = np.reshape(values, (-1, 2))
        # An obstacle may stick out through a wall.
        points = [corners.mean(0)] if place[0] == "simulation" else corners
        if not all(whole.contains(point, _OVERHANG_M) for point in points):
            written = ", ".join(f"{value:g}" for value in values)
            cause = f"[{written}] is outside the map, which spans {extent}"
            if np.abs(corners).max() >= 200 and all(whole.contains(corner / 1000) for corner in corners):
                cause += "; these look like millimetres, and a mission is in metres"
            yield place, cause


def _home_obstructed(mission: Mission, simulation: Simulation) -> Problems:
    floor_map, home = mission.floor_map, mission.home
    obstructions = {
        "a wall or furniture": [*floor_map.lines, *(point + point for point in floor_map.points)],
        "a forbidden line or area, or the map's edge": floor_map.fences(),
        "one of the simulation's obstacles": [
            side for area in simulation.obstacles for side in outline(area)
        ],
    }
    for what, segments in obstructions.items():
        if Footprint(mission.robot).clearance_m(home, np.reshape(segments, (-1, 4)), 0.1) < _TOUCHING_M:
            yield ("home",), f"at [{home.x:g}, {home.y:g}] the robot would stand in {what}"
    if any(Zone(area=area, takes=()).contains(home[:2]) for area in simulation.obstacles):
        yield ("home",), f"[{home.x:g}, {home.y:g}] is inside one of the simulation's obstacles"
    if any(
        cv2.pointPolygonTest(np.array(area, np.float32), home[:2], False) > 0
        for area in floor_map.forbidden_areas
    ):
        yield ("home",), f"[{home.x:g}, {home.y:g}] is inside a forbidden area"


def _zones_obstructed(mission: Mission) -> Problems:
    """Refuses only what is certain: floor counts as open wherever the robot's width fits."""
    if not mission.zones:
        return
    grid = rasterise(mission.floor_map, _CELL_M, forbidden=True)
    roomy = grid.clearance_m() >= mission.robot.body.width_m / 2
    roomy[grid.cells(mission.home[:2])] = True
    regions = cv2.connectedComponents(roomy.view(np.uint8))[1]
    from_home = regions == regions[grid.cells(mission.home[:2])]
    for name, zone in mission.zones.items():
        corners = np.reshape(zone.area, (2, 2))
        narrowest_m = np.ptp(corners, axis=0).min()
        (south, north), (west, east) = grid.cells(corners)
        if narrowest_m < _SMALLEST_ZONE_M:
            yield ("zones", name), f"is {narrowest_m:g} m across, too small to put litter in"
        elif (
            distances_to_segments(corners.mean(0), mission.floor_map.lines) < 0.15 * narrowest_m + 0.01
        ).any():
            yield ("zones", name), "is inside a wall or furniture: one runs through its middle"
        elif not from_home[max(south - 3, 0) : north + 4, max(west - 3, 0) : east + 4].any():
            home = f"home at [{mission.home.x:g}, {mission.home.y:g}]"
            yield (
                ("zones", name),
                f"is unreachable from {home}: walls, furniture or forbidden places shut one of them in",
            )


def _litter_without_zone(mission: Mission, simulation: Simulation) -> Problems:
    taken = {litter_type for zone in mission.zones.values() for litter_type in zone.takes}
    litter: dict[Place, str] = {
        ("simulation", "litter", name): name for name, count in simulation.litter.items() if count
    }
    litter |= {("simulation", "placed", index): item.type for index, item in enumerate(simulation.placed)}
    for place, litter_type in litter.items():
        if litter_type in LITTER_TYPES and litter_type not in taken:
            zones_take = f"the zones take {', '.join(sorted(taken))}" if taken else "there are no zones"
            yield place, f"no zone takes {litter_type}, so it cannot be collected; {zones_take}"
