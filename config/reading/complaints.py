"""Pydantic's errors in plain words, with the slip that most likely caused each."""

import re
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from config.errors import suggest
from config.strict import BLANK

Place = tuple[str | int, ...]
_IN_METRES = re.compile(r"_m(_s2?)?$|resolution$|sonar_ring \d+ [01]$|start_error 0$|laser at [01]$")
_PLAIN_WORDS = {
    "missing": "is missing",
    "bool_parsing": "must be true or false",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "finite_number": "must be a finite number",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "string_type": "must be text",
    "tuple_type": "must be a list, such as [a, b]",
    "dict_type": "must be `key: value` pairs",
    "model_type": "must be `key: value` pairs",
}


def decimal_comma(value: object) -> str | None:
    if isinstance(value, str) and re.fullmatch(r"[-+]?\d+,\d+", value):
        or_thousands = f", or {value.replace(',', '')}" * bool(re.fullmatch(r"[-+]?[1-9]\d{,2},\d{3}", value))
        return f"{value} looks like a decimal comma; write {value.replace(',', '.')}{or_thousands}"
    return None


def explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    kind, place, value, context = error["type"], error["loc"], error["input"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return f"unknown key; {_meant(str(place[-1]), _model_at(model, place[:-1]))}"
    if value in (None, BLANK):
        return f"has no value{_way_out(model, place)}"
    if kind == "value_error":
        return str(context["error"])
    if kind == "too_long":
        return f"takes at most {context['max_length']:,} values, not {len(value):,}"
    if kind == "model_type" and place:
        return f"must be `key: value` pairs, with the keys {', '.join(_model_at(model, place).model_fields)}"
    if comma := decimal_comma(value):
        return comma
    message = re.sub(r"^\w+ should", "must", error["msg"]).replace(" after validation", "")
    cause = _PLAIN_WORDS.get(kind, message)
    if not isinstance(value, str):
        return cause
    limit = abs(context.get("le") or context.get("ge") or 0)
    is_in_metres = limit and _IN_METRES.search(" ".join(map(str, place)))
    if is_in_metres and 10 * limit < abs(float(value)) <= 1000 * limit:
        return f"{cause}, not {value[:40]!r}; if that is millimetres, write {float(value) / 1000:g}"
    return f"{cause}, not {value[:40]!r}"


def _meant(key: str, model: type[BaseModel]) -> str:
    for name, field in model.model_fields.items():
        if (section := _model_within(field.annotation)) and key in section.model_fields:
            return f"it belongs under `{name}:`, so indent it there"
    return suggest(key, model.model_fields)


def _way_out(model: type[BaseModel], place: Place) -> str:
    field = _model_at(model, place[:-1]).model_fields.get(str(place[-1])) if place else None
    if field is None or field.is_required():
        return ""
    is_plain = isinstance(field.default, float | int | str)
    shown = f" of {str(field.default).lower().removesuffix('.0')}" if is_plain else ""
    return f"; give one, or remove the key to get the default{shown}"


def _model_at(model: type[BaseModel], place: Place) -> type[BaseModel]:
    for key in place:
        field = model.model_fields.get(str(key))
        model = (field and _model_within(field.annotation)) or model
    return model


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
