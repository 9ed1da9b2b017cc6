"""A mission as the controller knows it. The simulator's truth is kept apart, in `config.simulation`."""

from config.floor_map import FloorMap
from config.geometry import Pose
from config.robot import RobotSettings
from config.strict import Settings


class Zone(Settings):
    area: tuple[float, float, float, float]  # x_min, y_min, x_max, y_max
    takes: tuple[str, ...]
    capacity: int | None = None


class Mission(Settings):
    """Self-contained: its JSON form is what a session log stores. Zone and type names are case-folded."""

    source: str  # the file's name, for messages
    floor_map: FloorMap
    home: Pose
    zones: dict[str, Zone]
    robot: RobotSettings = RobotSettings()
    task: str = "(collect-trash)"
    time_limit_s: float = 3600.0
