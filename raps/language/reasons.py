"""Refuses an `on-fail` whose reason nothing gives."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from raps.language.calls import PERFORM
from raps.language.problems import Problems
from raps.language.spelling import intended_name
from raps.language.terms import Constant
from raps.program import TERMINATE, Program, Rap, runaway_reasons

LANGUAGE_REASONS = (
    "bad-argument",
    "constraint-violated",
    "goal-not-reached",
    "no-event",
    "no-method",
    "precondition-failed",
    "protection-violated",
    "skill-error",
    "timeout",
)
_ANY_REASON = ""  # stands for those that cannot be known before the run


def check_reasons(program: Program, problems: Problems, is_strict: bool) -> None:
    """Only steps whose reasons are all known count. Unless `is_strict`, only a near miss is refused."""
    given = {name: set(_given_by(rap)) for name, rap in program.raps.items()}
    for name, skill in program.skills.items():
        given[name] = {_ANY_REASON} if skill.fails_with is None else set(skill.fails_with)
    given.setdefault(PERFORM.name, {_ANY_REASON})
    known = set(LANGUAGE_REASONS).union(*given.values()) - {_ANY_REASON}
    suspects = [
        (rap.name if step.call.loop else step.call.callee.name, on_fail.reason, on_fail.node)
        for rap in program.raps.values()
        for step in rap.steps()
        for on_fail in step.on_fails
        if on_fail.reason and on_fail.reason not in known
    ]
    if not suspects:
        return
    unpredictable = _with_callers({name for name, each in given.items() if _ANY_REASON in each}, program)
    runaways = {reason for name in program.raps for reason in runaway_reasons(name)}

    @cache
    def intended(reason: str) -> str | None:
        similar = get_close_matches(reason[:60], known, n=1, cutoff=0 if is_strict else 0.8)
        return intended_name(reason, known | runaways) or next(iter(similar), None)

    for callee, reason, node in suspects:
        if callee not in unpredictable and reason not in runaways and (nearest := intended(reason)):
            problems.add(node, f"unknown reason {reason}; did you mean {nearest}?")


def _with_callers(names: set[str], program: Program) -> set[str]:
    """These RAPs and skills, and every RAP that can come to call one of them."""
    callers = defaultdict(set)
    for rap in program.raps.values():
        for call in rap.calls():
            callers[call.callee.name].add(rap.name)
    found, newest = set(names), names
    while newest:
        newest = {caller for name in newest for caller in callers[name]} - found
        found |= newest
    return found


def _given_by(rap: Rap) -> Iterator[str]:
    """The reasons that arise in a RAP's own steps."""
    for net in rap.nets():
        caught = {on_fail.variable for step in net for on_fail in step.on_fails}
        for step in net:
            yield from (each.reason for each in step.wait_fors if each.target == TERMINATE)
            if step.call.type != "built-in" or step.call.callee.name != "fail":
                continue
            for argument in step.call.arguments:
                if isinstance(argument.term, Constant):
                    yield str(argument.term.value).casefold()
                elif argument.node.kind != "variable" or argument.node.value not in caught:
                    yield _ANY_REASON
