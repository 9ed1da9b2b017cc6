"""What a log knows at one of its moments."""

from dataclasses import dataclass, field

from config.errors import InputError
from config.geometry import Pose
from config.simulation import Order
from raps.sources import Source
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.review.stories import Stories

END_SLACK_S = 1.0  # a report's `mission_seconds`, rounded up, still names the last moment
ROUNDING_S = 1e-6


@dataclass
class Moment:
    sources: tuple[Source, ...]  # the RAPs in force
    time_s: float = 0.0
    cycles: int = 0
    pose: Pose | None = None
    stories: Stories = field(default_factory=Stories)


def refuse_past_the_end(reader: LogReader, at_s: float) -> None:
    if not at_s <= (end_s := reader.end_s()) + END_SLACK_S:
        raise InputError(f"{reader.path}: --at {at_s:g} is past the log's end at {end_s:.1f} s")


def read_moment(reader: LogReader, at_s: float) -> Moment:
    """The state after the last cycle that is no later than `at_s`, and that did not end the session."""
    moment = Moment(reader.preamble.rap_sources)
    last_seen: Cycle | None = None
    for cycle in reader.cycles():
        output = reader.output(cycle)
        if output.ending or (cycle.number and cycle.input.time_s > at_s + ROUNDING_S):
            break
        moment.time_s, moment.cycles = cycle.input.time_s, cycle.number + 1
        moment.stories.advance(moment.time_s, output)
        last_seen = cycle if cycle.raw_telemetry else last_seen
        if reloads := [details or {} for kind, details in cycle.input.events if kind == "reload"]:
            answers = [details.get("accepted") for _, kind, _, details in output.trace if kind == "reload"]
            for reload, is_accepted in zip(reloads, answers, strict=False):
                if is_accepted:
                    moment.sources = reader.convert(reload.get("sources"), tuple[Source, ...])
    if last_seen and (seen := reader.telemetry(last_seen)):
        moment.pose = Pose(*seen.pose)
    return moment


def read_orders(reader: LogReader) -> list[Order]:
    """The errands and facts that the operator gave, as a mission's script would give them."""
    orders, before_s = [], 0.0
    for cycle in reader.cycles():
        for event in cycle.input.events:
            match event:
                case "task" | "fact" | "forget" as kind, {"text": str(text)}:
                    orders.append(Order.model_validate({"at": before_s, kind: text}))
        before_s = cycle.input.time_s
    return orders
