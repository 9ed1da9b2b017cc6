from typing import NamedTuple


class Detection(NamedTuple):
    type: str
    score: float  # 0 to 1, higher is better
    box: tuple[float, float, float, float]  # x, y, width, height in pixels, from the top left
    model: str
    distance_m: float | None = None  # from the paddle tips; None without calibration
    floor_position: tuple[float, float] | None = None  # its centre, (forward, left) of the axle in metres
