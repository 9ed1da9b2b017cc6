import math

import numpy as np
import pytest

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView
from config.robot import CameraSettings
from drivers.state import ORIGIN
from skills.estimation.mapping.frames import WORST_ERROR_M, FrameReader
from skills.grids.cells import CELL_M
from skills.grids.floor_view import floor_projections
from skills.world.camera import Picture

CAMERA, TILT_RAD = CameraSettings(), math.radians(-12)
WALL, PALE, FLOOR = (200, 210, 215), (150, 175, 190), (120, 110, 100)


def picture_of_wall(wall_x, skirting, tilt_error_deg=0.0, heading_rad=0.0):
    """The wall runs north and south, with a skirting board of 8 cm."""
    pose = ORIGIN._replace(heading_rad=heading_rad)
    true = CameraView(CAMERA.model_copy(update={"tilt_offset_deg": tilt_error_deg}), 0.0, TILT_RAD)
    columns, rows = np.meshgrid(*((np.arange(4 * size) + 0.5) / 4 for size in (FRAME_WIDTH, FRAME_HEIGHT)))
    x, _, depth = np.tensordot(floor_projections(pose, true)[1], [columns, rows, np.ones_like(rows)], 1)
    lens_x = pose.to_world(CAMERA.lens_forward_m, 0)[0]
    height_m = CAMERA.lens_height_m * (1 - (wall_x - lens_x) * depth / (x - lens_x * depth))
    fine = np.array([FLOOR, skirting, WALL])[np.digitize(height_m, [0, 0.08])]
    image = fine.reshape(FRAME_HEIGHT, 4, FRAME_WIDTH, 4, 3).mean(axis=(1, 3)).astype(np.uint8)
    hidden = np.full(FRAME_WIDTH, float(FRAME_HEIGHT))
    return Picture(image, CameraView(CAMERA, 0.0, TILT_RAD), 0.0, 0.0, pose, True, hidden)


def reader_that_heard(*walls_x):
    heard = np.zeros((160, 160), np.float32)
    heard[:, [round((x + 4) / CELL_M) for x in walls_x]] = 1
    return FrameReader(CAMERA, (heard, -4.0, -4.0))


def test_a_wall_is_mapped_at_the_foot_of_its_pale_skirting_board():
    beams, _ = reader_that_heard().read(picture_of_wall(0.9, PALE))
    assert len(beams.returned) > 40
    assert beams.returned[:, 2] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("skirting", [PALE, FLOOR, WALL])
@pytest.mark.parametrize("tilt_error_deg", [-2, 0, 2])
@pytest.mark.parametrize("wall_x", [0.7, 1.6])
def test_no_beam_goes_through_a_wall_even_before_the_tilt_is_known(skirting, tilt_error_deg, wall_x):
    beams, _ = reader_that_heard().read(picture_of_wall(wall_x, skirting, tilt_error_deg, heading_rad=0.5))
    assert 0.3 < np.vstack(beams)[:, 2].max() < wall_x + WORST_ERROR_M


def test_echoes_teach_it_the_tilt():
    reader, picture = reader_that_heard(2.0), picture_of_wall(2.0, PALE, tilt_error_deg=1.5)
    for _ in range(20):
        beams, _ = reader.read(picture)
    assert np.median(beams.returned[:, 2]) == pytest.approx(2.0, abs=0.06)


def test_the_slant_of_a_foot_says_which_way_the_wall_lies():
    reader = reader_that_heard()
    _, (line,) = reader.read(picture_of_wall(1.2, PALE, heading_rad=0.3))
    assert reader.sighting_of(line).normal_rad == pytest.approx(-0.3, abs=0.015)
