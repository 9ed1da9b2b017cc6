"""Seeded, labelled still frames, through the same renderer, noise and JPEG as a mission's camera.

    still = shoot(7, [Placement("pepsican", distance_m=1.0)], tilt_rad=0.0)
    still.image, still.view, still.labels[0].box

Whatever is left as None is drawn from the seed. `realism` is the simulator's, less the lens's distortion.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from config.floor_map import Segment, outline
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point, Pose
from config.robot import RobotSettings
from config.simulation import DISTRACTOR_TYPES, LITTER_TYPES, Simulation
from drivers.jpeg import decode_jpeg, encode_jpeg
from drivers.sim.conditions import CameraConditions, Conditions, draw_conditions, happens
from drivers.sim.designs import BUILT_IN, Assortment
from drivers.sim.dressing import Dressing, disguised
from drivers.sim.optics.decor import BIN_HEIGHT_M, DESK_HEIGHT_M, FLOORS, Decor
from drivers.sim.optics.exposure import AutoExposure
from drivers.sim.optics.scene import Part, Scene
from drivers.sim.things import Thing, open_paddles

__all__ = ["DISTRACTOR_TYPES", "FLOORS", "LITTER_TYPES", "Label", "Placement", "Still", "shoot"]

_DISTANCES_M = (0.3, 2.5)
_LYING_SHARE = 0.15
_TURNING_SHARE = 0.3
_FASTEST_TURN_RAD_S = 1.6
_ORIGIN = Pose(0.0, 0.0, 0.0)
_DEFAULT_ROBOT = RobotSettings()


@dataclass(frozen=True)
class Placement:
    type: str | None = None  # a litter or distractor type; None: any litter
    distance_m: float | None = None  # from the paddle tips to its centre
    bearing_rad: float | None = None  # from the lens, left of the robot's heading; None: anywhere in view
    rotation_rad: float | None = None  # lying, 0 points its top away along the robot's heading
    lying: bool | None = False
    occluded: bool = False  # a distractor stands partly in front of it
    is_disguised: bool = False  # a cup or a distractor takes the colours of other litter


class Label(NamedTuple):
    type: str
    box: tuple[float, float, float, float] | None  # x, y, width, height of what shows; None if nothing does
    mask: NDArray[np.bool_]  # 120x160: the pixels that it at least half covers
    floor_position: Point  # of its centre, (forward, left) of the axle
    distance_m: float  # from the paddle tips to its centre
    lying: bool


class Still(NamedTuple):
    image: NDArray[np.uint8]  # BGR, decoded from `jpeg`
    jpeg: bytes
    view: CameraView  # as the robot's settings have it
    labels: list[Label]  # one for each placement, in order
    distractors: list[Label]  # those that the seed added, occluders included
    floor_mask: NDArray[np.bool_]
    true_view: CameraView


class _Prop(NamedTuple):
    thing: Thing
    at: Point
    rotation_rad: float
    lying: bool


def shoot(
    seed: int | Sequence[int],
    objects: Sequence[Placement] | None = None,
    *,
    pan_rad: float = 0.0,
    tilt_rad: float = 0.0,
    lighting: float | None = 1.0,
    floor: str | None = None,
    distractors: int | None = None,
    backdrop: bool = True,
    wall_behind_m: float | None = None,
    realism: float = 0.0,
    oddments: int = 0,
    fittings: int = 0,
    robot: RobotSettings = _DEFAULT_ROBOT,
    assortment: Assortment = BUILT_IN,
) -> Still:
    """One frame.

    `objects` None is one to three pieces of litter, `lighting` None is 0.5 to 1.5, and `distractors` None is
    up to two, which hide no object. `floor` is one of `FLOORS`. `backdrop` adds walls, furniture and
    sometimes a cord; the wall is `wall_behind_m` beyond the furthest object. With `realism`, up to so many
    `oddments` lie about, which have no labels, and about so many `fittings` stand further off: chairs,
    desks and the ends of walls.
    """
    rng = np.random.default_rng(seed)
    conditions = draw_conditions(Simulation(realism=realism), robot, rng) if realism else Conditions()
    true_pan_rad = pan_rad + math.radians(conditions.camera.pan_deg)
    view = CameraView(conditions.true_robot(robot).camera, true_pan_rad, tilt_rad)
    decor = Decor(rng, floor)
    if objects is None:
        objects = [Placement(lying=None)] * rng.integers(1, 4)
    stage = _Stage(rng, view, robot.gripper.tip_m, assortment, conditions.new_design_share)
    for placement in objects:
        stage.place(placement)
    for placement, prop in zip(objects, list(stage.props), strict=True):
        if placement.occluded:
            stage.occlude(prop)
    for _ in range(rng.integers(3) if distractors is None else distractors):
        stage.place(Placement(str(rng.choice(assortment.distractor_types)), lying=None))

    parts = [decor.floor(heading_rad=rng.uniform(0, math.tau))]
    parts += [
        thing.resting(at, rotation, lying, rng.uniform(0, math.tau))
        for thing, at, rotation, lying in stage.props
    ]
    scenery, solids = stage.backdrop(decor, wall_behind_m) if backdrop else ([], [])
    light = decor.light((-3, -4, 6, 4), solids, rng.uniform(0.5, 1.5) if lighting is None else lighting)
    if realism:
        taken = [(prop.at, prop.thing.reach_m(prop.lying)) for prop in stage.props]
        dressing = Dressing(stage.spot_in_view, taken, rng)
        scenery += dressing.marks(parts[0], conditions.floor) + dressing.legs(decor, conditions.chairs)
        scenery += dressing.person() if happens(0.15 * realism, rng) else []
        scenery += [part for _ in range(oddments) for part in dressing.oddment()]
        further_off = Dressing(stage.far_spot_in_view, taken, rng)
        for _ in range(fittings):
            scenery += further_off.partition(decor) if happens(0.4, rng) else further_off.legs(decor, 6)
        light = dressing.light(light, conditions.floor)
    scene = Scene(parts + scenery + open_paddles(robot.gripper), light, conditions.floor.gloss)
    jpeg = encode_jpeg(_photograph(scene, view, conditions.camera, rng))
    seen = scene.parts_seen()
    labels = [_label(prop, seen == index, robot.gripper.tip_m) for index, prop in enumerate(stage.props, 1)]
    asked, added = labels[: len(objects)], labels[len(objects) :]
    configured = CameraView(robot.camera, pan_rad, tilt_rad)
    return Still(decode_jpeg(jpeg), jpeg, configured, asked, added, _mask(seen == 0), view)


def _photograph(
    scene: Scene, view: CameraView, camera: CameraConditions, rng: np.random.Generator
) -> NDArray[np.uint8]:
    exposure, swept_rad = AutoExposure(camera.automatic), 0.0
    if camera.automatic:  # it has had a while to settle, and may be turning
        exposure.meter(scene.photograph(_ORIGIN, view, rng), rng.exponential(1.5))
        if rng.random() < _TURNING_SHARE:
            swept_rad = camera.shutter_s * rng.uniform(0, _FASTEST_TURN_RAD_S)
    return scene.photograph(_ORIGIN, view, rng, exposure.gains, (swept_rad, 0.0))


def _mask(samples: NDArray[np.bool_]) -> NDArray[np.bool_]:
    cover = cv2.resize(samples.view(np.uint8) * 4, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_AREA)
    return np.asarray(cover >= 2)


def _label(prop: _Prop, samples: NDArray[np.bool_], tip_m: float) -> Label:
    x, y, width, height = (value / 2 for value in cv2.boundingRect(samples.view(np.uint8)))
    box = (x, y, width, height) if width else None
    return Label(prop.thing.type, box, _mask(samples), prop.at, math.dist(prop.at, (tip_m, 0)), prop.lying)


class _Stage:
    """The floor before a robot at the origin."""

    def __init__(
        self,
        rng: np.random.Generator,
        view: CameraView,
        tip_m: float,
        assortment: Assortment,
        new_design_share: float,
    ) -> None:
        self._rng, self._view, self._tip_m, self._new_design_share = rng, view, tip_m, new_design_share
        self._assortment = assortment
        self._lens = Pose(view.camera.lens_forward_m, 0.0, view.pan_rad)
        self.props: list[_Prop] = []

    def place(self, wish: Placement) -> None:
        rng = self._rng
        kind = wish.type or str(rng.choice(self._assortment.litter_types))
        thing = self._assortment.make(kind, rng, self._new_design_share)
        if wish.is_disguised:
            thing = disguised(thing, rng)
        lying = thing.can_lie and (rng.random() < _LYING_SHARE if wish.lying is None else wish.lying)
        rotation_rad = rng.uniform(0, math.tau) if wish.rotation_rad is None else wish.rotation_rad
        reach_m = thing.reach_m(lying)
        for _ in range(40):
            at = self._spot(wish)
            if self._in_frame(at, reach_m, wish) and not any(
                self._overlap(at, reach_m, prop) for prop in self.props
            ):
                break
        self.props.append(_Prop(thing, at, rotation_rad, lying))

    def occlude(self, prop: _Prop) -> None:
        thing = self._assortment.distractor(self._rng)
        sight = Pose(*prop.at, math.atan2(prop.at[1], prop.at[0] - self._lens.x))
        near_m = prop.thing.reach_m(prop.lying) + thing.reach_m(False)
        aside_m = self._rng.choice((-1, 1)) * self._rng.uniform(0.8, 1.2) * min(thing.half_size[:2])
        self.props.append(
            _Prop(thing, sight.to_world(-near_m, aside_m), self._rng.uniform(0, math.tau), False)
        )

    def backdrop(self, decor: Decor, wall_behind_m: float | None) -> tuple[list[Part], list[Segment]]:
        rng = self._rng
        room = Pose(self._lens.x, 0.0, self._lens.heading_rad + rng.uniform(-0.8, 0.8))
        spots = [room.to_local(*prop.at) for prop in self.props] or [(rng.uniform(0.5, 2), 0.0)]
        clear_m = max(forward for forward, _ in spots) + 0.08
        far_m = clear_m + (rng.exponential(1.8) if wall_behind_m is None else wall_behind_m - 0.08)
        left_m = max(0.3, *(left for _, left in spots)) + 0.1 + rng.exponential(1.5)
        right_m = min(-0.3, *(left for _, left in spots)) - 0.1 - rng.exponential(1.5)

        def box(*area: float) -> list[Segment]:
            return [(*room.to_world(x1, y1), *room.to_world(x2, y2)) for x1, y1, x2, y2 in outline(area)]

        solids = box(-3, right_m, far_m, left_m)
        parts = decor.walls(solids)
        for depth_m, width_m, height_m in ((0.7, 1.4, DESK_HEIGHT_M), (0.3, 0.3, BIN_HEIGHT_M)) * 2:
            if far_m - clear_m > depth_m and rng.random() < 0.6:
                forward, left = (
                    rng.uniform(clear_m, far_m - depth_m),
                    rng.uniform(right_m, left_m) - width_m / 2,
                )
                piece = box(forward, left, forward + depth_m, left + width_m)
                parts += decor.furniture(piece, height_m)
                solids += piece
        if rng.random() < 0.3:
            parts.append(decor.cord(self._spot(Placement()), rng.uniform(0, math.tau)))
        return parts, solids

    def spot_in_view(self) -> Point:
        """Draws a place on the floor, of which the near ones are likelier, as they fill more of a frame."""
        nearest = self._view.floor_point(FRAME_WIDTH / 2, FRAME_HEIGHT)
        nearest_m = max(0.1, math.dist(nearest, (self._tip_m, 0.0))) if nearest else 1.0
        return self._spot(Placement(distance_m=nearest_m + 3 * self._rng.random() ** 2))

    def far_spot_in_view(self) -> Point:
        return self._spot(Placement(distance_m=self._rng.uniform(1.0, 3.8)))

    def _spot(self, wish: Placement) -> Point:
        half_view_rad = math.radians(self._view.camera.horizontal_fov_deg) / 2
        bearing_rad = wish.bearing_rad
        if bearing_rad is None:
            bearing_rad = self._view.pan_rad + self._rng.uniform(-half_view_rad, half_view_rad)
        distance_m = self._rng.uniform(*_DISTANCES_M) if wish.distance_m is None else wish.distance_m
        sight = Pose(self._lens.x, 0.0, bearing_rad)
        tips_along, tips_aside = sight.to_local(self._tip_m, 0.0)
        return sight.to_world(tips_along + math.sqrt(max(distance_m**2 - tips_aside**2, 0.0)), 0.0)

    def _in_frame(self, at: Point, reach_m: float, wish: Placement) -> bool:
        pixel = self._view.pixel(*at)
        if pixel is None:
            return False
        margin = 1.2 * reach_m * self._view.focal_px[0] / math.dist(at, self._lens[:2])
        high_enough = wish.distance_m is not None or pixel[1] < FRAME_HEIGHT - margin / 2
        return high_enough and margin < pixel[0] < FRAME_WIDTH - margin

    def _overlap(self, at: Point, reach_m: float, other: _Prop) -> bool:
        """Whether one would hide part of the other."""
        (x, y), (other_x, other_y) = self._lens.to_local(*at), self._lens.to_local(*other.at)
        widths_rad = reach_m / math.hypot(x, y) + other.thing.reach_m(other.lying) / math.hypot(
            other_x, other_y
        )
        return abs(math.atan2(y, x) - math.atan2(other_y, other_x)) < 1.2 * widths_rad
