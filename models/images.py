"""Image files in, 8-bit BGR arrays out."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from config.errors import InputError

Image = NDArray[np.uint8]  # [row, column, blue green red]
SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")


def read_image(path: Path) -> Image:
    """The picture as a viewer shows it: upright by its EXIF tag, whatever its depth and channels."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return decode_image(data, str(path))


def decode_image(data: bytes, name: str) -> Image:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    if image is None:
        raise InputError(f"{name}: not an image that can be read")
    return np.asarray(image, np.uint8)


def encode_png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def resized(image: Image, width: int, height: int) -> Image:
    if image.shape[:2] == (height, width):
        return image
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)


def shrunk(image: Image, longer_side_px: int) -> Image:
    """`image` with neither side over `longer_side_px`; never enlarged."""
    height, width = image.shape[:2]
    factor = min(1.0, longer_side_px / max(width, height))
    return resized(image, max(1, round(width * factor)), max(1, round(height * factor)))


def image_files(paths: Iterable[Path]) -> list[Path]:
    """`paths`, with each folder replaced by the images beneath it, in order of name."""
    files = []
    for path in paths:
        if path.is_dir():
            files += sorted(file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES)
        else:
            files.append(path)
    return files
