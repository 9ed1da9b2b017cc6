"""Whether a well-formed mission makes sense on its map."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import cv2
import numpy as np

from config.errors import suggest
from config.floor_map import outline
from config.footprint import Footprint
from config.geometry import Pose
from config.mission import Mission, Rectangle, Zone
from config.occupancy import as_array, distances_to_segments, rasterise, why_off_the_floor
from config.reading.complaints import Place
from config.simulation import DISTRACTOR_TYPES, LITTER_TYPES, Simulation

Problems = Iterator[tuple[Place, str]]
_COLLECTS_ALL = re.compile(r"\(\s*collect-trash(\s+(:types\s+)?:?any)?\s*\)", re.IGNORECASE)
_CELL_M = 0.05
_OVERHANG_M = 0.05  # an area may be drawn flush with the outermost wall
_TOUCHING_M = 0.01
_SMALLEST_ZONE_M = 0.1


def find_problems(mission: Mission, simulation: Simulation, forbidden: Sequence[Rectangle] = ()) -> Problems:
    """Each problem's key and cause. Later checks assume that earlier ones found nothing."""
    yield from _unknown_types(simulation)
    yield from _names_taken(mission)
    yield from _outside_map(mission, simulation, forbidden)
    for key, pose in (("home", mission.home), ("dock", mission.dock)):
        if pose:
            yield from _obstructed(mission, simulation, key, pose)
    yield from _zones_obstructed(mission)
    if _COLLECTS_ALL.fullmatch(mission.task):
        yield from _litter_without_zone(mission, simulation)


def _unknown_types(simulation: Simulation) -> Problems:
    for name in sorted(simulation.kinds.keys() & LITTER_TYPES):
        yield ("simulation", "kinds", name), "the simulator has this kind already; give yours another name"
    litter, hint = (*LITTER_TYPES, *simulation.kinds), "(a new kind goes under `kinds`)"
    for name in simulation.litter:
        if name not in litter:
            cause = f"the simulator has no litter {name!r}; {suggest(name, litter)} {hint}"
            yield ("simulation", "litter", name), cause
    for index, item in enumerate(simulation.placed):
        if item.type not in (objects := litter + DISTRACTOR_TYPES):
            cause = f"the simulator has no object {item.type!r}; {suggest(item.type, objects)} {hint}"
            yield ("simulation", "placed", index, "type"), cause


def _names_taken(mission: Mission) -> Problems:
    for name in ("home", "dock") if mission.dock else ("home",):
        if name in mission.places:
            yield ("places", name), f"that name belongs to the mission's `{name}`; choose another"
    for name in ("any", "none"):
        if name in mission.rooms:
            yield ("rooms", name), "that word has its own meaning in RAPs; choose another name"


def _outside_map(mission: Mission, simulation: Simulation, forbidden: Sequence[Rectangle]) -> Problems:
    west, south, east, north = bounds = mission.floor_map.bounds()
    extent = f"x {west:g} to {east:g} and y {south:g} to {north:g} m"
    whole = Zone(area=bounds, takes=())
    coordinates: dict[Place, Sequence[float]] = {("home",): mission.home[:2]}
    coordinates |= {("zones", name): zone.area for name, zone in mission.zones.items()}
    coordinates |= {("dock",): mission.dock[:2]} if mission.dock else {}
    coordinates |= {("places", name): spot for name, spot in mission.places.items()}
    coordinates |= {("rooms", name): area for name, area in mission.rooms.items()}
    coordinates |= {("forbidden", index): area for index, area in enumerate(forbidden)}
    coordinates |= {("simulation", "placed", index): item.at for index, item in enumerate(simulation.placed)}
    for key, areas in (
        ("obstacles", simulation.obstacles),
        ("blockages", [each.area for each in simulation.blockages]),
        ("patches", [each.area for each in simulation.patches or ()]),
    ):
        coordinates |= {("simulation", key, index): area for index, area in enumerate(areas)}
    for place, values in coordinates.items():
        corners = np.reshape(values, (-1, 2))
        # An obstacle may stick out through a wall.
        points = [corners.mean(0)] if place[0] == "simulation" else corners
        if place[0] in ("rooms", "forbidden") or place[:2] == ("simulation", "patches"):
            points = [np.clip((west, south), *corners)]  # these need only overlap the map
        if not all(whole.contains(point, _OVERHANG_M) for point in points):
            written = ", ".join(f"{value:g}" for value in values)
            cause = f"[{written}] is outside the map, which spans {extent}"
            if np.abs(corners).max() >= 200 and all(whole.contains(corner / 1000) for corner in corners):
                cause += "; these look like millimetres, and a mission is in metres"
            yield place, cause


