"""Litter that no library has seen: other labels, sleeves and sizes, crushed cans, and a mission's own kinds.

A can keeps its drink's colours, since nothing else tells the two kinds of can apart.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from config.kinds import Kind
from config.simulation import DISTRACTOR_TYPES, LITTER_TYPES
from drivers.sim.conditions import happens
from drivers.sim.optics import meshes
from drivers.sim.optics.decor import draw_colour
from drivers.sim.optics.meshes import WHITE, Colour, Mesh
from drivers.sim.optics.textures import SIZE, Texture
from drivers.sim.things import ALUMINIUM, CUP_FRICTION_M, PAPER_FRICTION_M, Thing, make_thing

_CAN_SIZES_M = ((0.033, 0.061), (0.033, 0.0575), (0.0265, 0.067), (0.029, 0.05), (0.033, 0.084))  # half sizes
_CAN_SIZE_SHARES = (0.35, 0.25, 0.15, 0.1, 0.15)
_CRUSHED_SHARE = 0.2
_DIET_SHARE = 0.2
_BROWN_SLEEVE_SHARE, _OTHER_SLEEVE_SHARE, _LID_SHARE = 0.45, 0.2, 0.35
_COLOURED_PAPER_SHARE = 0.3
_SIZE_SPREAD, _COLOUR_SPREAD = 0.05, 0.03  # among the items of a described kind
# The side of each round shape and then its top, as shares of its radius and of half its height.
_PROFILES: dict[str, tuple[Sequence[tuple[float, float]], ...]] = {
    "can": ([(0.82, -1), (1, -0.88), (1, 0.8), (0.82, 1)], [(0.82, 1), (0, 1)]),
    "cup": ([(0.7, -1), (1, 1)], [(1, 1), (0.67, -0.9), (0, -0.9)]),
    "bottle": ([(1, -1), (1, 0.25), (0.42, 0.75)], [(0.5, 0.75), (0.5, 1), (0, 1)]),
}


def _label(ground: Colour, inks: Sequence[Colour], rng: np.random.Generator) -> NDArray[np.float32]:
    """Bands, an emblem on each side, and lettering. Columns run once round the item."""
    label = np.tile(np.full((SIZE, 3), ground, np.float32), (SIZE, 1, 1))
    rows, columns = np.indices((SIZE, SIZE), sparse=True)
    for _ in range(rng.integers(3)):
        wave = rng.uniform(0, 30) * np.sin(columns * (2 * np.pi / SIZE) * rng.integers(3) + rng.uniform(0, 7))
        label[np.abs(rows - wave - rng.uniform(20, 236)) < rng.uniform(4, 22)] = rng.choice(inks)
    sides, power = rng.integers(2, 4), rng.choice((1, 2, 6))  # a lozenge, an oval or a panel
    across = np.abs(columns * sides / SIZE % 1 - 0.5) / rng.uniform(0.2, 0.4)
    down = (rows - rng.uniform(90, 165)) / rng.uniform(28, 60)
    emblem = across**power + np.abs(down) ** power
    layers = (down + 1) / 2 if rng.random() < 0.5 else emblem  # stripes or rings
    for number, ink in enumerate(inks):
        label[(emblem < 1) & (layers >= number / len(inks))] = ink
    letters = cv2.resize(rng.random((6, 40)), (SIZE, 30), interpolation=cv2.INTER_NEAREST) > 0.5
    top = rng.choice((25, 200))
    label[top : top + 30][letters] = rng.choice(inks)
    return label


def _can(name: str, ground: Colour, inks: Sequence[Colour], rng: np.random.Generator) -> Thing:
    radius, half = _CAN_SIZES_M[rng.choice(len(_CAN_SIZES_M), p=_CAN_SIZE_SHARES)]
    label = _label(ground, inks, rng)
    label[:10] = label[-8:] = ALUMINIUM
    is_crushed, neck = rng.random() < _CRUSHED_SHARE, 0.82 * radius
    if is_crushed:
        half = max(half * rng.uniform(0.5, 0.85), 1.05 * radius)
    heights = np.linspace(0.007 - half, half - 0.012, 5 if is_crushed else 2).tolist()
    side = meshes.lathe(
        [(neck, -half), *((radius, z) for z in heights), (neck, half)], WHITE, Texture.OWN, 0.3
    )
    if is_crushed:
        _dent(side, half, rng)
    ends = [meshes.lathe(end, ALUMINIUM) for end in ([(0, -half), (neck, -half)], [(neck, half), (0, half)])]
    return Thing(name, np.concatenate([side, *ends]), "cylinder", (radius, radius, half), 0.03, 255 * label)


def _dent(side: Mesh, half_m: float, rng: np.random.Generator) -> None:
    """Pinch the waist and crease it. The rims stay round, and the faces become flat triangles."""
    corners = side[:, : meshes.UVS].reshape(-1, 4, 3)
    around, along = np.arctan2(corners[..., 1], corners[..., 0]), corners[..., 2] / half_m
    pinch = rng.uniform(0.25, 0.55) * np.cos(around) ** 2
    creases = 0.12 * (1 + np.sin(3 * around + rng.uniform(4, 9) * along + rng.uniform(0, 7)))
    corners[..., :2] *= (1 - (pinch + creases) * (1 - along**2))[..., None]
    side[:, : meshes.UVS], side[:, meshes.NORMALS : meshes.COLOUR] = corners.reshape(len(side), -1), 0


def _pepsi(rng: np.random.Generator) -> Thing:
    blue, red = (
        draw_colour(rng, (0.7, 1), (0.4, 0.85), (0.56, 0.66)),
        draw_colour(rng, (0.8, 1), (0.7, 0.9), (0.97, 1)),
    )
    diet = draw_colour(rng, (0, 0.05), (0.7, 0.85) if rng.random() < 0.6 else (0.08, 0.15))
    return _can(
        "pepsican", diet if rng.random() < _DIET_SHARE else blue, (red, (0.94, 0.94, 0.96), blue), rng
    )


def _root_beer(rng: np.random.Generator) -> Thing:
    brown = draw_colour(rng, (0.55, 0.9), (0.22, 0.55), (0.02, 0.08))
    amber = draw_colour(rng, (0.65, 0.95), (0.75, 0.95), (0.06, 0.13))
    cream = draw_colour(rng, (0.12, 0.3), (0.85, 0.97), (0.09, 0.14))
    return _can("rootbeercan", cream if rng.random() < _DIET_SHARE else brown, (cream, amber, brown), rng)


def _cup(rng: np.random.Generator) -> Thing:
    rim, half = rng.uniform(0.035, 0.046), rng.uniform(0.047, 0.068)
    foot = rim * rng.uniform(0.64, 0.74)
    card, printed = draw_colour(rng, (0, 0.08), (0.88, 0.97)), draw_colour(rng, (0.3, 0.9), (0.25, 0.85))
    label = _label(card, [printed], rng) if rng.random() < 0.7 else _label(printed, [card], rng)
    sleeve, top = rng.random(), rng.integers(45, 85)
    if sleeve < _BROWN_SLEEVE_SHARE + _OTHER_SLEEVE_SHARE:
        kraft = draw_colour(rng, (0.4, 0.75), (0.35, 0.72), (0.05, 0.1))
        colour = kraft if sleeve < _BROWN_SLEEVE_SHARE else draw_colour(rng, (0.3, 0.9), (0.2, 0.85))
        label[:] = card
        label[top : top + rng.integers(95, 135)] = colour
    label[:8] = card
    pieces = [
        meshes.lathe([(foot, -half), (rim, half)], WHITE, Texture.OWN),
        meshes.lathe([(0, -half), (foot, -half)], (0.85, 0.83, 0.8)),
    ]
    if rng.random() < _LID_SHARE:
        lid = [(rim, half - 0.007), (rim + 0.002, half), (0.85 * rim, half + 0.008), (0, half + 0.008)]
        pieces.append(meshes.lathe(lid, (0.93,) * 3 if rng.random() < 0.6 else (0.1,) * 3, gloss=0.2))
    else:
        pieces.append(
            meshes.lathe([(rim, half), (foot - 0.001, 0.005 - half), (0, 0.005 - half)], (0.72, 0.68, 0.62))
        )
    return Thing(
        "coffeecup",
        np.concatenate(pieces),
        "cylinder",
        (rim - 0.001, rim - 0.001, half),
        0.02,
        255 * label,
        rolling_friction_m=CUP_FRICTION_M,
    )


def _paper(rng: np.random.Generator) -> Thing:
    radius = rng.uniform(0.027, 0.05)
    saturation = (0.15, 0.45) if rng.random() < _COLOURED_PAPER_SHARE else (0.0, 0.08)
    mesh = meshes.crumpled_ball(radius, draw_colour(rng, saturation, (0.8, 1.05)), rng)
    return Thing("paper", mesh, "sphere", (radius,) * 3, 0.01, rolling_friction_m=PAPER_FRICTION_M)


_DESIGNERS: dict[str, Callable[[np.random.Generator], Thing]] = {
    "pepsican": _pepsi,
    "rootbeercan": _root_beer,
    "coffeecup": _cup,
    "paper": _paper,
}


def design_litter(type_name: str, rng: np.random.Generator) -> Thing:
    return _DESIGNERS[type_name](rng)


def _described(name: str, kind: Kind, rng: np.random.Generator) -> Thing:
    x, y, z = (np.array(kind.extent_m) / 2 * rng.uniform(1 - _SIZE_SPREAD, 1 + _SIZE_SPREAD)).tolist()
    shades = np.divide(kind.colours, 255) + rng.uniform(
        -_COLOUR_SPREAD, _COLOUR_SPREAD, (len(kind.colours), 3)
    )
    ground, *inks = ((red, green, blue) for red, green, blue in shades.clip(0, 1).tolist())
    skin, top = 255 * _label(ground, inks or [ground], rng), (inks or [ground])[-1]
    shape: Literal["cylinder", "sphere", "box"] = "cylinder"
    if kind.shape == "box":
        shape, pieces = "box", [meshes.box((2 * x, 2 * y, 2 * z), WHITE, Texture.OWN)]
    elif kind.shape == "ball":
        outline = [(x * math.cos(angle), x * math.sin(angle)) for angle in np.radians(np.arange(-90, 91, 30))]
        shape, pieces = "sphere", [meshes.lathe(outline, WHITE, Texture.OWN, 0.15)]
    elif kind.shape == "crumpled":
        shape, pieces = "sphere", [meshes.crumpled_ball(x, ground, rng)]
    else:
        side, end = ([(across * x, up * z) for across, up in part] for part in _PROFILES[kind.shape])
        pieces = [
            meshes.lathe([(0, -z), side[0]], ground),
            meshes.lathe(side, WHITE, Texture.OWN, 0 if kind.shape == "cup" else 0.3),
            meshes.lathe(
                end, ALUMINIUM if kind.shape == "can" else top if kind.shape == "bottle" else ground
            ),
        ]
    thing = Thing(name, np.concatenate(pieces), shape, (x, y, z), kind.mass, skin, is_described=True)
    frictions_m = {"cup": CUP_FRICTION_M, "crumpled": PAPER_FRICTION_M}
    return replace(thing, rolling_friction_m=frictions_m.get(kind.shape, thing.rolling_friction_m))


class Assortment:
    """The things that can lie about. A described kind takes the place of a distractor of the same name."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds
        self.litter_types = (*LITTER_TYPES, *kinds)
        self.distractor_types = tuple(name for name in DISTRACTOR_TYPES if name not in kinds)

    def make(self, type_name: str, rng: np.random.Generator, new_design_share: float = 0.0) -> Thing:
        if type_name in self.kinds:
            return _described(type_name, self.kinds[type_name], rng)
        is_new = type_name in LITTER_TYPES and happens(new_design_share, rng)
        return (design_litter if is_new else make_thing)(type_name, rng)

    def distractor(self, rng: np.random.Generator) -> Thing:
        return make_thing(self.distractor_types[rng.integers(len(self.distractor_types))], rng)


BUILT_IN = Assortment({})
