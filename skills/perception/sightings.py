"""From the detections in one picture to tracked litter and searched floor."""

import math

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, Point, Pose
from config.kernels import Series
from models.detection import Detection
from skills.estimation.floor_search import FloorSearch
from skills.estimation.tracker import Sighting, Tracker
from skills.grids.cells import Field
from skills.grids.field import clear_share, distance_at, in_sight
from skills.grids.floor_view import FloorView
from skills.world.camera import Calibration, Picture
from skills.world.floor_plan import FloorPlan
from skills.world.litter import Item, Silhouette
from skills.world.world import World

FURTHEST_M = 4.0
GLIMPSE_HITS = 0.5  # less is not worth a second look
WELL_SEEN_VOTES = 2.5  # as many as three good sightings from a metre give
OFF_A_WALL_M = 0.05  # the nearest that an item's middle can be
GRAZED_M = 0.15  # a line to something this near a wall may seem to meet the wall
MOVED_M = 0.3  # so far inside its mapped outline, furniture may not be
TRUSTED_M = 1.3  # from this near, a sighting is surer than the place of furniture


def take_in(
    picture: Picture, detections: list[Detection], world: World, tracker: Tracker, search: FloorSearch
) -> None:
    """Several detectors may offer one picture, and it counts once."""
    floor, lens, solid = picture.floor, picture.lens, world.plan.solid
    if floor is None or picture.exposed_s == tracker.fed_until_s:
        return
    tracker.fed_until_s = picture.exposed_s

    def should_show(item: Item) -> bool:
        """What was seen well may be hard to tell from here, and is not gone while something stands there."""
        if item.votes[item.looks_like] > WELL_SEEN_VOTES and floor.has_thing_at(*item.position):
            return False
        return floor.shows(*item.position, inset_px=14) and in_sight(solid, *lens, *item.position)

    calibration = world.camera.calibration
    whole = [
        each
        for each in detections
        if _shows_its_base(each, picture.hidden_from_row) and not _is_foot_of_something_tall(each, floor)
    ]
    sightings = [
        each for detection in whole if (each := _locate(detection, picture, calibration, world.plan))
    ]
    for item in tracker.observe(lens, sightings, should_show):
        search.reopen(item.position, radius_m=1.2)  # it was kicked or has rolled, and so is not far off
    search.search(floor, picture.floor_level)
    for item in world.litter.items.values():
        if item.hits > GLIMPSE_HITS and not item.confirmed and math.dist(item.position, lens) > 0.7:
            search.look_again(item)


def _is_foot_of_something_tall(detection: Detection, floor: FloorView) -> bool:
    """From afar, the foot of a leg or of a door frame looks like a can."""
    x, y, width, height = detection.box
    middle = floor.tall_to_row[max(int(x + width / 4), 0) : max(int(x + 3 * width / 4), 0) + 1]
    return bool(middle.max(initial=0) > y + height - 2)


def _shows_its_base(detection: Detection, hidden_from_row: Series) -> bool:
    """Range comes from where a thing meets the floor. The robot's own load lies wholly in the hidden part."""
    x, y, width, height = detection.box
    hidden_row = float(hidden_from_row[min(max(int(x + width / 2), 0), FRAME_WIDTH - 1)])
    return y < hidden_row - 3 and y + height < min(hidden_row + 18, FRAME_HEIGHT - 1)


def _locate(
    detection: Detection, picture: Picture, calibration: Calibration, plan: FloorPlan
) -> Sighting | None:
    x, y, width, height = detection.box
    spot = detection.floor_position or picture.view.floor_point(
        x + width / 2, y + height - min(width, height) / 8
    )
    if spot is None:
        return None
    forward_m, left_m = spot
    range_m = math.hypot(forward_m - picture.view.camera.lens_forward_m, left_m)
    seen_at, lens = picture.pose.to_world(forward_m, left_m), picture.lens
    error_m = 0.012 + 0.018 * range_m**2 + (0 if picture.is_steady else 0.04 * range_m)
    height_m = picture.view.camera.lens_height_m
    tilt_error_m = calibration.tilt_error_rad * (height_m + range_m**2 / height_m)
    error_m = math.hypot(error_m, tilt_error_m)
    if range_m > FURTHEST_M or not (position := _on_the_floor(plan, lens, seen_at, error_m)):
        return None
    return Sighting(
        detection.type.casefold(),
        detection.score,
        position,
        range_m,
        error_m,
        _silhouette(detection, picture),
        math.hypot(calibration.pan_error_rad, picture.timing_error_rad) * range_m,
    )


def _on_the_floor(plan: FloorPlan, lens: Point, spot: Point, error_m: float) -> Point | None:
    """Where a sighting may be, given that walls stay put and furniture does not."""
    if math.dist(lens, spot) > TRUSTED_M and (before := _this_side_of(plan.solid, lens, spot, error_m)):
        return before
    is_plausible = distance_at(plan.solid, *spot) < MOVED_M or in_sight(plan.solid, *lens, *spot)
    return _this_side_of(plan.fixed, lens, spot, error_m) if is_plausible else None


def _this_side_of(solid: Field, lens: Point, spot: Point, error_m: float) -> Point | None:
    """What seems to be just in or behind a surface lies in front of it. None if it is too far behind."""
    range_m = math.dist(lens, spot)
    sight = Pose(*lens, math.atan2(spot[1] - lens[1], spot[0] - lens[0]))
    reach_m = range_m + 0.1 + OFF_A_WALL_M / 2  # `clear_share` leaves out the last 10 cm
    share = clear_share(solid, *lens, *sight.to_world(reach_m, 0))
    beyond_m = range_m - share * reach_m
    if share == 1:
        return spot if distance_at(solid, *spot) > 0 else None
    if beyond_m < min(3 * error_m, 2 * GRAZED_M):
        return sight.to_world(min(share * reach_m - OFF_A_WALL_M / 2, range_m), 0)
    return spot if 0 < distance_at(solid, *spot) < GRAZED_M else None


def _silhouette(detection: Detection, picture: Picture) -> Silhouette | None:
    x, y, width, height = detection.box
    foot = picture.view.floor_point(x + width / 2, y + height)
    if foot is None:
        return None
    pixel_m = picture.view.pixel_m(*foot)
    return Silhouette(picture.pose.to_world(*foot), width * pixel_m, height * pixel_m)
