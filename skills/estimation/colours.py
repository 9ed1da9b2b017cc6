"""Compares a pixel with a colour of the floor, under any brightness of light."""

from numpy import float32 as real

from config.kernels import Pixels, inlined

TINT = 0.045  # how far a colour may stray from the floor's, as a share of its brightness ...
TINT_LEVELS = 2.5  # ... plus this many grey levels of noise
GLARE_LEVEL = 248

Colour = tuple[real, real, real]


@inlined
def pixel_at(channels: Pixels, row: int, column: int) -> Colour:
    return real(channels[0, row, column]), real(channels[1, row, column]), real(channels[2, row, column])


@inlined
def colour_at(image: Pixels, row: int, column: int) -> Colour:
    """As `pixel_at`, for an image whose channels are interleaved."""
    return real(image[row, column, 0]), real(image[row, column, 1]), real(image[row, column, 2])


@inlined
def squared_distance(a: Colour, b: Colour) -> real:
    step = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return power_of(step)


@inlined
def power_of(colour: Colour) -> real:
    return _dot(colour, colour)


@inlined
def _dot(a: Colour, b: Colour) -> real:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def compare(pixel: Colour, floor: Colour) -> tuple[real, bool]:
    """A pixel's brightness against the floor, and whether its tint differs. Clipped channels say little."""
    (blue, green, red), glare, white = pixel, real(GLARE_LEVEL), real(255)
    weights = floor[0] * (blue < glare), floor[1] * (green < glare), floor[2] * (red < glare)
    power = _dot(weights, weights)
    brightness = _dot(weights, pixel) / power if power > 0 else white / min(floor[0], floor[1], floor[2])
    expected = (
        min(brightness * floor[0], white),
        min(brightness * floor[1], white),
        min(brightness * floor[2], white),
    )
    tint = blue - expected[0], green - expected[1], red - expected[2]
    return brightness, bool(
        _dot(tint, tint) > real(TINT**2) * _dot(expected, expected) + real(TINT_LEVELS**2)
    )


@inlined
def is_like(pixel: Colour, colour: Colour, ratio: float) -> bool:
    """Whether a pixel has the same tint, and is at most this many times brighter or darker."""
    brightness, is_tinted = compare(pixel, colour)
    return bool((not is_tinted) & (brightness < real(ratio)) & (brightness > real(1 / ratio)))
