"""Labelled frames of the simulator's litter, as the robot meets it, and the papers' five views of it."""

import math
from typing import NamedTuple

import numpy as np

from config.errors import InputError
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Pose
from config.robot import RobotSettings
from drivers.sim.designs import BUILT_IN, Assortment
from drivers.sim.studio import LITTER_TYPES, Label, Placement, Still, shoot
from models.fitting.building import from_frames
from models.fitting.fit import Progress, Schedule
from models.fitting.scenes import Example, Scene
from models.library import Library

CAPTURE_STREAM = 0xCA97  # first in every seed here, which keeps these frames apart from all others
PAPER_VIEWS = ((0.5, -10.0), (0.5, 0.0), (1.0, 0.0), (1.5, 0.0), (2.0, 0.0))  # distance, tilt in degrees
_LEAST_SHOWING = 0.6  # of an object's pixels, for it to be an example
_SMALL_LITTER_RADIUS_M = 0.033
_ALARMS_PER_SCENE = 0.002  # few, as real rooms are harder than the invented ones that it has learnt
_INSPECTED_FRAMES = 10_000  # an inspector would learn fewer by heart
_REALISMS = (0.0, 1.0, 1.0, 0.0, 1.0, 0.5, 1.0)
_DISGUISED_SHARE, _DISGUISED_WITHIN_M = 0.2, 1.2  # further off, shape shows too little


class _Spot(NamedTuple):
    range_m: float  # from the lens
    bearing_rad: float


