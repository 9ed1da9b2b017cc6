"""Checks constants against the symbols that the caller knows to be valid, such as the names of zones."""

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from raps.forms import Node
from raps.language.calls import accepts, compile_argument
from raps.language.flow import OTHER, Use, ValueFlow
from raps.language.problems import Problems
from raps.language.spelling import intended_name
from raps.program import Call, Method, Program, Rap, Vocabulary


class Mention(NamedTuple):
    """A constant, and the names in the vocabulary of the positions that it reaches."""

    node: Node
    symbol: str
    names: Set[str]
    kinds: Set[str]
    has_other_uses: bool  # a query also tests it as something else, so it need not be among the symbols


class SymbolChecker:
    """Checks each constant against the skills and predicates that it reaches."""

    def __init__(self, program: Program, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._flow = ValueFlow(program, vocabulary)
        self._defaults = {node for rap in program.raps.values() for node in rap.defaults.values()}
        self._parameters = {
            f"{name} :{each.name}": each
            for name, skill in program.skills.items()
            for each in skill.parameters
        }
        self._all_mentions = list(self._mentions(self._flow.constants))
        self._symbols = {kind: set(symbols) for kind, symbols in vocabulary.symbols.items()}
        for mention in self._all_mentions:
            for name in mention.names & vocabulary.naming:
                self._symbols[vocabulary.kinds[name]].add(mention.symbol)

    def arguments(self, call: Call) -> Iterator[Mention]:
        return self._mentions(self._flow.call_uses(call))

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
        for mention in self._all_mentions:
            if self.is_mistake(mention, needed is None or mention.node in needed):
                self._report(mention, problems)
        self._check_types(self._flow.call_uses(task) if task else self._flow.constants, problems)

    def check_arguments(self, call: Call, problems: Problems) -> None:
        self._check_types(self._flow.call_uses(call), problems)
        for mention in self.arguments(call):
            if self.is_mistake(mention, must_be_valid=True):
                self._report(mention, problems)

    def _check_types(self, uses: Iterable[Use], problems: Problems) -> None:
        """An argument that a RAP only passes on must suit one of the skills' parameters that it reaches."""
        for node, position in uses:
            if isinstance(position, str) or node.kind in ("variable", "list") or node in self._defaults:
                continue
            reached = self._flow.reached(position)
            is_symbol = isinstance(node.value, str) and not reached.isdisjoint(self._vocabulary.kinds)
            if is_symbol or OTHER in reached or node.value in self._vocabulary.placeholders:
                continue
            parameters = [self._parameters[each] for each in sorted(reached) if each in self._parameters]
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
        uses = (use for guard in guards for use in self._flow.condition_uses(rap, guard))
        return all(map(self.is_valid, self._mentions(uses)))

    def _mentions(self, uses: Iterable[Use]) -> Iterator[Mention]:
        kinds = self._vocabulary.kinds
        for node, position in uses:
            if node.is_name or node.kind == "string":
                reached, symbol = self._flow.reached(position), node.value.casefold()
                if (names := reached & kinds.keys()) and symbol not in self._vocabulary.placeholders:
                    yield Mention(node, symbol, names, {kinds[each] for each in names}, OTHER in reached)
