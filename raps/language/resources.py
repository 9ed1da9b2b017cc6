"""Refuses steps that could run at the same time and need one resource."""

from collections.abc import Mapping

from raps.language.nets import CheckedNet
from raps.language.ordering import members
from raps.language.problems import Problems
from raps.program import Call, Program, Rap, called_raps

_SKILL = "the skill "


def check_resources(program: Program, nets: Mapping[Rap, list[CheckedNet]], problems: Problems) -> None:
    _gather_resources(program)
    for rap, rap_nets in nets.items():
        needs = [_rap_needs(callee) for callee in rap.derived(called_raps)]
        if needs not in (sound_with := rap.derived(_sound_with)):
            count = len(problems)
            for net in rap_nets:
                _check_net(program, net, problems)
            sound_with[:] = [needs] if len(problems) == count and not problems.is_full else []


def _sound_with(_: Rap) -> list[list[frozenset[str]]]:
    """Will hold what the RAPs that a RAP calls needed when its nets were last found to have no clash."""
    return []


def driven_by(rap: Rap) -> tuple[str, ...]:
    """The resources that a RAP may take at its caller's priority."""
    return tuple(sorted(each for each in _rap_needs(rap) if not each.startswith(_SKILL)))


def _needs(program: Program, call: Call) -> frozenset[str]:
    """A skill needs itself too, since one instance of it runs at a time."""
    if isinstance(call.callee, Rap):
        return _rap_needs(call.callee)
    if call.loop:
        return frozenset().union(*(_needs(program, step.call) for step in call.loop.net))
    if call.type == "skill":
        return frozenset((_SKILL + call.callee.name, *program.skills[call.callee.name].resources))
    return frozenset()


def _rap_needs(rap: Rap) -> frozenset[str]:
    return frozenset() if _competes(rap) else rap.resources


def _competes(rap: Rap) -> bool:
    """Such a RAP is meant to want what others have: the executor settles it by priority."""
    return rap.priority is not None or rap.monitor is not None


def _gather_resources(program: Program) -> None:
    def own_needs(rap: Rap) -> frozenset[str]:
        return frozenset().union(*(_needs(program, call) for call in rap.calls() if call.type == "skill"))

    callers: dict[Rap, list[Rap]] = {rap: [] for rap in program.raps.values()}
    for rap in callers:
        rap.resources = rap.derived(own_needs)
        for callee in rap.derived(called_raps):
            if not _competes(callee):
                callers[callee].append(rap)
    grown = list(callers)
    while grown:
        rap = grown.pop()
        for caller in callers[rap]:
            if not rap.resources <= caller.resources:
                caller.resources |= rap.resources
                grown.append(caller)


def _check_net(program: Program, net: CheckedNet, problems: Problems) -> None:
    ordering = net.ordering
    if ordering is None or len(net.steps) < 2:
        return
    users: dict[str, int] = {}
    for index in reversed(ordering.in_order):
        needs = sorted(
            _needs(program, net.steps[index].call), key=lambda each: (each.startswith(_SKILL), each)
        )
        clashes = (
            (resource, other)
            for resource in needs
            for other in members(ordering.unordered(index, users.get(resource, 0)))
            if ordering.may_overlap(index, other)
        )
        if clash := next(clashes, None):
            resource, other = clash
            problems.add(
                net.calls[other],
                f"{net.calls[other]} and {net.calls[index]} may run in parallel, and both need {resource}; "
                "order them, or call one through a RAP with a priority",
            )
        for resource in needs:
            users[resource] = users.get(resource, 0) | 1 << index
