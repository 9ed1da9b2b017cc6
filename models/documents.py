"""JSON files checked against a schema, with faults reported in one line."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from config.errors import InputError

Schema = TypeVar("Schema", bound=BaseModel)


def parse_object(data: bytes, name: str) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{name}: expected a JSON object, {{...}}, at the top")
    return document


def validate(schema: type[Schema], document: dict[str, Any], name: str) -> Schema:
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, (name, place.lstrip("."), cause)))) from None
