"""Follows values through RAPs' parameters to the skills and predicates that they reach."""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from raps.forms import Node
from raps.language.conditions import EQUALITIES, ORDERINGS, QUERY_FORMS
from raps.language.terms import ARITHMETIC
from raps.program import Call, Condition, Program, Rap, Vocabulary

Variable = tuple[Rap, str]
Position = str | Variable  # a name in the vocabulary, a skill's parameter as `skill :name`, or a variable
Use = tuple[Node, Position]
OTHER = ""  # a position in a query that the vocabulary does not describe


class _RapFlow(NamedTuple):
    constants: list[Use]
    reaches: dict[Variable, frozenset[str]]  # by the RAP's own steps and queries
    passed: list[tuple[Variable, Variable]]  # its variables, each after a variable that it is passed to


class ValueFlow:
    def __init__(self, program: Program, vocabulary: Vocabulary) -> None:
        self._program = program
        self._vocabulary = vocabulary
        others = [skill for name, skill in program.skills.items() if name not in vocabulary.skills]
        self._foreign_predicates = program.notes.difference(vocabulary.notes).union(
            *(skill.predicates for skill in others)
        )
        flows = [rap.derived(self._rap_flow) for rap in program.raps.values()]
        self.constants = [use for flow in flows for use in flow.constants]
        self._reaches = _follow_variables(flows)

    def reached(self, position: Position) -> Set[str]:
        """The positions in skills and predicates that a value comes to from here."""
        return {position} if isinstance(position, str) else self._reaches.get(position, frozenset())

    def _rap_flow(self, rap: Rap) -> _RapFlow:
        flow = _RapFlow([], {}, [])
        for node, position in self._rap_uses(rap):
            if node.kind != "variable":
                flow.constants.append((node, position))
            elif isinstance(position, str):
                flow.reaches[rap, node.value] = flow.reaches.get((rap, node.value), frozenset()) | {position}
            else:
                flow.passed.append((position, (rap, node.value)))
        return flow

    def _rap_uses(self, rap: Rap) -> Iterator[Use]:
        for name, default in rap.defaults.items():
            yield from _spread(default, (rap, name))
        over_lists = {call.loop.condition.nodes for call in rap.calls() if call.loop and call.loop.outputs}
        for condition in rap.conditions():
            if condition.nodes in over_lists and [each.head for each in condition.nodes] == ["member"]:
                item, items = condition.nodes[0].rest
                yield from _spread(items, (rap, item.value))
            else:
                yield from self.condition_uses(rap, condition)
        for call in rap.calls():
            yield from self.call_uses(call)

    def call_uses(self, call: Call) -> Iterator[Use]:
        for argument in call.arguments:
            name = argument.parameter.name
            if isinstance(call.callee, Rap):
                yield from _spread(argument.node, (call.callee, f"?{name}"))
            elif call.type == "skill":
                yield argument.node, f"{call.callee.name} :{name}"
                if call.callee.name in self._vocabulary.skills and name in self._vocabulary.kinds:
                    yield from _spread(argument.node, name)
            elif call.type == "built-in" and call.callee.name == "remember":
                names = self._vocabulary.notes.get(argument.node.head, ())
                yield from zip(argument.node.rest, names, strict=False)

    def condition_uses(self, rap: Rap, condition: Condition | None) -> Iterator[Use]:
        for clause in condition.nodes if condition else ():
            for query in _simple_queries(clause):
                if query.head in QUERY_FORMS:
                    yield from _comparison_uses(rap, query)
                else:
                    yield from self._pattern_uses(query)

    def _pattern_uses(self, pattern: Node) -> Iterator[Use]:
        for variables in self._program.predicates.get(pattern.head, ()):
            for node, variable in zip(pattern.rest, variables, strict=False):
                names = f"{pattern.head} {variable}", variable.removeprefix("?")
                described = (name for name in names if name in self._vocabulary.kinds)
                yield node, OTHER if pattern.head in self._foreign_predicates else next(described, OTHER)


def _follow_variables(flows: list[_RapFlow]) -> dict[Variable, frozenset[str]]:
    reaches: dict[Variable, frozenset[str]] = {}
    passed_by: dict[Variable, list[Variable]] = defaultdict(list)
    for flow in flows:
        reaches |= flow.reaches
        for parameter, variable in flow.passed:
            passed_by[parameter].append(variable)
    grown = [parameter for parameter in passed_by if parameter in reaches]
    while grown:
        parameter = grown.pop()
        for variable in passed_by.get(parameter, ()):
            if not reaches[parameter] <= (known := reaches.get(variable, frozenset())):
                reaches[variable] = known | reaches[parameter]
                grown.append(variable)
    return reaches


def _spread(node: Node, position: Position) -> list[Use]:
    """A list stands for each of its items."""
    is_list = node.kind == "list" and node.head not in ARITHMETIC
    return [(each, position) for each in (node.items if is_list else [node])]


def _simple_queries(query: Node) -> Iterator[Node]:
    """The patterns, equalities and memberships within a query."""
    if query.head not in QUERY_FORMS or query.head in ("member", *EQUALITIES):
        yield query
    elif query.head not in ORDERINGS:
        for part in query.rest if query.head in ("and", "or", "not") else query.items[2:]:
            yield from _simple_queries(part)


def _comparison_uses(rap: Rap, query: Node) -> Iterator[Use]:
    """A constant is of the kind of the variable that it is compared with. A parameter may take any."""
    parameters = [f"?{each.name}" for each in rap.parameters]
    for one, other in zip(query.rest, reversed(query.rest), strict=True):
        if one.kind == "variable":
            yield one, OTHER
            if one.value not in parameters and other.kind != "variable":
                yield from _spread(other, (rap, one.value))
