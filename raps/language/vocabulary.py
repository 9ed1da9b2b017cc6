"""Checks constants against the symbols that the caller knows to be valid, such as the names of zones."""

from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import chain
from typing import NamedTuple

from raps.forms import Node
from raps.language.calls import accepts, compile_argument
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
    kinds: Set[str]
    has_other_uses: bool  # a query also tests it as something else, so it need not be among the symbols


_Variable = tuple[Rap, str]
_Position = str | _Variable  # a name in the vocabulary, a skill's parameter as `skill :name`, or a variable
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
        self._parameters = {
            f"{name} :{each.name}": each
            for name, skill in program.skills.items()
            for each in skill.parameters
        }
        self._uses = {rap: list(self._rap_uses(rap)) for rap in program.raps.values()}
        self._reaches = self._follow_variables()
        self._symbols = {kind: set(symbols) for kind, symbols in vocabulary.symbols.items()}
        for mention in self._mentions(chain.from_iterable(self._uses.values())):
            for name in mention.names & vocabulary.naming:
                self._symbols[vocabulary.kinds[name]].add(mention.symbol)

    def arguments(self, call: Call) -> Iterator[Mention]:
        return self._mentions(self._call_uses(call))

    def is_valid(self, mention: Mention) -> bool:
        is_being_named = not self._vocabulary.naming.isdisjoint(mention.names)
        return is_being_named or any(mention.symbol in self._symbols[kind] for kind in mention.kinds)

    def is_mistake(self, mention: Mention, must_be_valid: bool) -> bool:
        """A symbol that need not be valid may belong to another mission, unless it is nearly a valid one."""
        if self.is_valid(mention):
            return False
        if (
            must_be_valid
            and not mention.has_other_uses
            and self._vocabulary.open_ended.isdisjoint(mention.kinds)
        ):
            return True
        return intended_name(mention.symbol, self._valid_symbols(mention)) is not None

    def check(self, problems: Problems, task: Call | None = None) -> None:
        """Every symbol must be valid; or, given a task, those in the steps that it can reach."""
        needed = None if task is None else self._needed_by(task)
        for mention in self._mentions(chain.from_iterable(self._uses.values())):
            if self.is_mistake(mention, needed is None or mention.node in needed):
                self._report(mention, problems)
        for call in [task] if task else (call for rap in self._uses for call in rap.calls()):
            self._check_types(call, problems)

    def check_arguments(self, call: Call, problems: Problems) -> None:
        self._check_types(call, problems)
        for mention in self.arguments(call):
            if self.is_mistake(mention, must_be_valid=True):
                self._report(mention, problems)

    def _check_types(self, call: Call, problems: Problems) -> None:
        """A constant that a RAP only passes on must suit one of the skills' parameters that it reaches."""
        for node, position in self._call_uses(call) if call.type == "rap" else ():
            reached = self._reached(position)
            parameters = [self._parameters[each] for each in sorted(reached) if each in self._parameters]
            if node.kind in ("variable", "list") or node.value in self._vocabulary.placeholders:
                continue
            if _OTHER in reached or (isinstance(node.value, str) and reached & self._vocabulary.kinds.keys()):
                continue
            if parameters and not any(accepts(each, node.value) for each in parameters):
                compile_argument(parameters[0], node, frozenset(), problems)

    def _report(self, mention: Mention, problems: Problems) -> None:
        problems.unknown(mention.node, f"{min(mention.kinds)} cannot be", self._valid_symbols(mention))

    def _valid_symbols(self, mention: Mention) -> set[str]:
        return set().union(*(self._symbols[kind] for kind in mention.kinds))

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

    def _reached(self, position: _Position) -> set[str]:
        return {position} if isinstance(position, str) else self._reaches[position]

    def _mentions(self, uses: Iterator[_Use]) -> Iterator[Mention]:
        kinds = self._vocabulary.kinds
        for node, position in uses:
            if node.is_name or node.kind == "string":
                reached, symbol = self._reached(position), node.value.casefold()
                if (names := reached & kinds.keys()) and symbol not in self._vocabulary.placeholders:
                    yield Mention(node, symbol, names, {kinds[each] for each in names}, _OTHER in reached)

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
        over_lists = {call.loop.condition.nodes for call in rap.calls() if call.loop and call.loop.outputs}
        for condition in rap.conditions():
            if condition.nodes in over_lists and [each.head for each in condition.nodes] == ["member"]:
                item, items = condition.nodes[0].rest
                yield from _spread(items, (rap, item.value))
            else:
                yield from self._condition_uses(rap, condition)
        for call in rap.calls():
            yield from self._call_uses(call)

    def _call_uses(self, call: Call) -> Iterator[_Use]:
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
                names = f"{pattern.head} {variable}", variable.removeprefix("?")
                described = (name for name in names if name in self._vocabulary.kinds)
                yield node, _OTHER if pattern.head in self._foreign_predicates else next(described, _OTHER)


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
