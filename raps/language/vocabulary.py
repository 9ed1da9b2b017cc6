"""Checks constants against the symbols that the caller knows to be valid, such as the names of zones."""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from raps.forms import Node
from raps.language.conditions import EQUALITIES, ORDERINGS, QUERY_FORMS
from raps.language.problems import Problems
from raps.language.spelling import intended_name
from raps.language.terms import ARITHMETIC
from raps.program import Call, Condition, Method, Program, Rap, Vocabulary


class Mention(NamedTuple):
    """A constant, and the names in the vocabulary of the positions that it reaches."""

    node: Node
    symbol: str
    names: Set[str]
    has_other_uses: bool  # a query also tests it as something else, so it need not be among the symbols


_Variable = tuple[Rap, str]
_Position = str | _Variable  # a name in the vocabulary, or a RAP's variable
_Use = tuple[Node, _Position]
_OTHER = ""  # a position in a query that the vocabulary does not describe


class SymbolChecker:
    """Follows constants through RAPs' parameters to the skills and predicates that they reach."""

    def __init__(self, program: Program, vocabulary: Vocabulary) -> None:
        self._program = program
        self._vocabulary = vocabulary
        others = [skill for name, skill in program.skills.items() if name not in vocabulary.skills]
        self._foreign_predicates = program.notes.difference(vocabulary.notes).union(
            *(skill.predicates for skill in others)
        )
        self._uses = {rap: list(self._rap_uses(rap)) for rap in program.raps.values()}
        self._reaches = self._follow_variables()

    def arguments(self, call: Call) -> Iterator[Mention]:
        return self._mentions(self._call_uses(call))

    def is_valid(self, mention: Mention) -> bool:
        return mention.symbol in self._valid_symbols(mention)

    def is_mistake(self, mention: Mention, must_be_valid: bool) -> bool:
        """A symbol that need not be valid may belong to another mission, unless it is nearly a valid one."""
        if self.is_valid(mention):
            return False
        if (
            must_be_valid
            and not mention.has_other_uses
            and self._vocabulary.open_ended.isdisjoint(mention.names)
        ):
            return True
        return intended_name(mention.symbol, self._valid_symbols(mention)) is not None

    def check(self, problems: Problems, task: Call | None = None) -> None:
        """Every symbol must be valid; or, given a task, those in the steps that it can reach."""
        needed = None if task is None else self._needed_by(task)
        for uses in self._uses.values():
            for mention in self._mentions(iter(uses)):
                if self.is_mistake(mention, needed is None or mention.node in needed):
                    self._report(mention, problems)

    def check_arguments(self, call: Call, problems: Problems) -> None:
        for mention in self.arguments(call):
            if self.is_mistake(mention, must_be_valid=True):
                self._report(mention, problems)

    def _report(self, mention: Mention, problems: Problems) -> None:
        problems.unknown(mention.node, f"{min(mention.names)} cannot be", self._valid_symbols(mention))

    def _valid_symbols(self, mention: Mention) -> set[str]:
        return {symbol for name in mention.names for symbol in self._vocabulary.symbols[name]}

    def _needed_by(self, task: Call) -> set[Node]:
        """A method whose conditions name an unknown symbol is meant for another mission, and is left out."""
        needed: set[Node] = set()
        calls, visited = [task], set()
        while calls:
            call = calls.pop()
            needed.update(mention.node for mention in self.arguments(call))
            if isinstance(rap := call.callee, Rap) and rap not in visited:
                visited.add(rap)
                methods = (method for method in rap.methods if self._may_apply(rap, method))
                calls += [step.call for method in methods for net in method.nets() for step in net]
        return needed

    def _may_apply(self, rap: Rap, method: Method) -> bool:
        guards = (rap.monitor, rap.preconditions, method.context)
        uses = (use for guard in guards for use in self._condition_uses(rap, guard))
        return all(map(self.is_valid, self._mentions(uses)))

    def _mentions(self, uses: Iterator[_Use]) -> Iterator[Mention]:
        for node, position in uses:
            reached = {position} if isinstance(position, str) else self._reaches[position]
            if (node.is_name or node.kind == "string") and (names := reached - {_OTHER}):
                symbol = node.value.casefold()
                if symbol not in self._vocabulary.placeholders:
                    yield Mention(node, symbol, names, _OTHER in reached)

    def _follow_variables(self) -> dict[_Variable, set[str]]:
        """The names of the positions that each variable's value reaches."""
        reaches: dict[_Variable, set[str]] = defaultdict(set)
        passed_by: dict[_Variable, list[_Variable]] = defaultdict(list)
        for rap, uses in self._uses.items():
            for node, position in uses:
                if node.kind == "variable" and isinstance(position, str):
                    reaches[rap, node.value].add(position)
                elif node.kind == "variable" and isinstance(position, tuple):
                    passed_by[position].append((rap, node.value))
        grown = list(reaches)
        while grown:
            parameter = grown.pop()
            for variable in passed_by[parameter]:
                if not reaches[parameter] <= reaches[variable]:
                    reaches[variable] |= reaches[parameter]
                    grown.append(variable)
        return reaches

    def _rap_uses(self, rap: Rap) -> Iterator[_Use]:
        for name, default in rap.defaults.items():
            yield from _spread(default, (rap, name))
        for condition in rap.conditions():
            yield from self._condition_uses(rap, condition)
        for step in rap.steps():
            yield from self._call_uses(step.call)

    def _call_uses(self, call: Call) -> Iterator[_Use]:
        for argument in call.arguments:
            name = argument.parameter.name
            if isinstance(call.callee, Rap):
                yield from _spread(argument.node, (call.callee, f"?{name}"))
            elif call.callee.name in self._vocabulary.skills and name in self._vocabulary.symbols:
                yield from _spread(argument.node, name)
            elif call.type == "built-in" and call.callee.name == "remember":
                names = self._vocabulary.notes.get(argument.node.head, ())
                yield from zip(argument.node.rest, names, strict=False)

    def _condition_uses(self, rap: Rap, condition: Condition | None) -> Iterator[_Use]:
        for clause in condition.nodes if condition else ():
            for query in _simple_queries(clause):
                if query.head in QUERY_FORMS:
                    yield from _comparison_uses(rap, query)
                else:
                    yield from self._pattern_uses(query)

    def _pattern_uses(self, pattern: Node) -> Iterator[_Use]:
        for variables in self._program.predicates.get(pattern.head, ()):
            for node, variable in zip(pattern.rest, variables, strict=False):
                name = variable.removeprefix("?")
                is_described = (
                    name in self._vocabulary.symbols and pattern.head not in self._foreign_predicates
                )
                yield node, name if is_described else _OTHER


def _spread(node: Node, position: _Position) -> list[_Use]:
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


def _comparison_uses(rap: Rap, query: Node) -> Iterator[_Use]:
    """A constant is of the kind of the variable that it is compared with. A parameter may take any."""
    parameters = [f"?{each.name}" for each in rap.parameters]
    for one, other in zip(query.rest, reversed(query.rest), strict=True):
        if one.kind == "variable":
            yield one, _OTHER
            if one.value not in parameters and other.kind != "variable":
                yield from _spread(other, (rap, one.value))