def capture_simulated(
    robot: RobotSettings, assortment: Assortment, frames: int, seed: int, progress: Progress
) -> Library:
    """Fits a library to rendered frames. The more `frames` there are, the longer it is fitted."""
    scenes = _training_scenes(robot, assortment, frames + frames // 10, seed, progress)
    verifier_steps, inspector_steps = (
        (7 * frames // 4,) * 2 if frames >= _INSPECTED_FRAMES else (5 * frames // 2, 0)
    )
    schedule = Schedule(3 * frames // 2, verifier_steps, frames // 8, _ALARMS_PER_SCENE, inspector_steps)
    return from_frames(
        paper_views(seed, robot, assortment), scenes[:frames], schedule, progress, seed, scenes[frames:]
    )


def add_simulated(
    base: Library, robot: RobotSettings, assortment: Assortment, frames: int, seed: int, progress: Progress
) -> Library:
    """Teaches a library the assortment's kinds that it lacks. Raises InputError if that cannot be done."""
    if base.cascade.search.sizes_m is None or not {*LITTER_TYPES} <= {*base.types} <= {
        *assortment.litter_types
    }:
        raise InputError(
            f"the library has {', '.join(base.types)}; only one that was made in the simulator, of kinds "
            "that the mission describes, can be added to. `models capture` makes one afresh"
        )
    if not (new_types := [kind for kind in assortment.kinds if kind not in base.types]):
        raise InputError("simulation.kinds: the mission describes no kind of litter that the library lacks")
    scenes = _training_scenes(robot, assortment, frames, seed, progress)
    views = [view for view in paper_views(seed, robot, assortment) if view.examples[0].type in new_types]
    schedule = Schedule(
        frames, frames, frames // 8, _ALARMS_PER_SCENE, frames if base.cascade.inspector else 0
    )
    return from_frames(views, scenes, schedule, progress, seed, base=base)


def _training_scenes(
    robot: RobotSettings, assortment: Assortment, frames: int, seed: int, progress: Progress
) -> list[Scene]:
    scenes = []
    for index in range(frames):
        realism = _REALISMS[index % len(_REALISMS)]
        still = random_still(
            (CAPTURE_STREAM, seed, 1 + index), robot, realism, assortment, is_tricky=realism > 0
        )
        scenes.append(as_scene(still, assortment))
        progress("Rendering frames", (index + 1) / frames)
    return scenes


def random_still(
    seed: tuple[int, ...],
    robot: RobotSettings,
    realism: float,
    assortment: Assortment = BUILT_IN,
    *,
    is_tricky: bool = False,
) -> Still:
    """Renders litter near and far, upright and lying, alone, touching, by walls and cut off by the frame.

    A tricky frame has more than the simulator's offices: oddments, fittings, and near things in disguise.
    """
    rng = np.random.default_rng((*seed, 0))
    pan_rad = rng.uniform(-1.5, 1.5) if rng.random() < 0.4 else 0.0
    tilt_rad = math.radians(min(0.0, max(-25.0, rng.uniform(-27, 4))))
    lens = Pose(robot.camera.lens_forward_m, 0.0, 0.0)
    nearest_m = max(0.2, 0.8 * robot.camera.lens_height_m / math.tan(math.radians(19) - tilt_rad))
    furthest_m = rng.choice((0.8, 1.5, 3.3, 3.3, 5.0))
    if tilt_rad < math.radians(-20):
        furthest_m = min(furthest_m, robot.camera.lens_height_m / math.tan(-tilt_rad - math.radians(19)))
    spots: list[_Spot] = []
    for _ in range(rng.integers(3, 9)):
        if spots and rng.random() < 0.2:
            near = Pose(0.0, 0.0, spots[-1].bearing_rad).to_world(spots[-1].range_m, 0.0)
            x, y = Pose(*near, rng.uniform(0, math.tau)).to_world(rng.uniform(0.085, 0.16), 0.0)
            spot, is_free = _Spot(math.hypot(x, y), math.atan2(y, x)), True
        else:
            range_m = rng.uniform(nearest_m**0.5, furthest_m**0.5) ** 2
            spot = _Spot(range_m, pan_rad + rng.uniform(-0.44, 0.44))
            is_free = all(_are_apart(spot, other) for other in spots)
        if is_free and spot.range_m >= nearest_m:
            spots.append(spot)
    placements = []
    for range_m, bearing_rad in spots:
        at = lens._replace(heading_rad=bearing_rad).to_world(range_m, 0.0)
        kind = str(rng.choice(assortment.litter_types if rng.random() < 0.6 else assortment.distractor_types))
        distance_m = math.dist(at, (robot.gripper.tip_m, 0.0))
        is_lying, is_occluded = rng.random() < 0.3, rng.random() < 0.06
        is_disguised = is_tricky and range_m < _DISGUISED_WITHIN_M and rng.random() < _DISGUISED_SHARE
        placements.append(Placement(kind, distance_m, bearing_rad, None, is_lying, is_occluded, is_disguised))
    return shoot(
        seed,
        placements,
        pan_rad=pan_rad,
        tilt_rad=tilt_rad,
        lighting=rng.uniform(0.4, 1.6),
        distractors=0,
        wall_behind_m=rng.uniform(0.05, 0.2) if rng.random() < 0.25 else None,
        realism=realism,
        oddments=int(rng.integers(4)) if is_tricky else 0,
        fittings=int(rng.integers(6)) if is_tricky else 0,
        robot=robot,
        assortment=assortment,
    )


def _are_apart(one: _Spot, other: _Spot) -> bool:
    """Tells whether neither hides much of the other."""
    return abs(one.bearing_rad - other.bearing_rad) > 0.045 / one.range_m + 0.045 / other.range_m


def as_scene(still: Still, assortment: Assortment = BUILT_IN) -> Scene:
    examples, ignored, decoys = [], [], []
    for label in (*still.labels, *still.distractors):
        if label.box is None:
            continue
        if label.type not in assortment.litter_types:
            decoys.append(label.box)
        elif shows_enough(label, still.true_view, _least_radius_m(label.type, assortment)):
            examples.append(Example(label.type, label.box, label.floor_position))
        else:
            ignored.append(label.box)
    return Scene(still.image, tuple(examples), tuple(ignored), view=still.true_view, decoys=tuple(decoys))


def _least_radius_m(kind: str, assortment: Assortment) -> float:
    """Returns the radius of a disc that looks about as large as the kind does from its narrowest side."""
    if kind not in assortment.kinds:
        return _SMALL_LITTER_RADIUS_M
    width_m, depth_m, height_m = assortment.kinds[kind].extent_m
    return min(_SMALL_LITTER_RADIUS_M, math.sqrt(min(width_m, depth_m) * height_m) / 2)


def shows_enough(label: Label, view: CameraView, radius_m: float = _SMALL_LITTER_RADIUS_M) -> bool:
    """Tells whether its middle is in the frame, and it shows a fair share of what litter so large would."""
    middle = view.pixel(*label.floor_position, 0.035)
    if middle is None or not (0 <= middle[0] <= FRAME_WIDTH and 0 <= middle[1] <= FRAME_HEIGHT):
        return False
    range_m = math.dist(label.floor_position, (view.camera.lens_forward_m, 0.0))
    radius_px = radius_m * view.focal_px[0] / math.hypot(range_m, view.camera.lens_height_m)
    return bool(np.count_nonzero(label.mask) >= max(5, _LEAST_SHOWING * math.pi * radius_px**2))


def paper_views(seed: int, robot: RobotSettings, assortment: Assortment = BUILT_IN) -> list[Scene]:
    """Renders each type alone and straight ahead, at the papers' distances and tilts."""
    views = []
    for kind in assortment.litter_types:
        for distance_m, tilt_deg in PAPER_VIEWS:
            still = shoot(
                (CAPTURE_STREAM, seed),
                [Placement(kind, distance_m, 0.0, 0.0)],
                tilt_rad=math.radians(tilt_deg),
                distractors=0,
                backdrop=False,
                robot=robot,
                assortment=assortment,
            )
            views.append(as_scene(still, assortment))
    return [view for view in views if view.examples]  # a small kind may not show from afar
