"""A mission as the controller knows it. The simulator's truth is kept apart, in `config.simulation`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from config.floor_map import FloorMap
from config.geometry import Point, Pose
from config.robot import RobotSettings
from config.strict import Coordinate, Section, Settings, written_as

Rectangle = tuple[float, float, float, float]  # x_min, y_min, x_max, y_max
DEFAULT_TASK = "(collect-trash)"


def _ordered(area: Rectangle) -> Rectangle:
    if area[0] >= area[2] or area[1] >= area[3]:
        raise ValueError("must be x_min, y_min, x_max, y_max, with each minimum below its maximum")
    return area


def _symbol(name: str) -> str:
    if not name or "," in name:
        raise ValueError(f"{name!r} is not one name; write a list as [a, b]")
    return name.casefold()


Area = Annotated[
    tuple[Coordinate, Coordinate, Coordinate, Coordinate],
    written_as("[x_min, y_min, x_max, y_max]"),
    AfterValidator(_ordered),
]
Name = Annotated[str, AfterValidator(_symbol)]


class Zone(Section):
    area: Area
    takes: Annotated[
        tuple[Name, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
    ]
    capacity: int | None = Field(None, ge=0)

    def contains(self, point: Point, margin_m: float = 0.0) -> bool:
        return self.depth_inside_m(point) >= -margin_m

    def depth_inside_m(self, point: Point) -> float:
        """How far a point is from the nearest edge. Outside the zone it is negative."""
        west, south, east, north = self.area
        return min(point[0] - west, east - point[0], point[1] - south, north - point[1])


class Mission(Settings):
    """Self-contained: its JSON form is what a session log stores. Zone and type names are case-folded."""

    source: str  # the file's name, for messages
    floor_map: FloorMap
    home: Pose
    zones: dict[str, Zone]
    places: dict[str, Point] = Field(default_factory=dict)
    rooms: dict[str, Rectangle] = Field(default_factory=dict)
    spellings: dict[str, str] = Field(default_factory=dict)  # names as typed, by their case-folded form
    dock: Pose | None = None
    expect: dict[str, JsonValue] = Field(default_factory=dict)  # what the report should say, by its keys
    robot: RobotSettings = RobotSettings()
    task: str = DEFAULT_TASK
    time_limit_s: float = 3600.0
    has_camera: bool = True  # False after `--camera none`
    base: Literal["pioneer", "pioneer-with-ros2-laser", "ros2"] = "pioneer"  # set by `--robot` and `--laser`
    start: Pose | None = None  # where the robot begins, if not at home: in a fork that is an estimate

    @property
    def missing_parts(self) -> list[str]:
        fitted = {"camera": self.has_camera, "gripper": self.robot.gripper.fitted}
        return [part for part, is_fitted in fitted.items() if not is_fitted]