def _obstructed(mission: Mission, simulation: Simulation, key: str, pose: Pose) -> Problems:
    floor_map = mission.floor_map
    obstructions = {
        "a wall or furniture": np.vstack(
            [as_array(floor_map.lines, 4), np.tile(as_array(floor_map.points, 2), 2)]
        ),
        "a forbidden line or area, or the map's edge": as_array(floor_map.fences(), 4),
        "one of the simulation's obstacles": as_array(chain(*map(outline, simulation.obstacles)), 4),
    }
    for what, segments in obstructions.items():
        if Footprint(mission.robot).clearance_m(pose, segments, 0.1) < _TOUCHING_M:
            yield (key,), f"at [{pose.x:g}, {pose.y:g}] the robot would stand in {what}"
    if any(Zone(area=area, takes=()).contains(pose[:2]) for area in simulation.obstacles):
        yield (key,), f"[{pose.x:g}, {pose.y:g}] is inside one of the simulation's obstacles"
    if cause := why_off_the_floor(floor_map, pose[:2]):
        yield (key,), f"[{pose.x:g}, {pose.y:g}] {cause}"


def _zones_obstructed(mission: Mission) -> Problems:
    """Refuses only what is certain: floor counts as open wherever the robot's width fits."""
    if not mission.zones:
        return
    grid = rasterise(mission.floor_map, _CELL_M, forbidden=True)
    roomy = grid.clearance_m() >= mission.robot.body.width_m / 2
    roomy[grid.cells(mission.home[:2])] = True
    regions = cv2.connectedComponents(roomy.view(np.uint8))[1]
    from_home = regions == regions[grid.cells(mission.home[:2])]
    walls, surroundings = as_array(mission.floor_map.lines, 4), {}
    for name, zone in mission.zones.items():
        corners = np.reshape(zone.area, (2, 2))
        narrowest_m = np.ptp(corners, axis=0).min()
        if narrowest_m < _SMALLEST_ZONE_M:
            yield ("zones", name), f"is {narrowest_m:g} m across, too small to put litter in"
        to_walls_m = distances_to_segments(corners.mean(0), walls)
        if (to_walls_m < 0.15 * narrowest_m + 0.01).any():
            yield ("zones", name), "is inside a wall or furniture: one runs through its middle"
        (south, north), (west, east) = grid.cells(corners)
        surroundings[name] = np.s_[max(south - 3, 0) : north + 4, max(west - 3, 0) : east + 4]
    cut_off = [name for name, cells in surroundings.items() if not from_home[cells].any()]
    if not cut_off:
        return
    home, barriers = f"[{mission.home.x:g}, {mission.home.y:g}]", "walls, furniture or forbidden places"
    # Of two floors that do not meet, the smaller is the one that is shut in.
    zone_floor = roomy & np.isin(regions, regions[surroundings[cut_off[0]]])
    if len(cut_off) == len(surroundings) and from_home.sum() < zone_floor.sum():
        yield ("home",), f"{home} is shut in by {barriers}, so every zone is unreachable from it"
    yield ("zones", cut_off[0]), f"is unreachable from home at {home}: {barriers} shut it off"


def _litter_without_zone(mission: Mission, simulation: Simulation) -> Problems:
    taken = {litter_type for zone in mission.zones.values() for litter_type in zone.takes}
    litter: dict[Place, str] = {
        ("simulation", "litter", name): name for name, count in simulation.litter.items() if count
    }
    litter |= {("simulation", "placed", index): item.type for index, item in enumerate(simulation.placed)}
    for place, litter_type in litter.items():
        if litter_type in (*LITTER_TYPES, *simulation.kinds) and litter_type not in taken:
            zones_take = f"the zones take {', '.join(sorted(taken))}" if taken else "there are no zones"
            yield place, f"no zone takes {litter_type}, so it cannot be collected; {zones_take}"
