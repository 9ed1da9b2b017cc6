"""The base classes of all settings."""

from typing import Any, Final

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.fields import FieldInfo

BLANK: Final = object()  # what a key without a value holds. No type takes it, so it is never a default.
MayBeBlank = BeforeValidator(lambda value: None if value is BLANK else value)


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
