"""Solids as rows of flat, convex faces, in the layout that the rasteriser reads."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import ConvexHull

from drivers.sim.optics.textures import Texture

# A face has four corners (a triangle repeats its last), then uvs and normals for the first three.
CORNERS, UVS, NORMALS, COLOUR, TEXTURE, GLOSS, FACE_WIDTH = 0, 12, 18, 27, 30, 31, 32
Mesh = NDArray[np.float64]
Colour = tuple[float, float, float]  # red, green and blue factors on the texture
WHITE = (1.0, 1.0, 1.0)
_ROUND_SIDES = 14


def faces(
    corners: ArrayLike,
    colour: Colour,
    texture: Texture = Texture.PLAIN,
    uvs: ArrayLike = ((0, 1), (1, 1), (1, 0)),
    normals: ArrayLike | None = None,
    gloss: float = 0.0,
) -> Mesh:
    """`corners` is [face, 4, xyz], counter-clockwise from outside. Without `normals`, faces shade flat."""
    corners = np.asarray(corners, float)
    mesh = np.empty((len(corners), FACE_WIDTH))
    mesh[:, CORNERS:UVS] = corners.reshape(-1, 12)
    mesh[:, UVS:NORMALS] = np.reshape(uvs, (-1, 6))
    mesh[:, NORMALS:COLOUR] = 0 if normals is None else np.reshape(normals, (-1, 9))
    mesh[:, COLOUR:] = (*colour[::-1], texture, gloss)
    return mesh


_SIDE = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)])
_CUBE = np.array([np.roll(_SIDE * (1, sign, sign), axis, 1) for axis in range(3) for sign in (1, -1)])


def box(size: ArrayLike, colour: Colour, texture: Texture = Texture.PLAIN, at: ArrayLike = (0, 0, 0)) -> Mesh:
    return faces(_CUBE * np.divide(size, 2) + np.asarray(at), colour, texture)


def lathe(
    profile: Sequence[tuple[float, float]],
    colour: Colour,
    texture: Texture = Texture.PLAIN,
    gloss: float = 0.0,
) -> Mesh:
    """A surface turned about z. `profile` lists (radius, z) points, with the outside on its right."""
    turns = np.linspace(0, 1, _ROUND_SIDES + 1)
    turns = np.column_stack([turns[:-1], turns[1:], turns[1:], turns[:-1]])
    cos, sin = np.cos(turns * 2 * np.pi), np.sin(turns * 2 * np.pi)
    top, bottom = max(z for _, z in profile), min(z for _, z in profile)
    bands = []
    for (radius_0, z_0), (radius_1, z_1) in pairwise(profile):
        radii = np.maximum((radius_0, radius_0, radius_1, radius_1), 1e-4)
        heights = np.broadcast_to((z_0, z_0, z_1, z_1), cos.shape)
        outward, upward = np.array([z_1 - z_0, radius_0 - radius_1]) / np.hypot(
            z_1 - z_0, radius_0 - radius_1
        )
        corners = np.dstack([radii * cos, radii * sin, heights])
        uvs = np.dstack([turns, 0.01 + 0.98 * (top - heights) / (top - bottom or 1)])
        normals = np.dstack([outward * cos, outward * sin, np.full_like(cos, upward)])
        bands.append(faces(corners, colour, texture, uvs[:, :3], normals[:, :3], gloss))
    return np.concatenate(bands)


@cache
def _globe() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Evenly spread unit vectors, and the faces between them."""
    count = 56
    heights = np.linspace(-1, 1, 2 * count + 1)[1::2]
    around = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    points = np.column_stack([radii * np.cos(around), radii * np.sin(around), heights])
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return points, triangles[:, (0, 1, 2, 2)]


def ellipsoid(radii: ArrayLike, colour: Colour, gloss: float = 0.0) -> Mesh:
    points, corners = _globe()
    return faces(points[corners] * np.asarray(radii), colour, normals=points[corners[:, :3]], gloss=gloss)


def crumpled_ball(radius: float, colour: Colour, rng: np.random.Generator) -> Mesh:
    points, corners = _globe()
    dented = (points + rng.normal(0, 0.09, points.shape)) * rng.uniform(0.76, 1.2, (len(points), 1))
    dented *= radius * rng.uniform(0.92, 1.12, 3)
    uvs = rng.random((len(corners), 1, 2)) + np.array([(0, 0), (0.3, 0), (0.15, 0.3)])
    mesh = faces(dented[corners], colour, Texture.PAPER, uvs)
    mesh[:, COLOUR:TEXTURE] *= 1 - 0.3 * rng.random((len(mesh), 1)) ** 3  # folds shade one another
    return mesh


def panels(
    segments: ArrayLike, heights: tuple[float, float], colour: Colour, texture: Texture, repeat_m: float
) -> Mesh:
    """[segment, side, face]: both sides of upright sheets along (x1, y1, x2, y2) segments."""
    ends = np.reshape(segments, (-1, 2, 2))
    ends = np.stack([ends, ends[:, ::-1]], 1).reshape(-1, 2, 2)
    corners = np.empty((len(ends), 4, 3))
    corners[..., :2] = ends[:, (0, 1, 1, 0)]
    corners[..., 2] = np.repeat(heights, 2)
    uvs = np.empty((len(ends), 3, 2))
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    uvs[..., 0] = (ends[:, 0].sum(1)[:, None] + lengths[:, None] * (0, 1, 1)) / repeat_m
    uvs[..., 1] = (0.999, 0.999, 0.001)
    return faces(corners, colour, texture, uvs).reshape(-1, 2, FACE_WIDTH)
