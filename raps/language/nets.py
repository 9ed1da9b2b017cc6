"""Checks a task net, and reduces `sequence` and `parallel` to an order among its steps."""

import math
from collections.abc import Mapping, Set
from difflib import get_close_matches
from graphlib import CycleError
from itertools import product
from typing import NamedTuple

from memory.queries import Pattern
from raps.forms import Node
from raps.language.calls import (
    BUILT_INS,
    FAULTY_CALL,
    FOR_EACH,
    RESERVED_STEPS,
    Callee,
    built_in,
    compile_call,
)
from raps.language.conditions import QUERY_FORMS, check_template, compile_condition, compile_pattern
from raps.language.ordering import Ordering
from raps.language.problems import Problems
from raps.language.terms import ARITHMETIC, WILDCARDS, compile_seconds, has_operands
from raps.program import PROCEED, TERMINATE, Call, Condition, Loop, Net, OnFail, Program, Step, WaitFor

# The fewest and most operands, and the shape.
CLAUSES = {
    "for": (1, 2, "(for LABEL [QUERY])"),
    "wait-for": (2, 2, "(wait-for EVENT :proceed | :terminate | LABEL)"),
    "on-fail": (2, 2, "(on-fail REASON LABEL)"),
    "until-start": (1, 1, "(until-start LABEL)"),
    "until-end": (1, 1, "(until-end LABEL)"),
    "timeout": (1, 1, "(timeout SECONDS)"),
}
GROUPINGS = ("sequence", "parallel")
_ACTIONS = {"proceed": PROCEED, "terminate": TERMINATE}


class CheckedNet(NamedTuple):
    steps: Net
    calls: list[Node]
    ordering: Ordering | None  # None if faults leave the order in doubt


def compile_net(nodes: list[Node], bound: Set[str], program: Program, problems: Problems) -> list[CheckedNet]:
    """The nets of the loops within a net, and then the net itself."""
    return _NetCompiler(program, problems).compile(nodes, bound)


def _reason(event: Node) -> str:
    """`(lost-target)` is `lost-target`, and `(not (holding ?x))` is `not-holding`."""
    names = (each.head for each in event.walk() if each.head and each.head not in QUERY_FORMS)
    return ("not-" if event.head == "not" else "") + next(names, "terminated")


