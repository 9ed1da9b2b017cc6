"""The base classes of all settings."""

from typing import Annotated, Any, Final

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.fields import FieldInfo

BLANK: Final = object()  # what a key without a value holds. No type takes it, so it is never a default.
MayBeBlank = BeforeValidator(lambda value: None if value is BLANK else value)


def written_as(form: str) -> BeforeValidator:
    """For a fixed number of values, such as `[x, y]`. Any other shape is refused, with that form shown."""
    count = form.count(",") + 1

    def check(values: Any) -> Any:
        if not isinstance(values, list | tuple):
            raise ValueError(f"must be a list of {count} numbers: {form}")
        if len(values) != count:
            may_be_split = len(values) > count and not any("." in str(each) for each in values)
            hint = "; write decimals with a point, not a comma" * may_be_split
            raise ValueError(f"must be {count} numbers, not {len(values)}: {form}{hint}")
        return values

    return BeforeValidator(check)


Coordinate = Annotated[float, Field(ge=-10_000_000, le=10_000_000)]  # metres: enough for a UTM grid
Spot = Annotated[tuple[Coordinate, Coordinate], written_as("[x, y]")]
AS_POSE = written_as("[x, y, heading in degrees]")
WrittenPose = Annotated[tuple[Coordinate, Coordinate, float], AS_POSE]


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Section(Settings):
    """Settings that people write, in which a section or a list may be left with nothing in it."""

    @model_validator(mode="before")
    @classmethod
    def _omit_empty_groups(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            key: value
            for key, value in data.items()
            if not (value in (None, BLANK) and _is_group(cls.model_fields.get(key)))
        }


def _is_group(field: FieldInfo | None) -> bool:
    default = field and field.get_default(call_default_factory=True)
    return isinstance(default, Settings) or default in ((), {})
