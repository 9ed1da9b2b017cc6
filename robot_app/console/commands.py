"""What the page may ask of a running session, and of its log."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from robot_app.control.cycle import MAX_TEXT
from robot_app.session.operators.breakpoints import MAX_BREAKPOINTS, Breakpoint
from robot_app.session.verdicts import Answer

Words = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
Seconds = Annotated[float, Meta(ge=0)]


class _Request(Struct, forbid_unknown_fields=True):
    pass


class Order(_Request, tag="order"):
    kind: Literal["pause", "resume", "emergency-stop", "stop", "hand-back"]
    stops: int | None = None  # with a resume: how many stops its sender had seen


class SetSpeed(_Request, tag="speed"):
    speed: Annotated[float, Meta(ge=0.1)] | None  # None: as fast as it goes


class GiveVerdict(_Request, tag="verdict"):
    answer: Answer


class Skip(_Request, tag="skip"):
    cycle: int  # of the question's frame


class Tell(_Request, tag="tell"):
    kind: Literal["task", "fact", "forget"]
    text: Words


class Reply(_Request, tag="answer"):
    question: int
    text: Words


class Drive(_Request, tag="drive"):
    speed_m_s: float
    turn_deg_s: float
    seen_s: Seconds  # the end of the log, as its sender knew it


class SetBreakpoints(_Request, tag="breakpoints"):
    breakpoints: Annotated[list[Breakpoint], Meta(max_length=MAX_BREAKPOINTS)]


class Step(_Request, tag="step"):
    stops: int


Command = Order | SetSpeed | GiveVerdict | Skip | Tell | Reply | Drive | SetBreakpoints | Step


class TryQuery(_Request):
    text: Words
    seconds: Seconds


class ForkFrom(_Request):
    seconds: Seconds