class _NetCompiler:
    def __init__(self, program: Program, problems: Problems) -> None:
        self._program = program
        self._problems = problems
        self._steps: list[Step] = []
        self._calls: list[Node] = []
        self._clauses: list[list[Node]] = []
        self._loop_nets: list[CheckedNet] = []
        self._labels: dict[str, int] = {}
        self._resolved: dict[Node, int] = {}  # the step or action that a clause names
        self._bound_after: dict[int, set[str]] = {}
        self._bound_on_branching: dict[int, list[set[str]]] = {}

    def compile(self, nodes: list[Node], bound: Set[str], is_parallel: bool = True) -> list[CheckedNet]:
        self._group(nodes, is_parallel)
        is_sound = True
        for index, clauses in enumerate(self._clauses):
            self._clauses[index] = [clause for clause in clauses if self._link(index, clause)]
            is_sound &= len(self._clauses[index]) == len(clauses)
        net = tuple(self._steps)
        try:
            ordering = Ordering(net)
        except CycleError as error:
            cycle = error.args[1]
            labels = " before ".join(net[index].label or self._calls[index].head for index in cycle)
            self._problems.add(self._calls[cycle[0]], f"cyclic ordering: {labels}; to loop, use repeat-while")
            ordering = None
        for index in ordering.in_order if ordering else range(len(net)):
            self._compile_step(index, self._scope(index, ordering, bound) if ordering else bound, bound)
        return [*self._loop_nets, CheckedNet(net, self._calls, ordering if is_sound else None)]

    def _flatten(self, node: Node) -> tuple[list[int], list[int]]:
        """Adds a form's steps, and returns those that begin it and those that end it."""
        if node.head not in GROUPINGS:
            return self._add_step(node)
        return self._group(node.rest, node.head == "parallel")

    def _group(self, nodes: list[Node], is_parallel: bool) -> tuple[list[int], list[int]]:
        first: list[int] = []
        last: list[int] = []
        for begins, ends in map(self._flatten, nodes):
            if is_parallel:
                first += begins
                last += ends
            elif begins:
                for before, after in product(last, begins):
                    self._steps[before].successors.append(after)
                first, last = first or begins, ends
        return first, last

    def _add_step(self, node: Node) -> tuple[list[int], list[int]]:
        if not node.head or (node.head in CLAUSES and node.head != "timeout") or node.head == "on-exit":
            self._problems.add(node, f"expected a step such as (t1 (navigate ?x ?y) CLAUSE...), not {node}")
            return [], []
        index, label = len(self._steps), node.head if self._has_label(node) else ""
        if label and self._is_misspelt_grouping(node):
            self._problems.unknown(node.items[0], "unknown grouping", GROUPINGS)
            return self._group(node.rest, is_parallel=False)
        if label in self._labels:
            self._problems.add(node.items[0], f"the label {label} is used twice in this net")
        elif label:
            self._labels[label] = index
        self._steps.append(Step(label, FAULTY_CALL))
        self._calls.append(node.items[1] if label else node)
        self._clauses.append(node.items[2:] if label else [])
        return [index], [index]

    def _has_label(self, node: Node) -> bool:
        """A label is followed by a call; a call with no label, by an argument."""
        if len(node.items) < 2 or node.items[1].kind != "list":
            return False
        inner = node.items[1].head
        if node.head in ("remember", "forget"):
            return inner in RESERVED_STEPS
        if built_in(node.head, self._program) is FOR_EACH:
            return False
        if self._callee(inner):
            return True
        takes_arguments = (callee := self._callee(node.head)) and callee.parameters
        return not takes_arguments and inner not in ARITHMETIC

    def _callee(self, name: str) -> Callee | None:
        return self._program.raps.get(name) or self._program.skills.get(name) or BUILT_INS.get(name)

    def _is_misspelt_grouping(self, node: Node) -> bool:
        """A step's call is followed by clauses; a grouping's first step, by more steps."""
        if all(each.head in CLAUSES for each in node.items[2:]):
            return False
        return bool(get_close_matches(node.head, GROUPINGS, cutoff=0.7))

    def _link(self, index: int, clause: Node) -> bool:
        """Enters the order that a clause implies. False if the clause is faulty."""
        head, step = clause.head, self._steps[index]
        if head not in CLAUSES:
            self._problems.unknown(clause.items[0] if head else clause, "unknown clause", CLAUSES)
            return False
        if not has_operands(clause, *CLAUSES[head], self._problems):
            return False
        if head == "timeout":
            return True
        branches = head in ("wait-for", "on-fail")
        name = clause.items[2 if branches else 1]
        valid: Mapping[str, int] = _ACTIONS | self._labels if branches else self._labels
        if not name.is_name or name.value not in valid:
            self._problems.unknown(
                name, "unknown label", [*self._labels, *[":proceed", ":terminate"] * branches]
            )
            return False
        other = self._resolved[clause] = valid[name.value]
        if head == "for":
            if other not in step.successors:
                step.successors.append(other)
        elif branches:
            if other >= 0:
                step.targets[other] = ()
        elif other == index:
            self._problems.add(name, f"a step cannot run {head} of itself")
        else:
            trigger = self._steps[other]
            (trigger.stops_at_start if head == "until-start" else trigger.stops_at_end).append(index)
        return True

    def _scope(self, index: int, ordering: Ordering, bound: Set[str]) -> Set[str]:
        """The variables that are bound on every way to a step."""
        ways = list(self._bound_on_branching.get(index, ()))
        predecessors = ordering.predecessors[index]
        if not self._steps[index].is_branch:
            certain = [self._bound_after[each] for each in predecessors if ordering.branch_of[each] is None]
            ways += [set().union(*certain)] if certain else [self._bound_after[each] for each in predecessors]
        return bound | set.intersection(*ways) if ways else bound

    def _compile_step(self, index: int, scope: Set[str], method_scope: Set[str]) -> None:
        step, problems = self._steps[index], self._problems
        step.call = self._call(self._calls[index], scope)
        proceeding = []
        for clause in self._clauses[index]:
            head, bound = clause.head, set(scope)
            if head == "timeout":
                step.timeout = compile_seconds(clause.items[1], scope, problems)
                continue
            other = self._resolved[clause]
            if head == "for" and len(clause.items) == 3:
                step.protections.append((other, self._condition(clause.items[2], bound)))
            elif head == "wait-for":
                event = self._event(step, clause.items[1], bound)
                step.wait_fors.append(WaitFor(event, other, _reason(clause.items[1])))
                if other == PROCEED:
                    proceeding.append(bound)
            elif head == "on-fail":
                step.on_fails.append(self._on_fail(clause.items[1], other, bound))
            if head in ("wait-for", "on-fail") and other >= 0:
                self._bound_on_branching.setdefault(other, []).append(bound)
        self._bound_after[index] = set.intersection(*proceeding) if proceeding else set(scope)
        if from_events := scope - method_scope:
            nodes = (each for node in (self._calls[index], *self._clauses[index]) for each in node.walk())
            step.event_variables = frozenset(from_events & {e.value for e in nodes if e.kind == "variable"})

    def _call(self, node: Node, scope: Set[str]) -> Call:
        if built_in(node.head, self._program) is FOR_EACH:
            return self._loop(node, set(scope))
        return compile_call(node, scope, self._program, self._problems)

    def _loop(self, node: Node, bound: set[str]) -> Call:
        """`(for-each ?item LIST STEP...)` is short for `(for-each (member ?item LIST) STEP...)`."""
        header = node.items[: 3 if node.rest and node.rest[0].kind == "variable" else 2]
        shape = "(for-each ?item LIST STEP...) or (for-each QUERY STEP...)"
        if not has_operands(node, max(2, len(header)), math.inf, shape, self._problems):
            return FAULTY_CALL
        query = header[1]
        if query.kind == "variable":
            if query.value in bound:
                self._problems.add(query, f"{query} is bound already; give each item a new variable")
            query = Node("list", header, node.file, node.offset)
            query.head = "member"
        inputs = bound & {each.value for each in query.walk() if each.kind == "variable"}
        outer = set(bound)
        condition = self._condition(query, bound)
        body = node.items[len(header) :]
        self._loop_nets += _NetCompiler(self._program, self._problems).compile(body, bound, is_parallel=False)
        loop = Loop(condition, tuple(sorted(inputs)), tuple(sorted(bound - outer)), self._loop_nets[-1].steps)
        return Call("built-in", FOR_EACH, (), tuple(each.form() for each in header), loop)

    def _condition(self, node: Node, bound: set[str]) -> Condition:
        return compile_condition([node], bound, self._program.predicates, self._problems)

    def _event(self, step: Step, node: Node, bound: set[str]) -> Pattern | Condition:
        skills, predicates = self._program.skills, self._program.predicates
        is_skill = step.call.type == "skill"
        senders = [skills[step.call.callee.name]] if is_skill else skills.values()
        signals: dict[str, list[tuple[str, ...]]] = {}
        for sender in senders if step.call.callee.name not in RESERVED_STEPS else ():
            for name, variables in sender.signals.items():
                signals.setdefault(name, []).append(variables)
        if node.head in signals and (is_skill or node.head not in predicates):
            check_template(node, signals, "signal", self._problems)
        elif not node.head or node.head in predicates or node.head in QUERY_FORMS:
            return self._condition(node, bound)
        else:
            what = f"unknown predicate or signal of {step.call.callee.name or 'this step'}:"
            self._problems.unknown(node.items[0], what, [*signals, *predicates])
        return compile_pattern(node, bound, self._problems)

    def _on_fail(self, reason: Node, target: int, bound: set[str]) -> OnFail:
        if reason.kind == "variable":
            if reason.value in bound:
                self._problems.add(reason, f"{reason} is bound already; catch the reason in a new variable")
            if reason.value in WILDCARDS:
                return OnFail(None, None, target, reason)
            bound.add(reason.value)
            return OnFail(None, reason.value, target, reason)
        if reason.kind == "number" or (reason.kind == "list" and (not reason.head or reason.rest)):
            self._problems.add(reason, f"a reason is a symbol or a variable, not {reason}")
        return OnFail(reason.head or str(reason.value), None, target, reason)
