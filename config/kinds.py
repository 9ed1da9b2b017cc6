"""A kind of litter that a mission file describes, for the simulator to make."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from config.strict import Section, written_as

Shape = Literal["can", "cup", "bottle", "box", "ball", "crumpled"]
MOST_KINDS = 4  # fewer than the distractors, whose names they may take
_WIDTHS_M, _HEIGHTS_M = (0.03, 0.12), (0.04, 0.2)  # what the gripper's beams notice and its paddles close on
_MEASURES: dict[Shape, tuple[str, ...]] = {
    "can": ("diameter", "height"),
    "cup": ("diameter", "height"),
    "bottle": ("diameter", "height"),
    "box": ("width", "depth", "height"),
    "ball": ("diameter",),
    "crumpled": ("diameter",),
}


def _symbol(name: str) -> str:
    if not re.fullmatch(r"[^\W\d][\w-]{0,39}", name) or name.casefold() in ("any", "none"):
        raise ValueError(f"{name!r} cannot be a type in a RAP; use one word, such as juice-box")
    return name.casefold()


def _listed(numbers: Any) -> Any:
    return numbers if isinstance(numbers, list | tuple) else [numbers]


def _listed_colours(colours: Any) -> Any:
    is_one = isinstance(colours, list | tuple) and colours and not isinstance(colours[0], list | tuple)
    return [colours] if is_one else colours


KindName = Annotated[str, AfterValidator(_symbol)]
Level = Annotated[int, Field(ge=0, le=255)]
Rgb = Annotated[tuple[Level, Level, Level], written_as("[red, green, blue] from 0 to 255")]


class Kind(Section):
    shape: Shape
    size: Annotated[tuple[float, ...], BeforeValidator(_listed)]  # metres, as it stands
    # The first is its own colour, and any others are printed on it.
    colours: Annotated[tuple[Rgb, ...], BeforeValidator(_listed_colours), Field(min_length=1, max_length=4)]
    mass: float = Field(0.03, ge=0.005, le=1)  # kilograms

    @property
    def extent_m(self) -> tuple[float, float, float]:
        """Its width, depth and height."""
        return self.size[0], self.size[len(self.size) // 3], self.size[-1]

    @model_validator(mode="after")
    def _fits_the_gripper(self) -> Self:
        measures = _MEASURES[self.shape]
        if len(self.size) != len(measures):
            raise ValueError(f"the size of a {self.shape} is [{', '.join(measures)}], in metres")
        limits = (_WIDTHS_M, _WIDTHS_M, _HEIGHTS_M)
        for name, metres, (least, most) in zip(
            ("width", "depth", "height"), self.extent_m, limits, strict=True
        ):
            if not least <= metres <= most:
                raise ValueError(
                    f"its {name} of {metres:g} m is not from {least:g} to {most:g} m, as the gripper needs"
                )
        return self
