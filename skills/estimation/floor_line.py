"""The floor line: in each column of a frame, where the first thing that stands on the floor begins.

The papers take the lowest edge pixel, which stops at tape, rugs, shadows and seams. Here no colour is the
floor's. A thing has upright sides, or hides the horizon, or has a top that moves against its foot.
"""

from collections.abc import Sequence

import numpy as np
from numpy import uint64 as index

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point
from config.kernels import Floats, Ints, Mask, Pixels, Series, inlined, typed_kernel
from models.boxes import Box
from models.images import Image
from skills.estimation.faces import DOUBTS, TALL, find_tall_things
from skills.estimation.low_things import LowThings
from skills.estimation.sides import find_sides
from skills.grids.cells import Field
from skills.grids.field import clear_share
from skills.grids.floor_view import NOWHERE, FloorView, PlainView, project

STRAIGHT_WIDTH = 192  # of a straightened frame, whose lower rows are wider than the upper ones
BESIDE_THE_LOAD_PX = 4
_OFFSETS, _STRAIGHT_OFFSETS = (np.arange(width) + 0.5 - width / 2 for width in (FRAME_WIDTH, STRAIGHT_WIDTH))
SAMPLE_PITCH_PX, REMEMBERED_FRAMES = 16, 40


@inlined
def _across(spread: Point, column: int, row: float) -> float:
    """Where a straightened frame's column is. In row r its pixels are `spread[0] + r * spread[1]` wide."""
    return FRAME_WIDTH / 2 + (column + 0.5 - STRAIGHT_WIDTH / 2) * (spread[0] + row * spread[1])


@typed_kernel
def _straighten(
    pixels: Mask, hidden_from_row: Series, spread: Point, channels: Pixels, hidden: Series, scratch: Ints
) -> None:
    """Each row is averaged with the next. Unsigned indices spare the check for negative ones.

    A pixel's three sums share one integer, 20 bits each, so that one product blends them all.
    """
    sums, places, blends = scratch, scratch[FRAME_WIDTH:], scratch[FRAME_WIDTH + STRAIGHT_WIDTH :]
    for row in range(FRAME_HEIGHT):
        upper, lower = pixels[row], pixels[min(row + 1, FRAME_HEIGHT - 1)]
        for column in range(FRAME_WIDTH):
            packed = np.int64(0)
            for channel in range(3):
                at = 3 * column + channel
                packed |= (np.int64(upper[at]) + np.int64(lower[at])) << (20 * channel)
            sums[column] = packed
        for column in range(STRAIGHT_WIDTH):
            places[column] = 256 * min(max(_across(spread, column, row) - 0.5, 0.0), FRAME_WIDTH - 1.01)
        for column in range(STRAIGHT_WIDTH):
            left, share = index(places[column] >> 8), places[column] & 255
            blends[column] = sums[left] * (256 - share) + sums[left + index(1)] * share
        for channel in range(3):
            line = channels[channel, row]
            for column in range(STRAIGHT_WIDTH):
                line[column] = (blends[column] >> (20 * channel + 9)) & 255
    for column in range(STRAIGHT_WIDTH):
        across, hidden[column] = int(_across(spread, column, 0.875 * FRAME_HEIGHT)), FRAME_HEIGHT
        for each in range(
            max(across - BESIDE_THE_LOAD_PX, 0), min(across + BESIDE_THE_LOAD_PX + 1, FRAME_WIDTH)
        ):
            hidden[column] = min(hidden[column], hidden_from_row[each])


@typed_kernel
def _unstraighten(straight: Floats, spread: Point, rows: Floats) -> None:
    """Lowers `rows` to those of a straightened frame."""
    for kind, column in np.ndindex(straight.shape):
        row = min(float(straight[kind, column]), FRAME_HEIGHT)
        across = _across(spread, column, row)
        for each in range(max(int(across - 0.7), 0), min(int(across + 0.7) + 1, FRAME_WIDTH)):
            rows[kind, each] = max(rows[kind, each], row)


