"""What a log knows at one of its moments."""

from dataclasses import dataclass, field
from itertools import islice

from config.errors import InputError
from config.geometry import Pose
from config.simulation import Order, Simulation
from raps.sources import Source
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.review.state import State
from robot_app.session.review.stories import Stories

END_SLACK_S = 1.0  # a report's `mission_seconds`, rounded up, still names the last moment
ROUNDING_S = 1e-6


@dataclass
class Moment:
    sources: tuple[Source, ...]  # the RAPs in force
    time_s: float = 0.0
    cycles: int = 0
    pose: Pose | None = None
    running: dict[int, str] = field(default_factory=dict)  # the calls of the tasks, by id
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
        for _, kind, task, details in output.trace:
            if kind == "start":
                moment.running[task] = details.get("call", "")
            elif kind == "end":
                moment.running.pop(task, None)
        last_seen = cycle if cycle.raw_telemetry else last_seen
        if reloads := [details or {} for kind, details in cycle.input.events if kind == "reload"]:
            answers = [details.get("accepted") for _, kind, _, details in output.trace if kind == "reload"]
            for reload, is_accepted in zip(reloads, answers, strict=False):
                if is_accepted:
                    moment.sources = reader.convert(reload.get("sources"), tuple[Source, ...])
    if last_seen and (seen := reader.telemetry(last_seen)):
        moment.pose = Pose(*seen.pose)
    return moment


def state_before(reader: LogReader, cycle: Cycle) -> State:
    """A pass of its own, so that a comparison which finds no difference pays nothing for keeping state."""
    state = State()
    for earlier in islice(reader.cycles(), cycle.number):
        state.advance(earlier.input, reader.output(earlier))
    return state


def read_operator(reader: LogReader) -> tuple[list[Order], list[str]]:
    """The orders and the answers that the robot accepted, as a mission's script would give them."""
    orders, answers, before_s = [], [], 0.0
    for cycle in reader.cycles():
        if said := [
            event for event in cycle.input.events if event[0] in ("task", "fact", "forget", "answer")
        ]:
            replies = [
                reply for _, kind, _, reply in reader.output(cycle).trace if kind in ("order", "answer")
            ]
            for (kind, details), reply in zip(said, replies, strict=False):
                if details and reply.get("accepted", True) and kind == "answer":
                    answers.append(str(details["text"]))
                elif details and reply.get("accepted"):
                    orders.append(Order.model_validate({"at": before_s, kind: details["text"]}))
        before_s = cycle.input.time_s
    return orders, answers


def typed_orders(orders: list[Order], simulation: Simulation) -> list[Order]:
    """Those that a person gave, rather than the mission's script."""
    scripted = {order.text for order in simulation.operator}
    return [order for order in orders if order.text not in scripted]
