"""Refuses an `on-fail` whose reason nothing gives."""

from collections import defaultdict
from difflib import get_close_matches
from functools import cache

from raps.forms import Node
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
    known = known_reasons(program)
    suspects = [
        (callee, reason, node)
        for rap in program.raps.values()
        for callee, reason, node in rap.derived(_caught_by)
        if reason not in known
    ]
    if not suspects:
        return
    undeclared = {name for name, skill in program.skills.items() if skill.fails_with is None}
    from_data = {name for name, rap in program.raps.items() if _ANY_REASON in rap.derived(_given_by)}
    unpredictable = _with_callers({*undeclared, *from_data, PERFORM.name}, program)
    may_be_runaways = any(reason.startswith("run") for _, reason, _ in suspects)
    runaways = {reason for name in program.raps if may_be_runaways for reason in runaway_reasons(name)}

    @cache
    def intended(reason: str) -> str | None:
        similar = get_close_matches(reason[:60], known, n=1, cutoff=0 if is_strict else 0.8)
        return intended_name(reason, known | runaways) or next(iter(similar), None)

    for callee, reason, node in suspects:
        if callee not in unpredictable and reason not in runaways and (nearest := intended(reason)):
            problems.add(node, f"unknown reason {reason}; did you mean {nearest}?")


def known_reasons(program: Program) -> set[str]:
    """All that the language, the skills and the RAPs say that they can fail with."""
    of_skills = (skill.fails_with or () for skill in program.skills.values())
    of_raps = (rap.derived(_given_by) for rap in program.raps.values())
    return set(LANGUAGE_REASONS).union(*of_skills, *of_raps) - {_ANY_REASON}


def _caught_by(rap: Rap) -> list[tuple[str, str, Node]]:
    """Each reason that a RAP's steps catch, after the name of what would give it."""
    return [
        (rap.name if step.call.loop else step.call.callee.name, on_fail.reason, on_fail.node)
        for step in rap.steps()
        for on_fail in step.on_fails
        if on_fail.reason
    ]


def _callee_names(rap: Rap) -> set[str]:
    return {call.callee.name for call in rap.calls()}


def _with_callers(names: set[str], program: Program) -> set[str]:
    """These RAPs and skills, and every RAP that can come to call one of them."""
    callers = defaultdict(set)
    for rap in program.raps.values():
        for name in rap.derived(_callee_names):
            callers[name].add(rap.name)
    found, newest = set(names), names
    while newest:
        newest = {caller for name in newest for caller in callers[name]} - found
        found |= newest
    return found


def _given_by(rap: Rap) -> set[str]:
    """The reasons that arise in a RAP's own steps."""
    given: set[str] = set()
    for net in rap.nets():
        caught = {on_fail.variable for step in net for on_fail in step.on_fails}
        for step in net:
            given.update(each.reason for each in step.wait_fors if each.target == TERMINATE)
            if step.call.type != "built-in" or step.call.callee.name != "fail":
                continue
            for argument in step.call.arguments:
                if isinstance(argument.term, Constant):
                    given.add(str(argument.term.value).casefold())
                elif argument.node.kind != "variable" or argument.node.value not in caught:
                    given.add(_ANY_REASON)
    return given
