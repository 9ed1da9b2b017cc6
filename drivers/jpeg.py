"""Frames travel as JPEG, so that perception sees exactly the pixels that the log holds."""

import cv2
import numpy as np
from numpy.typing import NDArray

# Full colour resolution: a distant can is six pixels wide, and subsampling would smear its colours.
_OPTIONS = (
    cv2.IMWRITE_JPEG_QUALITY,
    90,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
)


def encode_jpeg(image: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".jpg", image, _OPTIONS)[1].tobytes()


def decode_jpeg(jpeg: bytes) -> NDArray[np.uint8]:
    """The BGR pixels. Raises ValueError for bytes that are no image."""
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
    if image is None:
        raise ValueError("not a JPEG image")
    return np.asarray(image, np.uint8)
