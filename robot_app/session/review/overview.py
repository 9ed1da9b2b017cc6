"""A log on one page: what was done, what was left and why, and where the time went."""

from collections.abc import Iterable, Iterator

import msgspec

from robot_app.session.log.reader import LogReader
from robot_app.session.review.digest import Digest
from robot_app.session.review.explaining import heading
from robot_app.session.review.stories import Story
from robot_app.session.summary import capped, describe_fork, report_lines

MOST_REPORT_LINES, MOST_ITEMS, MOST_STEPS, MOST_FAILURES, MOST_RAPS = 14, 9, 6, 5, 5
MOST_TRACEBACK_LINES = 4
SHORTEST_S = 0.55


def overview(reader: LogReader) -> Iterator[str]:
    digest = Digest(reader)
    yield heading(reader)
    yield from capped(_account(reader, digest), MOST_REPORT_LINES)
    stories = sorted(digest.stories.items.values(), key=_order_of_interest)
    yield from _section("Items, as the robot knew them", map(_item_line, stories), MOST_ITEMS)
    yield from _section("Where the time went", _time_lines(digest), MOST_STEPS)
    limits = [f"{why} {s:.0f} s" for why, s in _longest_first(digest.seconds_limited)[:5]]
    if limits:
        yield f"  The governor slowed or held the robot: {', '.join(limits)}."
    yield from _section("Failures", _failure_lines(digest), MOST_FAILURES)
    yield from _section("Methods of your own that were chosen", _method_lines(digest), MOST_RAPS)
    if (closing := reader.closing) and closing.traceback:
        yield ""
        yield "The end of the traceback"
        yield from closing.traceback.splitlines()[-MOST_TRACEBACK_LINES:]
    yield ""
    yield "For more, add --failures, --item ID, --task NAME, --from S, --to S, --at S or --all."


def _account(reader: LogReader, digest: Digest) -> Iterator[str]:
    if closing := reader.closing:
        yield from report_lines(closing.report) if "outcome" in closing.report else ()
        return
    if fork := reader.preamble.fork:
        yield describe_fork(msgspec.to_builtins(fork))
    yield f"The log is truncated after {digest.end_s:.1f} s, so it has no report."


def _section(title: str, lines: Iterable[str], most: int) -> Iterator[str]:
    if shown := capped(lines, most):
        yield ""
        yield title
        yield from (f"  {line}" for line in shown)


def _order_of_interest(story: Story) -> tuple[bool, bool]:
    """What was left comes first, and then what was delivered."""
    return not story.is_outstanding, not story.is_delivered


def _item_line(story: Story) -> str:
    attempts = f"{story.attempts} attempt{'s' * (story.attempts != 1)}"
    return (
        f"{story.id:<8} {story.type:<12} seen at {story.steps[0].time_s:4.0f} s, {attempts}, {story.ending}"
    )


def _time_lines(digest: Digest) -> Iterator[str]:
    for step, seconds in _longest_first(digest.seconds_in):
        yield f"{seconds:6.1f} s {seconds / digest.end_s:4.0%}  {step}"


def _method_lines(digest: Digest) -> Iterator[str]:
    by_rap: dict[str, list[str]] = {}
    for (rap, method), times in digest.own_methods.most_common():
        by_rap.setdefault(rap, []).append(f"{method} ({times})")
    return (f"{rap}: {', '.join(capped(methods, MOST_RAPS))}" for rap, methods in by_rap.items())


def _longest_first(seconds: dict[str, float]) -> list[tuple[str, float]]:
    return sorted((entry for entry in seconds.items() if entry[1] >= SHORTEST_S), key=lambda entry: -entry[1])


def _failure_lines(digest: Digest) -> Iterator[str]:
    for failure, times_s in sorted(digest.failures.items(), key=lambda entry: -len(entry[1])):
        when = f"{len(times_s)} times, first at" if len(times_s) > 1 else "at"
        yield f"{failure} ({when} {times_s[0]:.1f} s)"
