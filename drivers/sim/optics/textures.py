"""Every surface pattern, drawn once and mip-mapped. The designs on cans and cups are our own."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

SIZE = 256
LEVELS = 9
Pixels = NDArray[np.float32]  # SIZE x SIZE, grey or RGB, 0 to 255


class Texture(IntEnum):
    PLAIN = 0
    CARPET = 1
    CARPET_TILES = 2
    SPECKLED = 3
    VINYL = 4
    WOOD = 5
    WALL = 6
    DRAWERS = 7
    PEPSI = 8
    ROOT_BEER = 9
    CUP = 10
    PAPER = 11
    LABEL = 12
    STRIPES = 13
    MEDALLIONS = 14
    OWN = 15  # the part brings a pattern of its own, which is not in the atlas


def _grain(rng: np.random.Generator, across: float, down: float | None = None) -> Pixels:
    """Noise of unit deviation that tiles, blurred over that many texels."""
    frequency = np.fft.fftfreq(SIZE) * 2 * np.pi
    blur = np.outer(
        np.exp(-0.5 * (frequency * (down or across)) ** 2),
        np.exp(-0.5 * (frequency[: SIZE // 2 + 1] * across) ** 2),
    )
    noise = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIZE, SIZE))) * blur)
    return np.asarray((noise - noise.mean()) / noise.std(), np.float32)


def _floors(rng: np.random.Generator) -> dict[Texture, Pixels]:
    rows, columns = np.indices((SIZE, SIZE))
    half = SIZE // 2
    pile, blotches = _grain(rng, 0.6), _grain(rng, 9)
    chequer = (rows // half + columns // half) % 2
    seams = (rows % half == 0) | (columns % half == 0)
    ribs = _grain(rng, 6, 0.6)
    planks = rng.normal(0, 9, 8)[rows // 32] - 45 * (rows % 32 == 0)
    return {
        Texture.CARPET: 200 + 13 * pile + 3 * blotches,
        Texture.CARPET_TILES: 194
        + 12 * chequer
        + 9 * np.where(chequer, ribs, ribs.T)
        + 6 * pile
        - 25 * seams,
        Texture.SPECKLED: 200 + 16 * _grain(rng, 1.1) + 4 * blotches,
        Texture.VINYL: 205 + 4 * _grain(rng, 3) + 3 * blotches - 55 * seams,
        Texture.WOOD: 200 + 8 * _grain(rng, 14, 0.8) + planks,
    }


def _furnishings(rng: np.random.Generator) -> dict[Texture, Pixels]:
    wall = np.dstack([240 + 1.5 * _grain(rng, 5)] * 3)  # 4.8 m by 2.4 m
    wall[214:223, 30:35] = wall[214:223, 170:178] = 185  # sockets
    wall[175:235, 90:140] = 215  # a radiator
    wall[175:235, 90:140:3] = 165
    wall[80:140, 190:230] = (170, 130, 95)  # a notice board
    wall[90:120, 196:208] = 250
    drawers = 225 + 5 * _grain(rng, 1, 18)
    drawers[:, :3] = drawers[:, 125:128] = drawers[:12] = drawers[240:] = 95
    for top in (12, 88, 164):
        drawers[top : top + 3, :128] = 95
        drawers[top + 18 : top + 24, 45:85] = 70
    label = np.full((SIZE, SIZE), 215, np.float32)
    label[70:150, 40:216] = 255
    label[90:130:14, 60:196] = label[91:130:14, 60:196] = label[200:215] = 110
    return {Texture.WALL: wall, Texture.DRAWERS: drawers, Texture.LABEL: label}


def _litter(rng: np.random.Generator) -> dict[Texture, Pixels]:
    """Columns run once round the object, rows from its top to its base."""
    rows, columns = np.indices((SIZE, SIZE))
    round_rad = columns * (2 * np.pi / SIZE)
    small_print = (columns > 205) & (columns < 245) & (rows % 10 < 4) & (_grain(rng, 1.5) > -0.4)

    pepsi = np.full((SIZE, SIZE, 3), (22, 62, 170), np.float32)
    wave = rows - 16 * np.sin(2 * round_rad)
    pepsi[(wave > 84) & (wave <= 120)] = (210, 32, 44)
    pepsi[(wave > 120) & (wave <= 142)] = (240, 240, 244)
    pepsi[small_print & (rows > 165) & (rows < 230)] = (190, 200, 230)

    root_beer = np.full((SIZE, SIZE, 3), (92, 46, 24), np.float32)
    lozenge = np.abs(columns % 128 - 64) / 62 + np.abs(rows - 128) / 66
    root_beer[lozenge < 1] = (226, 150, 44)
    root_beer[lozenge < 0.6] = (242, 224, 180)
    root_beer[(np.abs(rows - 36) < 7) | (np.abs(rows - 222) < 6)] = (226, 150, 44)
    root_beer[small_print & (rows > 180) & (rows < 212)] = (220, 195, 150)
    for can in (pepsi, root_beer):
        can[:12] = can[246:] = (190, 192, 198)

    cup = np.full((SIZE, SIZE, 3), (240, 236, 226), np.float32)
    cup[84:176] = (34, 112, 78)
    cup[np.hypot((columns % 85 - 42) / 13, (rows - 130) / 24) < 1] = (226, 222, 200)
    cup[10:14] = (190, 186, 178)

    text = (rows % 18 < 3) & (_grain(rng, 2) > 0) & (_grain(rng, 30) > 0)
    paper = 243 - 55 * (np.abs(_grain(rng, 16)) < 0.07) - 70 * text
    return {Texture.PEPSI: pepsi, Texture.ROOT_BEER: root_beer, Texture.CUP: cup, Texture.PAPER: paper}


def _rugs(rng: np.random.Generator) -> dict[Texture, Pixels]:
    rows, columns = np.indices((SIZE, SIZE))
    pile = 10 * _grain(rng, 0.6)[..., None]
    yarns = np.array([(235, 235, 235), (90, 90, 110), (255, 190, 120), (150, 170, 200)], np.float32)
    rings = (np.abs(rows - SIZE // 2) + np.abs(columns - SIZE // 2)) // 24
    return {Texture.STRIPES: yarns[rows // 32 % 4] + pile, Texture.MEDALLIONS: yarns[rings % 4] + pile}


def mip_map(pattern: Pixels) -> NDArray[np.uint8]:
    """[texel, BGR]: its levels end to end, largest first."""
    given, sides = pattern.clip(0, 255).astype(np.uint8), (SIZE >> level for level in range(LEVELS))
    bgr = cv2.cvtColor(given, cv2.COLOR_RGB2BGR if given.ndim == 3 else cv2.COLOR_GRAY2BGR)
    levels = (cv2.resize(bgr, (side, side), interpolation=cv2.INTER_AREA) for side in sides)
    return np.asarray(np.concatenate([level.reshape(-1, 3) for level in levels]), np.uint8)


@cache
def atlas() -> NDArray[np.uint8]:
    """[texture, texel, BGR]"""
    rng = np.random.default_rng(0)
    plain = {Texture.PLAIN: np.full((SIZE, SIZE), 255, np.float32)}
    patterns = plain | _floors(rng) | _furnishings(rng) | _litter(rng) | _rugs(rng)
    return np.array([mip_map(patterns[texture]) for texture in sorted(patterns)])
