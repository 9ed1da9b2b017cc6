"""Any camera's images as the controller wants them: 160x120, upright, and through an ideal lens."""

import math
from io import BytesIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from drivers.ros2.messages import COMPRESSED_IMAGE, Message

MOST_PIXELS = 2**24
WIDEST_DEG = 56.0  # through a wider lens, far litter covers too few pixels
_NARROWEST_DEG = 10.0
_CENTRED_PX = 1.0  # simulators disagree by this much on where an image's middle is
# The bytes in a pixel, and the conversion to BGR. OpenCV names a Bayer pattern by its second row.
_ENCODINGS = {
    "bgr8": (3, None),
    "8UC3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}

Image = NDArray[np.uint8]


def read_image(message: Message) -> Image:
    """The BGR pixels of an `Image` or a `CompressedImage`. Raises ValueError, with the cause."""
    try:
        return _decompress(message) if message.__msgtype__ == COMPRESSED_IMAGE else _unpack(message)
    except (cv2.error, OSError, SyntaxError):
        raise ValueError("its pixels cannot be decoded") from None


def _decompress(message: Message) -> Image:
    data = message.data.tobytes()
    if not data.startswith((b"\xff\xd8", b"\x89PNG")):
        raise ValueError(f"its format, {message.format[:40]!r}, is neither JPEG nor PNG")
    picture = (JpegImageFile if data[0] == 0xFF else PngImageFile)(BytesIO(data))  # only its header, so far
    _check_size(picture.height, picture.width)
    return np.asarray(cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR), np.uint8)


def _unpack(message: Message) -> Image:
    if message.encoding not in _ENCODINGS:
        raise ValueError(f"its encoding, {message.encoding[:40]!r}, is none of {', '.join(_ENCODINGS)}")
    (depth, conversion), height, width = _ENCODINGS[message.encoding], message.height, message.width
    _check_size(height, width)
    if message.step < width * depth or len(message.data) < message.step * height:
        raise ValueError(f"it holds too few bytes for {width}x{height} pixels")
    rows = message.data[: message.step * height].reshape(height, -1)[:, : width * depth]
    image = rows.reshape(height, width, depth)
    return np.asarray(image if conversion is None else cv2.cvtColor(image, conversion), np.uint8)


def _check_size(height: int, width: int) -> None:
    if min(height, width) < 16 or height * width > MOST_PIXELS:
        raise ValueError(f"its size, {width}x{height}, is not from 16x16 to {MOST_PIXELS >> 20} megapixels")


class Lens:
    """A calibration, scaled to the size of the images that come."""

    def __init__(self, info: Message, shape: tuple[int, ...], *, is_rectified: bool) -> None:
        self.height, self.width = shape[:2]
        matrix = info.p.reshape(3, 4)[:, :3] if is_rectified and info.p[0] else info.k.reshape(3, 3)
        sizes = np.array([self.width, self.height])
        scales = sizes / (info.width or self.width, info.height or self.height)
        focal_px, centre_px = matrix.diagonal()[:2] * scales, (matrix[:2, 2] + 0.5) * scales - 0.5
        self._distortion = np.zeros(14)
        if not is_rectified:
            self._distortion[: len(info.d)] = info.d[:14]
        self._is_fisheye = info.distortion_model in ("equidistant", "fisheye") and not is_rectified
        if not (np.isfinite([*focal_px, *centre_px, *self._distortion]).all() and (focal_px > 1).all()):
            raise ValueError("the camera has not been calibrated")
        middle_px = (sizes - 1) / 2
        centre_px = np.where(np.abs(centre_px - middle_px) <= _CENTRED_PX, middle_px, centre_px)
        self.focal_px = float(focal_px.max())
        self._matrix = np.array([(focal_px[0], 0, centre_px[0]), (0, focal_px[1], centre_px[1]), (0, 0, 1)])

    def maps(
        self, upright: NDArray[np.float64], focal_px: float, zoom: int
    ) -> tuple[NDArray[np.float32], ...]:
        """Where each pixel of an ideal frame, enlarged `zoom` times, lies in this camera's images."""
        width, height, focal_px = FRAME_WIDTH * zoom, FRAME_HEIGHT * zoom, focal_px * zoom
        ideal = np.array([(focal_px, 0, (width - 1) / 2), (0, focal_px, (height - 1) / 2), (0, 0, 1)])
        model, terms = (cv2.fisheye, 4) if self._is_fisheye else (cv2, 14)
        maps = model.initUndistortRectifyMap(
            self._matrix, self._distortion[:terms], upright, ideal, (width, height), cv2.CV_32FC1
        )
        return tuple(np.asarray(each, np.float32) for each in maps)


class Rectifier:
    """It takes the widest 4:3 middle that the images fill, up to `WIDEST_DEG` across.

    `upright` turns the camera's optical frame about its axis until the image's rows are level.
    """

    def __init__(self, lens: Lens, upright: NDArray[np.float64]) -> None:
        self._shape = lens.height, lens.width
        focal_px = _focal_px(WIDEST_DEG)
        while not self._fills(*lens.maps(upright, focal_px, 1)):
            focal_px *= 1.005
            if focal_px > _focal_px(_NARROWEST_DEG):
                raise ValueError(f"the calibration leaves a view of under {_NARROWEST_DEG:g} degrees")
        self.fov_deg = [
            math.degrees(2 * math.atan(size / 2 / focal_px)) for size in (FRAME_WIDTH, FRAME_HEIGHT)
        ]
        zoom = max(1, round(lens.focal_px / focal_px))
        self._maps = lens.maps(upright, focal_px, zoom)
        self._interpolation = cv2.INTER_CUBIC if zoom == 1 else cv2.INTER_LINEAR  # shrinking hides its blur

    def __call__(self, image: Image) -> Image:
        if image.shape[:2] != self._shape:
            raise ValueError("the size of its images has changed")
        large = cv2.remap(
            image, self._maps[0], self._maps[1], self._interpolation, None, cv2.BORDER_REPLICATE
        )
        return np.asarray(
            cv2.resize(large, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_AREA), np.uint8
        )

    def _fills(self, *maps: NDArray[np.float32]) -> bool:
        return all(
            each.min() >= -0.5 and each.max() <= size - 0.5
            for each, size in zip(maps, reversed(self._shape), strict=True)
        )


def _focal_px(across_deg: float) -> float:
    return FRAME_WIDTH / 2 / math.tan(math.radians(across_deg / 2))
