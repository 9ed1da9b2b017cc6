import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image as Pillow

from config.errors import InputError
from models.images import images_in, read_header, read_image, shrunk
from tests.models.pictures import picture, save

IMAGE = picture(0)[0]
GREY = cv2.cvtColor(IMAGE, cv2.COLOR_BGR2GRAY)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (IMAGE, IMAGE),
        (IMAGE.astype(np.uint16) * 257, IMAGE),
        (cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA), IMAGE),
        (GREY, np.dstack([GREY] * 3)),
        (GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
    ],
    ids=["colour", "16-bit", "alpha", "grey", "16-bit grey"],
)
def test_any_depth_and_channels_read_as_8_bit_colour(tmp_path, stored, expected, suffix):
    np.testing.assert_array_equal(read_image(save(stored, tmp_path / f"é à{suffix}")), expected)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_the_exif_tag_turns_the_picture_upright(tmp_path, suffix):
    exif = Pillow.Exif()
    exif[274] = 6
    path = tmp_path / f"turned{suffix}"
    Pillow.fromarray(np.rot90(IMAGE)[..., ::-1]).save(path, exif=exif)
    assert read_header(path)[:2] == (128, 96)
    assert cv2.absdiff(read_image(path), IMAGE).mean() < 5


def test_a_large_jpeg_is_decoded_at_no_more_detail_than_is_needed(tmp_path):
    path = save(cv2.resize(IMAGE, (2000, 1500)), tmp_path / "large.jpg")
    assert read_image(path, 320).shape == (375, 500, 3)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("share", [0, 0.005, 0.5])
def test_a_truncated_file_is_named(tmp_path, suffix, share):
    path = save(IMAGE, tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=f"cut{suffix}: "):
        read_image(path)


@pytest.mark.parametrize("side", [13_000, 60_000])
def test_an_enormous_image_is_refused_by_its_header(tmp_path, side):
    data = bytearray(save(IMAGE, tmp_path / "huge.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(InputError, match="limit of 150 megapixels"):
        read_image(tmp_path / "huge.png")


def test_a_folder_yields_its_visible_images_in_order(tmp_path):
    wanted = [save(IMAGE, tmp_path / name) for name in ("a.JPG", "b/c.png")]
    save(IMAGE, tmp_path / "._a.jpg")
    (tmp_path / "notes.txt").touch()
    assert images_in(tmp_path) == wanted


def test_shrinking_never_enlarges_or_empties():
    assert shrunk(IMAGE, 500) is IMAGE
    assert shrunk(np.zeros((1, 900, 3), np.uint8), 100).shape == (1, 100, 3)
