"""Litter and distractors: their sizes, weights and looks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from config.geometry import Point
from config.robot import GripperSettings
from config.simulation import LITTER_TYPES
from drivers.sim.optics import meshes
from drivers.sim.optics.decor import draw_colour
from drivers.sim.optics.meshes import WHITE, Colour, Mesh
from drivers.sim.optics.scene import Part, yaw
from drivers.sim.optics.textures import Pixels, Texture

PADDLE_HEIGHT_M = 0.035
PADDLE_CENTRE_M = 0.035  # above the floor, with the lift down
CUP_FRICTION_M, PAPER_FRICTION_M = 0.004, 0.008  # against rolling
ALUMINIUM = (0.76, 0.77, 0.8)


@dataclass(frozen=True, eq=False)
class Thing:
    type: str
    mesh: Mesh  # about its centre, upright
    shape: Literal["cylinder", "sphere", "box"]  # what it collides as
    half_size: tuple[float, float, float]
    mass_kg: float
    skin: Pixels | None = None  # for its faces of `Texture.OWN`
    is_described: bool = False  # it is of a kind of litter that the mission file describes
    rolling_friction_m: float = 0.002

    @property
    def is_litter(self) -> bool:
        return self.is_described or self.type in LITTER_TYPES

    @property
    def can_lie(self) -> bool:
        return self.shape == "cylinder" and self.half_size[2] > self.half_size[0]

    def reach_m(self, lying: bool) -> float:
        """The radius of the floor that it covers."""
        x, y, z = self.half_size
        return math.hypot(x, z) if lying and self.can_lie else math.hypot(x, y) if self.shape == "box" else x

    def resting(self, at: Point, rotation_rad: float, lying: bool, roll_rad: float = 0.0) -> Part:
        """At rest on the floor. Lying, its top points along `rotation_rad`; `roll_rad` turns its design."""
        radius, _, half_height = self.half_size
        shadow = (0.0 if self.shape == "sphere" else half_height, sum(self.half_size[:2]) / 2)
        if not (lying and self.can_lie):
            return Part(self.mesh, (*at, half_height), yaw(rotation_rad), shadow, skin=self.skin)
        total, difference, root = (rotation_rad + roll_rad) / 2, (rotation_rad - roll_rad) / 2, math.sqrt(0.5)
        w, x, y, z = math.cos(total), -math.sin(difference), math.cos(difference), math.sin(total)
        return Part(
            self.mesh, (*at, radius), (root * w, root * x, root * y, root * z), shadow, skin=self.skin
        )


@cache
def _can(name: str, design: Texture) -> Thing:
    side = meshes.lathe(
        [(0.027, -0.061), (0.033, -0.054), (0.033, 0.049), (0.027, 0.061)], WHITE, design, 0.3
    )
    ends = [[(0, -0.061), (0.027, -0.061)], [(0.027, 0.061), (0, 0.061)]]
    mesh = np.concatenate([side, *(meshes.lathe(end, ALUMINIUM) for end in ends)])
    return Thing(name, mesh, "cylinder", (0.033, 0.033, 0.061), 0.03)


@cache
def _cup() -> Thing:
    outside = meshes.lathe([(0.028, -0.053), (0.04, 0.053)], WHITE, Texture.CUP)
    base = meshes.lathe([(0, -0.053), (0.028, -0.053)], (0.85, 0.83, 0.8))
    inside = meshes.lathe([(0.04, 0.053), (0.027, -0.048), (0, -0.048)], (0.72, 0.68, 0.62))
    return Thing(
        "coffeecup",
        np.concatenate([outside, base, inside]),
        "cylinder",
        (0.039, 0.039, 0.053),
        0.02,
        rolling_friction_m=CUP_FRICTION_M,
    )


def _paper(rng: np.random.Generator) -> Thing:
    radius = rng.uniform(0.033, 0.043)
    mesh = meshes.crumpled_ball(radius, draw_colour(rng, (0.0, 0.05), (0.95, 1.05)), rng)
    return Thing("paper", mesh, "sphere", (radius, radius, radius), 0.01, rolling_friction_m=PAPER_FRICTION_M)


def _vivid(rng: np.random.Generator) -> Colour:
    return draw_colour(rng, (0.55, 0.95), (0.5, 0.95))


def _ball(rng: np.random.Generator) -> Thing:
    radius = rng.uniform(0.03, 0.045)
    return Thing("ball", meshes.ellipsoid(radius, _vivid(rng), 0.15), "sphere", (radius,) * 3, 0.06)


def _carton(rng: np.random.Generator) -> Thing:
    x, y, z = rng.uniform(0.04, 0.065), rng.uniform(0.025, 0.04), rng.uniform(0.025, 0.055)
    mesh = meshes.box((2 * x, 2 * y, 2 * z), draw_colour(rng, (0.3, 0.9), (0.45, 0.95)), Texture.LABEL)
    return Thing("carton", mesh, "box", (x, y, z), 0.08)


def _bottle(rng: np.random.Generator) -> Thing:
    radius, half = rng.uniform(0.023, 0.028), rng.uniform(0.07, 0.085)
    body = [(0, -half), (radius, -half), (radius, half - 0.06), (0.011, half - 0.02)]
    cap = [(0.013, half - 0.02), (0.013, half), (0, half)]
    mesh = np.concatenate([meshes.lathe(body, _vivid(rng), gloss=0.3), meshes.lathe(cap, _vivid(rng))])
    return Thing("bottle", mesh, "cylinder", (radius, radius, half), 0.1)


def _stapler(rng: np.random.Generator) -> Thing:
    colour = draw_colour(rng, (0.0, 0.9), (0.1, 0.7))
    base = meshes.box((0.14, 0.036, 0.012), (0.12, 0.12, 0.13), at=(0, 0, -0.024))
    hinge = meshes.box((0.04, 0.03, 0.026), ALUMINIUM, at=(-0.048, 0, -0.005))
    arm = meshes.box((0.135, 0.034, 0.022), colour, at=(0, 0, 0.019))
    return Thing("stapler", np.concatenate([base, hinge, arm]), "box", (0.07, 0.018, 0.03), 0.2)


def _tape(rng: np.random.Generator) -> Thing:
    radius, half = rng.uniform(0.042, 0.055), 0.024
    roll = meshes.lathe([(radius, -half), (radius, half), (0.034, half)], _vivid(rng), gloss=0.2)
    core = meshes.lathe([(0.034, half), (0.034, -half)], (0.6, 0.5, 0.38))
    return Thing("tape", np.concatenate([roll, core]), "cylinder", (radius, radius, half), 0.12)


_MAKERS: dict[str, Callable[[np.random.Generator], Thing]] = {
    "pepsican": lambda _: _can("pepsican", Texture.PEPSI),
    "rootbeercan": lambda _: _can("rootbeercan", Texture.ROOT_BEER),
    "coffeecup": lambda _: _cup(),
    "paper": _paper,
    "ball": _ball,
    "carton": _carton,
    "bottle": _bottle,
    "stapler": _stapler,
    "tape": _tape,
}


def make_thing(type_name: str, rng: np.random.Generator) -> Thing:
    return _MAKERS[type_name](rng)


def open_paddles(gripper: GripperSettings) -> list[Part]:
    """The left and right paddles, open and lowered, in the robot's frame."""
    mesh = meshes.box(
        (gripper.paddle_length_m, gripper.paddle_thickness_m, PADDLE_HEIGHT_M), (0.13, 0.13, 0.14)
    )
    forward, left = (
        gripper.tip_m - gripper.paddle_length_m / 2,
        (gripper.opening_m + gripper.paddle_thickness_m) / 2,
    )
    return [Part(mesh, (forward, side * left, PADDLE_CENTRE_M)) for side in (1, -1)]
