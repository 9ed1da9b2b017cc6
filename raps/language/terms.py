"""Terms: constants, variables, lists and arithmetic."""

import math
import operator
from collections.abc import Callable, Set
from functools import reduce

from memory import Value
from memory.facts import unquoted
from memory.queries import Bindings, Term
from raps.language.syntax import Node, Problems

WILDCARDS = ("?", "?_")

# The function, and the fewest and most operands.
ARITHMETIC: dict[str, tuple[Callable[..., float], int, float]] = {
    "+": (lambda *numbers: sum(numbers), 1, math.inf),
    "-": (lambda first, *others: first - sum(others) if others else -first, 1, math.inf),
    "*": (lambda *numbers: math.prod(numbers), 1, math.inf),
    "/": (lambda *numbers: reduce(operator.truediv, numbers), 2, math.inf),
    "abs": (abs, 1, 1),
    "min": (min, 2, math.inf),
    "max": (max, 2, math.inf),
    "distance": (lambda x1, y1, x2, y2: math.hypot(x2 - x1, y2 - y1), 4, 4),
}


class Constant:
    """A term that the checker can see into."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    def __call__(self, bindings: Bindings) -> Value:
        return self.value


FAULTY: Term = operator.itemgetter("")  # stands in for a term that was reported, and never runs


def compile_term(node: Node, bound: Set[str], problems: Problems) -> Term:
    if node.kind == "variable":
        if node.value not in bound:
            problems.unknown(node, "unbound variable", bound)
        return operator.itemgetter(node.value)
    if node.kind != "list":
        return Constant(node.value)
    if node.head in ARITHMETIC:
        return _arithmetic(node, bound, problems)
    return list_of([compile_term(each, bound, problems) for each in node.items])


def list_of(terms: list[Term]) -> Term:
    if all(isinstance(term, Constant) for term in terms):
        return Constant(tuple(term({}) for term in terms))
    return lambda bindings: tuple([term(bindings) for term in terms])


def compile_number(node: Node, bound: Set[str], problems: Problems) -> Term:
    term = compile_term(node, bound, problems)
    if not isinstance(term, Constant):
        return lambda bindings: unquoted(term(bindings))
    if not isinstance(number := unquoted(term.value), int | float):
        problems.add(node, f"expected a number, not {node}")
        return FAULTY
    return Constant(number)


def compile_seconds(node: Node, bound: Set[str], problems: Problems) -> Term:
    term = compile_number(node, bound, problems)
    if isinstance(term, Constant) and term.value < 0:
        problems.add(node, f"seconds cannot be negative, as {node} is")
    return term


def has_operands(node: Node, fewest: int, most: float, shape: str, problems: Problems) -> bool:
    """Reports a form that does not have its `shape`, such as `(timeout SECONDS)`."""
    if fewest <= len(node.items) - 1 <= most:
        return True
    problems.add(node, f"expected {shape}, not {node}")
    return False


def _arithmetic(node: Node, bound: Set[str], problems: Problems) -> Term:
    function, fewest, most = ARITHMETIC[node.head]
    shape = f"({node.head}{' NUMBER' * fewest}{' ...' if most > fewest else ''})"
    if not has_operands(node, fewest, most, shape, problems):
        return FAULTY
    operands = [compile_number(each, bound, problems) for each in node.rest]

    def calculate(bindings: Bindings) -> float:
        numbers = [operand(bindings) for operand in operands]
        for number in numbers:
            if not isinstance(number, int | float):
                raise TypeError(f"{node.head} needs numbers, not {number}")
        result = function(*numbers)
        if not math.isfinite(result):
            raise OverflowError("the result is too large")
        return result

    if not all(isinstance(operand, Constant) for operand in operands):
        return calculate
    try:
        return Constant(calculate({}))
    except ArithmeticError as error:
        problems.add(node, f"{node} cannot be calculated: {error}")
        return FAULTY
