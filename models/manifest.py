"""`library.json`, which describes a model library."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from config.errors import InputError
from config.strict import Settings
from models.cascade.network import Design, Layer
from models.cascade.sheets import OUTLINE_PX
from models.documents import parse_object, validate

FORMAT = 1
MANIFEST = "library.json"
_Count = Annotated[int, Field(ge=1, le=512)]
_Metres = Annotated[float, Field(gt=0.001, lt=10)]
_OutlineRow = Annotated[str, Field(pattern=f"^[01]{{{OUTLINE_PX}}}$")]


class View(Settings):
    name: str
    type: str
    distance_m: _Metres | None = None
    tilt_deg: float | None = None
    base_rows: tuple[int, int] | None = None


class Stage(Settings):
    side: _Count
    context: float = Field(ge=1, le=4)
    hidden: tuple[tuple[_Count, _Count, _Count], ...]  # kernel, stride, channels

    @property
    def design(self) -> Design:
        return Design(self.side, self.context, tuple(Layer(*layer) for layer in self.hidden))

    @model_validator(mode="after")
    def _ends_in_one_cell(self) -> Self:
        side = self.side
        for kernel, stride, _ in self.hidden:
            side = max((side - kernel) // stride + 1, 0)
        if side != 1:
            raise ValueError("the layers do not fit the patch")
        return self


class Manifest(Settings):
    format: int
    types: tuple[str, ...] = Field(min_length=1)
    working_side_px: int = Field(ge=1, le=4096)
    smallest_share: float = Field(ge=0.005, le=1)
    sizes_m: list[tuple[_Metres, _Metres]] | None
    outline: list[_OutlineRow] = Field(min_length=OUTLINE_PX, max_length=OUTLINE_PX)
    screen: Stage
    verifier: Stage
    inspector: Stage | None = None
    caution: float = Field(default=0.0, ge=0, le=100)
    models: list[View]

    @model_validator(mode="after")
    def _covers_every_type(self) -> Self:
        if sorted({view.type for view in self.models}) != sorted(self.types):
            raise ValueError("`types` must list the types of `models`, once each")
        if self.sizes_m is not None and len(self.sizes_m) != len(self.types):
            raise ValueError("`sizes_m` must have one entry for each type")
        if "1" not in "".join(self.outline):
            raise ValueError("`outline` is blank")
        return self


def read_manifest(data: bytes, name: str) -> Manifest:
    document = parse_object(data, name)
    if document.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{name}: the library is in format {document['format']!r}, and this program reads "
            f"format {FORMAT}: upgrade the program, or build the library again"
        )
    return validate(Manifest, document, name)
