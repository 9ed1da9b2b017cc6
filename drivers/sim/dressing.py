"""What a real office adds to a still frame: floor marks, patches of light, legs, feet and odd things.

A frame shows little of an office, so these are put in view far more often than a mission meets them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from config.floor_map import outline
from config.geometry import Point, Pose
from drivers.sim.conditions import FloorConditions
from drivers.sim.designs import design_litter
from drivers.sim.office.people import RADIUS_M, person_mesh
from drivers.sim.office.solids import Solid
from drivers.sim.optics import meshes
from drivers.sim.optics.decor import DESK_HEIGHT_M, SEAT_HEIGHT_M, Decor, draw_colour
from drivers.sim.optics.marks import Marks, dapple
from drivers.sim.optics.scene import Light, Part, yaw
from drivers.sim.optics.textures import Texture
from drivers.sim.things import Thing

Footprint = tuple[Point, float]  # the centre and the radius of the floor that something covers
_SEEN_FLOOR_M2 = 20.0
_PATTERNS = (Texture.PLAIN, Texture.PLAIN, Texture.LABEL, Texture.DRAWERS, Texture.STRIPES, Texture.WOOD)


class Dressing:
    """`spot_in_view` draws a place on the floor. `taken` is where the loose things lie."""

    def __init__(
        self, spot_in_view: Callable[[], Point], taken: Sequence[Footprint], rng: np.random.Generator
    ) -> None:
        self._spot_in_view, self._taken, self._rng = spot_in_view, taken, rng

    def marks(self, floor: Part, conditions: FloorConditions) -> list[Part]:
        rng = self._rng
        room = Pose(0.0, 0.0, rng.uniform(0, math.tau))

        def spot() -> Point:
            return room.to_local(*self._spot_in_view())

        def area(least_m: float, most_m: float) -> tuple[float, float, float, float]:
            """A rectangle with a corner in view."""
            (x, y), (long_m, wide_m) = spot(), rng.uniform(least_m, most_m, 2)
            return x, y, x + long_m, y + wide_m

        marks = Marks(floor, spot, rng)
        if rng.random() < conditions.other_floor_share:
            marks.other_floor(np.array(outline(area(3, 8)), np.float32)[:, :2].copy())
        for _ in range(rng.binomial(conditions.stains, 0.15)):
            marks.stain()
        for _ in range(rng.binomial(conditions.rugs, 0.2)):
            marks.rug()
        if conditions.is_taped and rng.random() < 0.5:
            marks.tape([area(0.4, 1.2) for _ in range(rng.integers(1, 3))])
        for _ in range(rng.binomial(conditions.stains, 0.06)):  # stickers, mats and flat sheets
            marks.patch(area(0.03, 0.3), _any_colour(rng))
        return [
            part._replace(
                position=(*room.to_world(*part.position[:2]), part.position[2]),
                orientation=yaw(room.heading_rad),
            )
            for part in marks.parts()
        ]

    def light(self, light: Light, conditions: FloorConditions) -> Light:
        if self._rng.random() < 0.5:
            return light
        patches = conditions.sunlight, conditions.hard_shadow
        return dapple(light, *patches, _SEEN_FLOOR_M2, self._spot_in_view, self._rng)

    def legs(self, decor: Decor, chairs: int) -> list[Part]:
        """Chairs and open desks. Half of them have a leg 1 to 10 cm from a loose thing."""
        rng, parts = self._rng, []
        for _ in range(rng.binomial(chairs, 0.15)):
            corner = Pose(*self._spot_in_view(), rng.uniform(0, math.tau))
            if self._taken and rng.random() < 0.5:
                at, reach_m = self._taken[int(rng.integers(len(self._taken)))]
                away = Pose(*at, corner.heading_rad + math.pi / 4)
                corner = Pose(*away.to_world(reach_m + rng.uniform(0.03, 0.12), 0.0), corner.heading_rad)
            is_chair = rng.random() < 0.7
            sides = outline((0, 0, 0.38, 0.38) if is_chair else (0, 0, 1.3, 0.6))
            faces = [(*corner.to_world(*side[:2]), *corner.to_world(*side[2:])) for side in sides]
            legs = tuple(face[:2] for face in faces)
            piece = (
                Solid("chair", faces, SEAT_HEIGHT_M) if is_chair else Solid("furniture", faces, DESK_HEIGHT_M)
            )
            if all(self._is_free(leg, 0.02) for leg in legs):
                parts += decor.on_legs(faces, legs, piece.leg_m, piece.height_m, rng)
        return parts

    def partition(self, decor: Decor) -> list[Part]:
        """The end of a wall, such as a door's jamb. Its skirting board can look like a cup's sleeve."""
        end = Pose(*self._spot_in_view(), self._rng.uniform(-2, 2))
        length_m, thickness_m = self._rng.uniform(0.3, 3), self._rng.uniform(0.08, 0.2)
        sides = outline((0, -thickness_m / 2, length_m, thickness_m / 2))
        faces = [(*end.to_world(*side[:2]), *end.to_world(*side[2:])) for side in sides]
        spots = (end.to_world(along_m, 0.0) for along_m in np.arange(0, length_m, 0.05).tolist())
        return decor.walls(faces) if all(self._is_free(spot, thickness_m / 2) for spot in spots) else []

    def person(self) -> list[Part]:
        at, heading_rad = self._spot_in_view(), self._rng.uniform(0, math.tau)
        part = Part(person_mesh(self._rng), (*at, 0.0), yaw(heading_rad), (0.0, RADIUS_M))
        return [part] if self._is_free(at, RADIUS_M) else []

    def oddment(self) -> list[Part]:
        """A heap of blocks and rounded lumps that is no known thing."""
        rng, at = self._rng, self._spot_in_view()
        size_m, pieces = 0.04 * 6 ** rng.random(), []
        for _ in range(rng.integers(1, 5)):
            sides = size_m * np.exp(rng.uniform(-1.6, 0.3, 3))
            middle = (*rng.normal(0, size_m / 4, 2), sides[2] / 2 + size_m * max(0.0, rng.normal(0, 0.4)))
            if rng.random() < 0.7:
                piece = meshes.box(sides, _any_colour(rng), _PATTERNS[rng.integers(len(_PATTERNS))])
            else:
                piece = meshes.ellipsoid(sides / 2, _any_colour(rng), rng.uniform(0, 0.3))
            piece[:, : meshes.UVS] += np.tile(middle, 4)
            pieces.append(piece)
        part = Part(np.concatenate(pieces), (*at, 0.0), yaw(rng.uniform(0, math.tau)), (0.0, size_m / 3))
        return [part] if self._is_free(at, size_m) else []

    def _is_free(self, spot: Point, radius_m: float) -> bool:
        return all(math.dist(spot, at) > reach_m + radius_m for at, reach_m in self._taken)


def disguised(thing: Thing, rng: np.random.Generator) -> Thing:
    """Gives a cup or a distractor the colours of other litter, so that only its shape tells what it is."""
    if thing.is_litter and (thing.type != "coffeecup" or thing.skin is None):
        return thing
    skin = design_litter(str(rng.choice(("pepsican", "rootbeercan", "coffeecup"))), rng).skin
    if thing.is_litter:
        return replace(thing, skin=skin)
    assert skin is not None
    mesh, (row, column) = thing.mesh.copy(), rng.integers(len(skin), size=2)
    is_main = (mesh[:, meshes.COLOUR] == np.median(mesh[:, meshes.COLOUR]))[:, None]
    np.copyto(mesh[:, meshes.COLOUR : meshes.TEXTURE], skin[row, column, ::-1] / 255, where=is_main)
    return replace(thing, mesh=mesh)


def _any_colour(rng: np.random.Generator) -> meshes.Colour:
    return draw_colour(rng, (0.0, rng.choice((0.15, 1.0))), (0.08, 1.0))
