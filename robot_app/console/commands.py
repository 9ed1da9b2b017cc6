"""What the page may ask of a running session."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from robot_app.session.verdicts import Answer


class Order(Struct, tag="order", forbid_unknown_fields=True):
    kind: Literal["pause", "resume", "emergency-stop", "stop"]


class SetSpeed(Struct, tag="speed", forbid_unknown_fields=True):
    speed: Annotated[float, Meta(ge=0.1)] | None  # None: as fast as it goes


class GiveVerdict(Struct, tag="verdict", forbid_unknown_fields=True):
    answer: Answer


Command = Order | SetSpeed | GiveVerdict
