"""A set of posed meshes under one light, and the noisy camera that photographs it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point, Pose, Vector
from drivers.sim.optics import raster, reflection, shading
from drivers.sim.optics.meshes import TEXTURE, UVS, Mesh
from drivers.sim.optics.textures import Pixels, Texture, atlas, mip_map

_VALUES = FRAME_HEIGHT * FRAME_WIDTH * 3
_NOISE_LEVELS = 2.6  # standard deviation, of 255
_EXPOSURE_FLICKER = 0.02
_LONGEST_BLUR_PX = 31.0
_ROUNDING = np.full(_VALUES, 0.5, np.float32)  # in place of noise
_lens_table = lru_cache(maxsize=2)(shading.lens_table)
Quaternion = tuple[float, float, float, float]


def yaw(heading_rad: float) -> Quaternion:
    return math.cos(heading_rad / 2), 0.0, 0.0, math.sin(heading_rad / 2)


class Part(NamedTuple):
    mesh: Mesh  # about the part's own origin
    position: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = (1.0, 0.0, 0.0, 0.0)
    shadow: tuple[float, float] = (0.0, 0.0)  # half length and radius of the capsule that casts it
    opaque_wall: bool = False  # nothing shows over it; its first face runs along its foot
    is_flat: bool = False  # it is floor, or lies flat on it, so it takes shadows and reflections
    skin: Pixels | None = None  # the pattern for its faces of `Texture.OWN`


@dataclass(frozen=True)
class Light:
    field: NDArray[np.float32]  # brightness at [north, east]
    origin: Point
    cell_m: float
    towards_sun: Vector
    gains: Vector  # exposure and colour cast: blue, green, red


@cache
def _noise() -> NDArray[np.float32]:
    """Each frame takes a stretch from a random place, which is far cheaper than drawing afresh."""
    return np.random.default_rng(0).normal(0.5, _NOISE_LEVELS, 4 * _VALUES).astype(np.float32)


@cache
def _whole_noise() -> NDArray[np.uint8]:
    """About 128."""
    return (_noise() + 128).astype(np.uint8)


def _smear(length_px: float) -> NDArray[np.float64]:
    """A box filter of that length, which need not be whole."""
    half_px = min(max(length_px, 1.0), _LONGEST_BLUR_PX) / 2
    reach = math.ceil(half_px - 0.5)
    return np.array([min(half_px + 0.5 - abs(tap), 1.0) / (2 * half_px) for tap in range(-reach, reach + 1)])


class Scene:
    """The floor is the first part. Move a part by writing its row of `poses`: position, then quaternion."""

    def __init__(
        self, parts: Sequence[Part], light: Light, gloss: float = 0.0, distortion: float = 0.0
    ) -> None:
        self.brightness = 1.0  # a factor on all the light
        self._light, self._gloss, self._distortion = light, gloss, distortion
        self._lens, self._columns = _lens_table(distortion), reflection.blank_columns()
        self._faces = np.concatenate([part.mesh for part in parts])
        self.poses = np.array([(*part.position, *part.orientation) for part in parts], float)
        ends = np.cumsum([len(part.mesh) for part in parts])
        firsts = np.concatenate([[0], ends[:-1]])
        furthest = np.linalg.norm(self._faces[:, :UVS].reshape(-1, 4, 3), axis=2).max(1)
        traits = [(*part.shadow, part.opaque_wall, part.is_flat) for part in parts]
        self._parts = np.column_stack([firsts, ends, np.maximum.reduceat(furthest, firsts), traits])
        skins: list[NDArray[np.uint8]] = []
        for part, first, end in zip(parts, firsts, ends, strict=True):
            if part.skin is not None:
                textures = self._faces[first:end, TEXTURE]
                textures[textures == Texture.OWN] += len(skins)
                skins.append(mip_map(part.skin))
        self._atlas = np.concatenate([atlas(), skins]) if skins else atlas()
        self._owners = np.zeros(raster.SAMPLES_DOWN * raster.SAMPLES_ACROSS, np.int32)
        self._scratch = (
            np.empty((4, 4)),
            np.empty(raster.SIGHT_LINES),
            np.empty(len(self._owners), np.float32),
        )
        self._shaders = raster.blank_shaders(len(self._faces))
        self._tables = shading.blank_tables()
        self._shadow = np.empty(FRAME_HEIGHT * FRAME_WIDTH, np.float32)

    def photograph(
        self,
        robot: Pose,
        view: CameraView,
        rng: np.random.Generator,
        balance: Vector = (1.0, 1.0, 1.0),
        swept_rad: Point = (0.0, 0.0),
    ) -> NDArray[np.uint8]:
        """A BGR frame from the camera of a robot at that pose.

        `balance` is the camera's own gains. `swept_rad` is its pan and tilt while the shutter is open.
        """
        light, (across_px, down_px) = self._light, view.focal_px
        # The corners see further.
        focal = across_px / (1 + self._distortion), down_px / (1 + self._distortion)
        eye = (*robot.to_world(view.camera.lens_forward_m, 0.0), view.camera.lens_height_m)
        axes = _turned(view.axes, robot.heading_rad, 1.0)
        _, reach, nearness = self._scratch
        reach[:], nearness[:], self._owners[:], self._shadow[:] = raster.UNOBSTRUCTED_M, 0, 0, 1
        buffers = self._owners, self._shaders, self._shadow
        raster.resolve_visibility(
            self._faces, self._parts, self.poses, eye, axes, focal, light.towards_sun, self._scratch, *buffers
        )

        cell_m, (blue, green, red) = light.cell_m, light.gains
        grid_eye = (eye[0] - light.origin[0]) / cell_m, (eye[1] - light.origin[1]) / cell_m, 0.0
        grid_axes = _turned(view.axes, robot.heading_rad, 1 / cell_m)
        exposure = self.brightness * (1 + _EXPOSURE_FLICKER * rng.standard_normal())
        gains = blue * exposure * balance[0], green * exposure * balance[1], red * exposure * balance[2]
        blur_px = swept_rad[0] * across_px, swept_rad[1] * down_px
        is_blurred, noise_from = max(blur_px) > 1, int(rng.random() * 3 * _VALUES)
        noise = _ROUNDING if is_blurred else _noise()[noise_from:]
        image = np.empty(_VALUES, np.uint8)
        shading.expose(
            *buffers,
            grid_eye,
            grid_axes,
            focal,
            self._lens,
            self._atlas,
            light.field,
            gains,
            noise,
            self._tables,
            image,
        )
        if self._gloss:
            reflection.reflect(image, self._owners, self._shaders, self._lens, self._gloss, self._columns)
        frame = image.reshape(FRAME_HEIGHT, FRAME_WIDTH, 3)
        if is_blurred:  # the sensor's noise comes after that
            grain = _whole_noise()[noise_from : noise_from + _VALUES].reshape(frame.shape)
            smeared = cv2.filter2D(frame, -1, np.outer(_smear(blur_px[1]), _smear(blur_px[0])))
            cv2.addWeighted(smeared, 1, grain, 1, -128, frame)
        return frame

    def parts_seen(self) -> NDArray[np.int16]:
        """Which part the last photograph showed at each of its 240x320 samples; -1 for none."""
        parts = self._shaders[:, raster.PART].astype(np.int16)
        return parts.take(self._owners).reshape(raster.SAMPLES_DOWN, raster.SAMPLES_ACROSS)


def _turned(axes: raster.Axes, heading_rad: float, scale: float) -> raster.Axes:
    cos, sin = scale * math.cos(heading_rad), scale * math.sin(heading_rad)
    right, down, ahead = ((cos * x - sin * y, sin * x + cos * y, scale * z) for x, y, z in axes)
    return right, down, ahead
