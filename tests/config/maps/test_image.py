import math

import cv2
import numpy as np
import pytest

from config.errors import InputError
from config.maps import read_map
from config.mission_file import load_mission
from config.occupancy import distances_to_segments


@pytest.fixture
def folder(tmp_path):
    """A 6 by 4 m room at 5 cm a pixel, with a pillar in the north-west and the south-east unexplored."""
    image = np.zeros((80, 120), np.uint8)
    image[2:-2, 2:-2] = 254
    image[10:20, 20:30] = 0
    image[50:-2, 90:-2] = 205
    cv2.imwrite(str(tmp_path / "room.pgm"), image)
    cv2.imwrite(str(tmp_path / "negative.png"), 255 - image)
    return tmp_path


def read(folder, text):
    (folder / "room.yaml").write_text(f"resolution: 0.05\n{text}")
    return read_map(folder / "room.yaml")


def gap_m(point, segments):
    return distances_to_segments(point, segments).min()


def test_the_top_row_is_north_of_the_origin(folder):
    floor_map = read(folder, "image: room.pgm\norigin: [-1, 2, 0]")
    assert floor_map.bounds() == pytest.approx((-1, 2, 5, 6), abs=0.03)
    assert gap_m((0.25, 5.0), floor_map.lines) < 0.03


def test_the_origin_may_be_turned(folder):
    floor_map = read(folder, f"image: room.pgm\norigin: [0, 0, {math.pi / 2}]")
    assert floor_map.bounds() == pytest.approx((-4, 0, 0, 6), abs=0.03)


@pytest.mark.parametrize("free_thresh", [0.196, 0.25])
def test_unexplored_floor_is_forbidden_but_not_solid(folder, free_thresh):
    floor_map = read(folder, f"image: room.pgm\nfree_thresh: {free_thresh}")
    assert gap_m((4.5, 1.0), floor_map.forbidden_lines) < 0.03 < 0.5 < gap_m((4.5, 1.0), floor_map.lines)


def test_a_negated_image_gives_the_same_map(folder):
    assert read(folder, "image: negative.png\nnegate: 1") == read(folder, "image: room.pgm\nnegate: 0")


def test_a_mission_may_name_a_plain_image_with_its_scale(folder):
    path = folder / "m.yaml"
    path.write_text("map: room.pgm\nhome: [1, 1, 0]\n")
    with pytest.raises(InputError, match="needs `map_resolution`"):
        load_mission(path)
    path.write_text("map: room.pgm\nhome: [1, 1, 0]\nmap_resolution: 0.05\n")
    assert load_mission(path)[0].floor_map == read(folder, "image: room.pgm")


@pytest.mark.parametrize(
    ("name", "message"), [("gone.pgm", ":2: image: there is no file"), ("room.yaml", "not a readable")]
)
def test_a_missing_or_broken_image_is_refused(folder, name, message):
    with pytest.raises(InputError, match=message):
        read(folder, f"image: {name}")


def test_a_description_as_people_save_it_gives_the_clean_result(folder):
    (folder / "pièce 1.pgm").write_bytes((folder / "room.pgm").read_bytes())
    untidy = 'image: pièce 1.pgm \r\n\r\norigin: ["-1", 2.000000, -0]\t\r\nmode: Trinary\r\nnegate: false'
    assert read(folder, untidy) == read(folder, "image: room.pgm\norigin: [-1, 2, 0]")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("origin: [0, 0, 90]", "origin: its angle is in radians; if 90 is degrees, write 1.5708"),
        ("origin: [-1,5, 2,5, 0]", "decimal comma"),
        ("origin:", "origin: has no value"),
        ("negate:", "negate: has no value"),
        ("resolution: 0.1", "duplicate key"),
        ("free_tresh: 0.2", "did you mean 'free_thresh'"),
    ],
)
def test_an_ambiguous_description_is_refused(folder, line, message):
    with pytest.raises(InputError, match=f"room.yaml:3: .*{message}"):
        read(folder, f"image: room.pgm\n{line}")


@pytest.mark.parametrize("side", [10_001, 100_000])
def test_a_huge_image_is_refused_from_its_header(folder, side):
    (folder / "huge.pgm").write_text(f"P5 {side} {side} 255\n")
    with pytest.raises(InputError, match="limit of 100 megapixels"):
        read(folder, "image: huge.pgm")


def test_a_picture_of_noise_is_refused_before_it_is_traced(folder, monkeypatch):
    monkeypatch.delattr("config.occupancy.Grid.outlines")
    cv2.imwrite(
        str(folder / "noise.pgm"),
        255 * np.random.default_rng(0).integers(2, size=(2100, 2100), dtype=np.uint8),
    )
    with pytest.raises(InputError, match="is this a floor plan"):
        read(folder, "image: noise.pgm")
