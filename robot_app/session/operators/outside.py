"""Polls users' skills for outside input, so that it reaches them through the log."""

import json
from collections.abc import Iterable, Sequence

from config.errors import InputError
from robot_app.control.cycle import OperatorEvent
from robot_app.session.operators.base import Operator
from skills.framework.contract import Skill
from skills.framework.declaration import declare

MAX_INPUT_BYTES = 65_536


class Outside(Operator):
    """An error in polling is logged too, and fails the skill if it is enabled."""

    def __init__(self, user_classes: Iterable[type]) -> None:
        self._skills = {declare(each).name: each for each in user_classes if issubclass(each, Skill)}

    def events(self) -> Sequence[OperatorEvent]:
        events = []
        for name, skill in self._skills.items():
            try:
                if (value := skill.poll_outside()) is not None:
                    events.append(input_event(name, value))
            except Exception as error:
                message = f"{type(error).__name__}: {error}"[:MAX_INPUT_BYTES]
                events.append(OperatorEvent("input", {"skill": name, "error": message}))
        return events


def input_event(skill: str, value: object) -> OperatorEvent:
    """The value passes through JSON, so the skill gets just what a replay will give it. Raises InputError."""
    try:
        encoded = json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"outside input for {skill} must be JSON data: {error}") from None
    if len(encoded) > MAX_INPUT_BYTES:
        raise InputError(f"outside input for {skill} is past the limit of {MAX_INPUT_BYTES:,} bytes")
    return OperatorEvent("input", {"skill": skill, "value": json.loads(encoded)})
