"""The rasteriser: which face shows at each of 2x2 samples a pixel, and where shadows fall.

Faces are scanned in homogeneous coordinates, so those that pass behind the lens need no clipping.
A pixel's ray is (across, below, 1) in the camera's (right, down, forward) axes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, Point, Vector
from config.kernels import float_inner, float_kernel
from drivers.sim.optics.meshes import COLOUR, GLOSS, NORMALS, TEXTURE, UVS
from drivers.sim.optics.textures import SIZE

Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Axes = tuple[Vector, Vector, Vector]

SAMPLES_ACROSS, SAMPLES_DOWN = 2 * FRAME_WIDTH, 2 * FRAME_HEIGHT
# A part is a run of faces that move together. Its shadow is that of a capsule along its z axis.
FIRST, END, RADIUS, SHADOW_HALF_LENGTH, SHADOW_RADIUS, OPAQUE_WALL, FLAT = range(7)
# A shader is a visible face: inverse depth, u, v and brightness as functions of the ray, then its material.
U, V, BRIGHTNESS, TINT, PATTERN, BLUR, PART, IS_FLOOR, SHADER_WIDTH = 3, 7, 11, 15, 18, 19, 20, 21, 22
_SMALLEST_PX = 0.35
SIGHT_LINES = 96
UNOBSTRUCTED_M = 1e3


@float_inner
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@float_inner
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@float_inner
def _mix(a: Vector, weight_a: float, b: Vector, weight_b: float) -> Vector:
    return (
        a[0] * weight_a + b[0] * weight_b,
        a[1] * weight_a + b[1] * weight_b,
        a[2] * weight_a + b[2] * weight_b,
    )


@float_inner
def _onto(axes: Axes, a: Vector) -> Vector:
    return _dot(axes[0], a), _dot(axes[1], a), _dot(axes[2], a)


@float_inner
def _read(table: Doubles, row: int, column: int) -> Vector:
    return table[row, column], table[row, column + 1], table[row, column + 2]


@float_inner
def _turn(axis: Vector, w: float, a: Vector) -> Vector:
    """Rotate by the quaternion (w, axis)."""
    return _mix(a, 1.0, _cross(axis, _mix(_cross(axis, a), 1.0, a, w)), 2.0)


@float_inner
def _brightness(normal: Vector, sun: Vector, up: Vector, gloss: float) -> float:
    lit = _dot(normal, sun)
    glint = max(0.0, -0.9 * normal[2] + 0.44 * math.copysign(1.0, sun[0]) * normal[0]) ** 12
    return 0.66 + 0.3 * max(lit, -0.25) + 0.1 * _dot(normal, up) - 0.14 * normal[2] + gloss * glint


@float_inner
def _scan(
    corners: tuple[Vector, Vector, Vector, Vector],
    plane: Vector,
    shader: int,
    focal: Point,
    edges: Doubles,
    nearness: Floats,
    owners: NDArray[np.int32],
) -> bool:
    """Give `shader` the samples at which this face is the nearest so far. False if it covers none."""
    top, bottom = 1e9, -1e9
    for k in range(4):
        corner = corners[k]
        if corner[2] > 1e-3:
            top, bottom = min(top, corner[1] / corner[2]), max(bottom, corner[1] / corner[2])
        else:
            top, bottom = -1e3, 1e3
        # Each edge bounds `across` from one side, as a linear function of `below`.
        a, b, c = _cross(corners[(k + 1) & 3], corner)
        edges[k, 0], edges[k, 1], edges[k, 2], edges[k, 3] = 0.0, -1e3, 0.0, 1e3
        if abs(a) + abs(b) > 1e-12:
            side = 0 if a >= 0 else 2
            a = max(a, 1e-13) if a >= 0 else min(a, -1e-13)
            edges[k, side], edges[k, side + 1] = -b / a, -c / a
    scale_x, scale_y = 2 * focal[0], 2 * focal[1]
    step = np.float32(plane[0] / scale_x)
    covered = False
    first_row = max(0, math.ceil(top * scale_y + FRAME_HEIGHT - 0.5))
    for row in range(first_row, min(SAMPLES_DOWN, math.ceil(bottom * scale_y + FRAME_HEIGHT - 0.5))):
        below = (row + 0.5 - FRAME_HEIGHT) / scale_y
        left, right = -1e3, 1e3
        for k in range(4):
            left = max(left, edges[k, 0] * below + edges[k, 1])
            right = min(right, edges[k, 2] * below + edges[k, 3])
        if left >= right:
            continue
        start = max(0, math.ceil(left * scale_x + FRAME_WIDTH - 0.5))
        end = min(SAMPLES_ACROSS, math.ceil(right * scale_x + FRAME_WIDTH - 0.5))
        first = np.float32(plane[0] * (start + 0.5 - FRAME_WIDTH) / scale_x + plane[1] * below + plane[2])
        for offset in range(end - start):
            sample = np.uint64(row * SAMPLES_ACROSS + start + offset)  # unsigned, so that the loop vectorises
            near, before = first + step * np.float32(np.int32(offset)), nearness[sample]
            owners[sample] = np.int32(shader) if near > before else owners[sample]
            nearness[sample] = max(near, before)
        covered |= end > start
    return covered


@float_inner
def _sight_lines(
    faces: Doubles, parts: Doubles, poses: Doubles, eye: Vector, right: Vector, reach: Doubles
) -> None:
    """How far ahead each of a fan of level lines gets before a wall that hides everything behind it."""
    for part in range(len(parts)):
        if parts[part, OPAQUE_WALL]:
            origin, face = _mix(_read(poses, part, 0), 1.0, eye, -1.0), int(parts[part, FIRST])
            a, b = (
                _mix(origin, 1.0, _read(faces, face, 0), 1.0),
                _mix(origin, 1.0, _read(faces, face, 3), 1.0),
            )
            a_x, a_y = a[0] * right[0] + a[1] * right[1], a[1] * right[0] - a[0] * right[1]
            b_x, b_y = b[0] * right[0] + b[1] * right[1], b[1] * right[0] - b[0] * right[1]
            if max(a_y, b_y) <= 0 or min(a_x - a_y, b_x - b_y) > 0 or max(a_x + a_y, b_x + b_y) < 0:
                continue
            for line in range(SIGHT_LINES):
                slope = (line + 0.5) * (2 / SIGHT_LINES) - 1
                off_a, off_b = a_x - slope * a_y, b_x - slope * b_y
                ahead = a_y + (b_y - a_y) * off_a / (off_a - off_b + 1e-12)
                reach[line] = min(
                    reach[line], ahead if (off_a * off_b <= 0) & (ahead > 0) else UNOBSTRUCTED_M
                )


@float_inner
def _hidden(offset: Vector, radius: float, right: Vector, reach: Doubles) -> bool:
    x, y = offset[0] * right[0] + offset[1] * right[1], offset[1] * right[0] - offset[0] * right[1]
    if y < radius + 0.3:
        return False
    spread = 1.5 * radius / (y - radius)
    first, last = (
        int((x / y - spread + 1) * SIGHT_LINES / 2) - 1,
        int((x / y + spread + 1) * SIGHT_LINES / 2) + 1,
    )
    furthest = 0.0
    for line in range(max(first, 0), min(last + 1, SIGHT_LINES)):
        furthest = max(furthest, reach[line])
    return furthest < y - radius - 0.3


@float_inner
def _cast_shadow(
    a: Vector, b: Vector, radius: float, up: Vector, height: float, focal: Point, shadow: Floats
) -> None:
    """Darken the floor softly round the line from `a` to `b`, which lie on it."""
    along = _mix(b, 1.0, a, -1.0)
    length_squared = _dot(along, along) + 1e-9
    centre, size = _mix(a, 0.5, b, 0.5), 0.5 * math.sqrt(length_squared) + 1.6 * radius
    depth = max(centre[2], 0.05)
    column, row = (
        FRAME_WIDTH / 2 + focal[0] * centre[0] / depth,
        FRAME_HEIGHT / 2 + focal[1] * centre[1] / depth,
    )
    half = 1 + 1.2 * focal[0] * size / max(depth - size, 0.05)
    start, end = max(0, int(column - half)), min(FRAME_WIDTH, int(column + half) + 1)
    for y in range(max(0, int(row - half)), min(FRAME_HEIGHT, int(row + half) + 1)):
        for offset in range(end - start):
            x = np.int32(start + offset)
            ray = ((x + 0.5 - FRAME_WIDTH / 2) / focal[0], (y + 0.5 - FRAME_HEIGHT / 2) / focal[1], 1.0)
            spot = _mix(ray, height / max(-_dot(ray, up), 1e-3), a, -1.0)
            share = min(1.0, max(0.0, _dot(spot, along) / length_squared))
            gap = _mix(spot, 1.0, along, -share)
            cover = max(0.0, 1 - _dot(gap, gap) / (1.6 * radius) ** 2)
            shadow[np.uint64(y * FRAME_WIDTH + start + offset)] *= 1 - (0.55 - 0.2 * share) * cover


@float_kernel
def resolve_visibility(
    faces: Doubles,
    parts: Doubles,
    poses: Doubles,
    eye: Vector,
    axes: Axes,
    focal: Point,
    towards_sun: Vector,
    scratch: tuple[Doubles, Doubles, Floats],
    owners: NDArray[np.int32],
    shaders: Floats,
    shadow: Floats,
) -> None:
    """Fill `owners` with the shader of the nearest face at each sample (0: none), and the floor's `shadow`.

    `poses` holds each part's position and quaternion. The caller has cleared the buffers.
    """
    edges, reach, nearness = scratch
    sun, up = _onto(axes, towards_sun), _onto(axes, (0.0, 0.0, 1.0))
    wide, tall = FRAME_WIDTH / 2 / focal[0], FRAME_HEIGHT / 2 / focal[1]
    _sight_lines(faces, parts, poses, eye, axes[0], reach)
    count = 1
    for part in range(len(parts)):
        offset, radius = _mix(_read(poses, part, 0), 1.0, eye, -1.0), parts[part, RADIUS]
        origin, margin = _onto(axes, offset), 1.4 * radius + 3 * parts[part, SHADOW_RADIUS]
        if abs(origin[0]) > wide * origin[2] + margin or abs(origin[1]) > tall * origin[2] + margin:
            continue
        if radius * focal[0] < _SMALLEST_PX * origin[2] or (
            wide < 0.7 and _hidden(offset, radius, axes[0], reach)
        ):
            continue
        axis, w = _read(poses, part, 4), -poses[part, 3]
        local = (_turn(axis, w, axes[0]), _turn(axis, w, axes[1]), _turn(axis, w, axes[2]))
        if parts[part, SHADOW_RADIUS]:
            spine = _onto(local, (0.0, 0.0, parts[part, SHADOW_HALF_LENGTH]))
            foot, head = _mix(origin, 1.0, spine, -1.0), _mix(origin, 1.0, spine, 1.0)
            foot = _mix(foot, 1.0, sun, -(_dot(foot, up) + eye[2]) / towards_sun[2])
            head = _mix(head, 1.0, sun, -(_dot(head, up) + eye[2]) / towards_sun[2])
            _cast_shadow(foot, head, parts[part, SHADOW_RADIUS], up, eye[2], focal, shadow)
        for face in range(int(parts[part, FIRST]), int(parts[part, END])):
            a = _mix(origin, 1.0, _onto(local, _read(faces, face, 0)), 1.0)
            b = _mix(origin, 1.0, _onto(local, _read(faces, face, 3)), 1.0)
            c = _mix(origin, 1.0, _onto(local, _read(faces, face, 6)), 1.0)
            to_b, to_c = _mix(b, 1.0, a, -1.0), _mix(c, 1.0, a, -1.0)
            normal = _cross(to_b, to_c)
            facing, area_squared = _dot(normal, a), _dot(normal, normal)
            if facing > -1e-14:
                continue
            d = _mix(origin, 1.0, _onto(local, _read(faces, face, 9)), 1.0)
            plane = _mix(normal, 1 / facing, normal, 0.0)
            if not _scan((a, b, c, d), plane, count, focal, edges, nearness, owners):
                continue
            for k in range(3):
                smooth = _read(faces, face, NORMALS + 3 * k)
                flat_weight = 0.0 if _dot(smooth, smooth) else 1 / math.sqrt(area_squared)
                corner_normal = _mix(_onto(local, smooth), 1.0, normal, flat_weight)
                edges[0, k], edges[1, k] = faces[face, UVS + 2 * k], faces[face, UVS + 2 * k + 1]
                edges[2, k] = _brightness(corner_normal, sun, up, faces[face, GLOSS])
                shaders[count, k], shaders[count, TINT + k] = plane[k], faces[face, COLOUR + k]
            towards_b, towards_c = _cross(to_c, normal), _cross(normal, to_b)
            steepest = 0.0
            for k in range(3):
                at_a, at_b, at_c = _read(edges, k, 0)
                slope = _mix(towards_b, (at_b - at_a) / area_squared, towards_c, (at_c - at_a) / area_squared)
                for j in range(3):
                    shaders[count, U + 4 * k + j] = slope[j]
                shaders[count, U + 4 * k + 3] = at_a - _dot(slope, a)
                steepest = max(steepest, _dot(slope, slope) if k < 2 else 0.0)
            # Times depth cubed, this is the texels that a pixel covers.
            shaders[count, BLUR] = steepest * (SIZE / focal[0]) ** 2 * math.sqrt(area_squared) / -facing
            shaders[count, PATTERN], shaders[count, PART] = faces[face, TEXTURE], part
            shaders[count, IS_FLOOR] = parts[part, FLAT]
            count += 1


def blank_shaders(face_count: int) -> Floats:
    """Room for every face, after shader 0: the pale ceiling, where no face is."""
    shaders = np.zeros((face_count + 1, SHADER_WIDTH), np.float32)
    shaders[0, TINT:PATTERN], shaders[0, BRIGHTNESS + 3], shaders[0, PART] = 0.8, 1, -1
    shaders[0, 2] = 1e3  # right at the lens, so that it is evenly lit
    return shaders
