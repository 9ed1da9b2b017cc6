import math
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from config.geometry import CameraView
from config.robot import CameraSettings
from drivers.ros2 import messages
from drivers.ros2.images import MOST_PIXELS, Lens, Rectifier, read_image
from drivers.ros2.mountings import camera_mounting

BGR = 30, 120, 200
OPTICAL = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])


def raw(encoding, data, height=16, width=16, step=None):
    step = len(data) // height if step is None else step
    layout = height, width, encoding, 0, step
    return messages.make(messages.IMAGE, None, *layout, np.frombuffer(bytes(data), np.uint8))


@pytest.mark.parametrize(
    ("encoding", "two_rows"),
    [
        ("bgr8", [30, 120, 200] * 32),
        ("rgb8", ([200, 120, 30] * 16 + [0] * 4) * 2),
        ("rgba8", [200, 120, 30, 255] * 32),
        ("yuv422", [77, 131, 170, 131] * 16),
        ("yuv422_yuy2", [131, 77, 131, 170] * 16),
        ("bayer_rggb8", [200, 120] * 8 + [120, 30] * 8),
        ("bayer_grbg8", [120, 200] * 8 + [30, 120] * 8),
    ],
)
def test_an_encoding_keeps_its_colours(encoding, two_rows):
    assert read_image(raw(encoding, two_rows * 8))[8, 8].tolist() == pytest.approx(BGR, abs=3)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_compressed_image_keeps_its_colours(suffix):
    data = cv2.imencode(suffix, np.full((20, 30, 3), BGR, np.uint8))[1]
    image = read_image(messages.make(messages.COMPRESSED_IMAGE, None, "", data))
    assert (image.shape, image[8, 8].tolist()) == ((20, 30, 3), pytest.approx(BGR, abs=3))


@given(st.sampled_from([".jpg", ".png"]), st.integers(0, 200), st.binary(max_size=4), st.booleans())
def test_any_damaged_compressed_image_gives_pixels_or_a_cause(suffix, at, damage, is_cut):
    data = cv2.imencode(suffix, np.full((20, 30, 3), BGR, np.uint8))[1].tobytes()
    data = data[:at] + damage + data[at + len(damage) :] * (not is_cut)
    with suppress(ValueError):
        image = read_image(messages.make(messages.COMPRESSED_IMAGE, None, "", np.frombuffer(data, np.uint8)))
        assert image.shape[2] == 3 and image.size <= 3 * MOST_PIXELS


@given(
    st.sampled_from(["rgb8", "mono8", "yuyv", "bayer_bggr8", "16UC1", ""]),
    *[st.sampled_from([0, 16, 17, 51, 2**32 - 1])] * 3,
    st.sampled_from([0, 300, 867]),
)
def test_any_raw_image_gives_pixels_or_a_cause(encoding, height, width, step, size):
    try:
        assert read_image(raw(encoding, bytes(size), height, width, step)).shape == (height, width, 3)
    except ValueError as error:
        assert str(error).startswith("it")


@pytest.mark.parametrize(
    ("size", "focal_px", "distortion", "roll_deg", "is_optical"),
    [
        ((640, 480), 700, [], 0, True),
        ((1280, 720), 900, [-0.3, 0.1, 0.002, 0, 0], 180, True),
        ((250, 250), 200, [0.1, 0, 0, 0, 0], 5, False),
    ],
)
def test_a_spot_of_floor_shows_where_the_settings_say(size, focal_px, distortion, roll_deg, is_optical):
    body = Rotation.from_euler("ZYX", [4, 15, roll_deg], degrees=True)
    lens_at, spot = np.array([0.1, 0, 0.3]), np.array([0.8, 0.3, 0])
    matrix = np.array([(focal_px, 0, size[0] / 2 + 9), (0, focal_px, size[1] / 2 - 6), (0, 0, 1)])
    seen = (body * OPTICAL).inv().apply(spot - lens_at)
    pixel = cv2.projectPoints(seen, np.zeros(3), np.zeros(3), matrix, np.array(distortion))[0].ravel()
    image = np.zeros((size[1], size[0], 3), np.uint8)
    cv2.circle(image, np.round(16 * pixel).astype(int), size[0] // 5, (255, 255, 255), -1, cv2.LINE_AA, 4)
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = (body * OPTICAL if is_optical else body).as_matrix(), lens_at
    info = SimpleNamespace(
        width=size[0], height=size[1], k=matrix.ravel(), d=np.array(distortion), distortion_model="plumb_bob"
    )

    mounting = camera_mounting(transform)
    rectifier = Rectifier(Lens(info, image.shape, is_rectified=False), mounting.upright)
    moments = cv2.moments(rectifier(image)[..., 0])
    across_deg, down_deg = rectifier.fov_deg
    camera = CameraSettings(
        lens_forward_m=mounting.forward_m,
        lens_height_m=mounting.height_m,
        horizontal_fov_deg=across_deg,
        vertical_fov_deg=down_deg,
    )
    view = CameraView(camera, math.radians(mounting.pan_deg), math.radians(mounting.tilt_deg))
    found = [moments[each] / moments["m00"] + 0.5 for each in ("m10", "m01")]
    assert found == pytest.approx(view.pixel(*spot), abs=0.3)
    assert view.focal_px[0] == pytest.approx(view.focal_px[1])