@typed_kernel
def _stop_at_walls(solid: Field, view: PlainView) -> None:
    """A skirting board of the floor's colour must not pass for floor beyond the wall."""
    (lens_x, lens_y), homography, to_floor, lines, hidden = view
    for column in range(FRAME_WIDTH):
        x, y = project(to_floor, column + 0.5, lines[column])
        share = clear_share(solid, lens_x, lens_y, x, y)
        if share < 1 and x != NOWHERE:
            row = project(homography, lens_x + share * (x - lens_x), lens_y + share * (y - lens_y))[1]
            lines[column] = max(min(row, hidden[column]), lines[column])


@typed_kernel
def _floor_level(image: Pixels, view: PlainView) -> float:
    """The mean of the brightest channel of the bare floor; 0 if none shows."""
    total, count = 0.0, 1e-9
    for column in range(SAMPLE_PITCH_PX // 2, FRAME_WIDTH, SAMPLE_PITCH_PX):
        for row in range(int(view[3][column]) + 4, int(view[4][column]), SAMPLE_PITCH_PX):
            total += max(image[row, column, 0], image[row, column, 1], image[row, column, 2])
            count += 1
    return total / count


class FloorLine:
    def __init__(self, solid: Field) -> None:
        self._solid, self._low_things = solid, LowThings()
        self._scratch = np.empty(FRAME_WIDTH + 2 * STRAIGHT_WIDTH, np.int64)
        self.level, self._frames = 0.0, 0  # the floor's brightest channel, of late

    def find(
        self,
        image: Image,
        view: CameraView,
        lens: Point,
        homography: Floats,
        to_floor: Floats,
        hidden_from_row: Series,
        litter: Sequence[Box] = (),
    ) -> FloorView:
        """The bare floor in the next frame."""
        dip = view.axes[2][2] / view.axes[1][2]  # the tangent of the downward tilt
        horizon_row, height_m = FRAME_HEIGHT / 2 - view.focal_px[1] * dip, view.camera.lens_height_m
        # Uprights lean in towards the foot of a frame that looks down.
        top, foot = (1 + side * dip * FRAME_HEIGHT / 2 / view.focal_px[1] for side in (1, -1))
        scale = FRAME_WIDTH / STRAIGHT_WIDTH / foot
        spread = scale * top, scale * (foot - top) / FRAME_HEIGHT
        channels, hidden = np.empty((3, FRAME_HEIGHT, STRAIGHT_WIDTH), np.uint8), np.empty(STRAIGHT_WIDTH)
        _straighten(image.reshape(FRAME_HEIGHT, -1), hidden_from_row, spread, channels, hidden, self._scratch)
        lines, doubtful, tall = rows = np.full(
            (3, FRAME_WIDTH), float(min(max(int(horizon_row) + 2, 0), FRAME_HEIGHT))
        )
        floor = FloorView(lens, homography, to_floor, lines, hidden_from_row, doubtful, tall)
        _stop_at_walls(self._solid, floor.plain)
        if horizon_row > -3:
            usual_row = sum(lines.tolist()) / FRAME_WIDTH
            walls = np.interp(_STRAIGHT_OFFSETS * (spread[0] + usual_row * spread[1]), _OFFSETS, lines)
            found = find_tall_things(channels, (horizon_row, height_m), hidden, walls)
        else:
            found = np.zeros((3, STRAIGHT_WIDTH))
            found[DOUBTS] = FRAME_HEIGHT  # a face that fills the frame looks like floor
        np.maximum(found[:TALL], find_sides(channels, (horizon_row, height_m), hidden), out=found[:TALL])
        _unstraighten(found, spread, rows)
        for x, y, width, height in litter:  # pale litter on a pale floor may show only its top
            floor.stop_at(int(x) - 1, int(x + width) + 1, y + height)
        self._low_things.correct(image, floor, (horizon_row, height_m), view.focal_px[1])
        if level := _floor_level(image, floor.plain):
            self._frames = min(self._frames + 1, REMEMBERED_FRAMES)
            self.level += (level - self.level) / self._frames
        return floor
