"""The `simulation:` section of a mission file: the truth, which the controller never sees."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from config.errors import suggest
from config.geometry import Pose
from config.kinds import MOST_KINDS, Kind, KindName, Rgb
from config.mission import Area
from config.strict import MayBeBlank, Section, Spot, WrittenPose, written_as

LITTER_TYPES = ("pepsican", "rootbeercan", "coffeecup", "paper")
DISTRACTOR_TYPES = ("ball", "carton", "bottle", "stapler", "tape")
FLOOR_NAMES = ("carpet", "carpet-tiles", "speckled", "vinyl", "wood")


def _one_of(names: Sequence[str], what: str) -> AfterValidator:
    def check(name: str) -> str:
        if name.casefold() not in names:
            raise ValueError(f"the simulator has no {what} {name!r}; {suggest(name, names)}")
        return name.casefold()

    return AfterValidator(check)


OrderKind = Literal["task", "fact", "forget"]
Count = Annotated[int, Field(ge=0, le=500)]
TypeName = Annotated[str, AfterValidator(str.casefold)]  # checked against the kinds, with the whole mission
Share = Annotated[float, Field(ge=0, le=1)]
_StartError = tuple[Annotated[float, Field(ge=0, le=5)], Annotated[float, Field(ge=0, le=180)]]


class Placed(Section):
    type: TypeName
    at: Spot
    lying: bool = False
    rotation: float | None = None  # degrees; None: by the seed


class Blockage(Section):
    area: Area
    start: float = Field(0.0, ge=0)
    duration: float = Field(60.0, gt=0)


class Kidnap(Section):
    at: float = Field(ge=0)  # seconds
    to: WrittenPose

    @property
    def pose(self) -> Pose:
        return Pose(*self.to[:2], math.radians(self.to[2]))


class Order(Section):
    """What the operator does at a given moment."""

    at: float = Field(ge=0)  # seconds
    task: str | None = None
    fact: str | None = None
    forget: str | None = None

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 2:
            raise ValueError("needs `at` and one of `task`, `fact` and `forget`")
        return self

    @property
    def kind(self) -> OrderKind:
        return "task" if self.task else "fact" if self.fact else "forget"

    @property
    def text(self) -> str:
        return self.task or self.fact or self.forget or ""


class Patch(Section):
    area: Area
    colour: Rgb


class CameraError(Section):
    """The true camera less the configured one. None: as `realism` draws it."""

    tilt: float | None = Field(None, ge=-45, le=45)  # degrees, up
    pan: float | None = Field(None, ge=-180, le=180)  # degrees, left
    height: float | None = Field(None, ge=-1, le=1)
    field_of_view: float | None = Field(None, ge=-30, le=30)  # degrees, horizontal
    distortion: float | None = Field(None, ge=0, le=0.3)
    latency: float | None = Field(None, ge=0, le=2)


class Simulation(Section):
    seed: int = Field(1, ge=0, lt=2**32)  # unless --seed gives another
    kinds: dict[KindName, Kind] = Field(default_factory=dict, max_length=MOST_KINDS)
    litter: dict[TypeName, Count] = Field(default_factory=dict)
    placed: tuple[Placed, ...] = Field((), max_length=1000)
    obstacles: tuple[Area, ...] = Field((), max_length=1000)
    distractors: Count = 0
    lighting: float = Field(1.0, ge=0, le=10)
    floor: Annotated[str, _one_of(FLOOR_NAMES, "floor")] | None = None
    odometry_drift: float = Field(1.0, ge=0, le=20)

    # The chance, for each piece of seeded litter, that it is so placed.
    lying: Share = 0.1
    against_wall: Share = 0.0
    in_corner: Share = 0.0
    touching: Share = 0.0
    moved: Share = 0.0

    grasp_failure: Share = 0.05
    drops: Share = 0.02  # for each carry
    people: int = Field(0, ge=0, le=20)
    blocked_doorways: int = Field(0, ge=0, le=50)
    blockages: tuple[Blockage, ...] = Field((), max_length=100)
    kidnaps: tuple[Kidnap, ...] = Field((), max_length=100)
    start_error: Annotated[_StartError, written_as("[metres, degrees]")] = (0.0, 0.0)
    battery_volts: float = Field(12.8, ge=0, le=15)
    battery_drain: float = Field(0.15, ge=0, le=1000)  # volts an hour
    charge_rate: float = Field(60.0, gt=0, le=10_000)  # volts an hour, at the dock
    head: Literal["obeys", "absent"] = "obeys"  # absent: the camera is fixed, whatever the robot file says
    operator: tuple[Order, ...] = Field((), max_length=1000)
    answers: tuple[str, ...] = Field((), max_length=1000)  # what the operator replies, in turn

    realism: Share = 0.0
    # None: as `realism` draws it.
    patches: Annotated[Annotated[tuple[Patch, ...], Field(max_length=1000)] | None, MayBeBlank] = None
    camera_error: CameraError = CameraError()
    soft_furniture: Share | None = None
    chairs: Count | None = None
    sonar_cone: float | None = Field(None, ge=0, le=90)  # degrees, its full angle
