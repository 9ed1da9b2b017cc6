"""Checks the tasks that `perform` finds in data, as it would had they been written in a RAP."""

from functools import cached_property

from memory import Text, Value
from raps.forms import File, Kind, Node
from raps.language.calls import compile_call
from raps.language.problems import Problems
from raps.language.vocabulary import SymbolChecker
from raps.printer import show
from raps.program import Call, Program

_KINDS_BY_PREFIX: dict[str, Kind] = {":": "keyword", "?": "variable"}


class DataTasks:
    """Turns values into calls of one program."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def load(self, value: Value) -> Call:
        """Raises ValueError, with the first fault, unless the value is a sound task."""
        problems = Problems()
        node = _to_node(value, File("", show(value)))
        self._restore_keywords(node)
        call = compile_call(node, frozenset(), self._program, problems)
        if self._symbols and not problems.found:
            self._symbols.check_arguments(call, problems)
        if problems.found:
            raise ValueError(f"cannot perform {node}: {problems.found[0].message}")
        return call

    @cached_property
    def _symbols(self) -> SymbolChecker | None:
        vocabulary = self._program.vocabulary
        return vocabulary and SymbolChecker(self._program, vocabulary.closed())

    def _restore_keywords(self, call: Node) -> None:
        """In a list, `:types` became the symbol `types`. Before a value, it names the parameter again."""
        callee = self._program.raps.get(call.head) or self._program.skills.get(call.head)
        if callee is None or any(each.kind == "keyword" for each in call.rest):
            return
        names = {each.name for each in callee.parameters}
        arguments = iter(call.rest[:-1])
        for node in arguments:
            if node.kind == "symbol" and node.value in names:
                node.kind = "keyword"
                next(arguments, None)


def _to_node(value: Value, file: File) -> Node:
    if isinstance(value, tuple):
        node = Node("list", [_to_node(each, file) for each in value], file, 0)
        node.head = value[0].casefold() if value and node.items[0].kind in ("symbol", "string") else ""
        return node
    if not isinstance(value, str):
        return Node("number", value, file, 0)
    kind = "string" if type(value) is Text else _KINDS_BY_PREFIX.get(value[:1], "symbol")
    return Node(kind, value[1:] if kind == "keyword" else value, file, 0)
