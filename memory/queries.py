"""Queries over memory. Each yields the ways in which it holds, as extended bindings, oldest fact first.

Whoever builds a query knows which variables are bound at each point, so none is tested for here.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, Protocol

from memory.blackboard import Memory
from memory.facts import Fact, Value

Bindings = dict[str, Value]
Term = Callable[[Bindings], Value]

# What a term raises for arithmetic on a symbol, or a division by zero. A query then does not hold.
TERM_ERRORS = (ArithmeticError, TypeError)


class Query(Protocol):
    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]: ...


class Pattern(NamedTuple):
    predicate: str
    length: int  # of the facts that it matches, the predicate included
    known: tuple[tuple[int, Term], ...]  # by position
    binds: tuple[tuple[int, str], ...]
    repeats: tuple[tuple[int, int], ...]  # positions that hold one new variable

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        return (found for _, found in self.search(memory, bindings))

    def search(self, memory: Memory, bindings: Bindings) -> Iterator[tuple[Fact, Bindings]]:
        try:
            known = [(position, term(bindings)) for position, term in self.known]
        except TERM_ERRORS:
            return
        for fact in memory.candidates(self.predicate, known):
            if self._fits(fact, known):
                yield fact, self._bind(fact, bindings)

    def unify(self, fact: Fact, bindings: Bindings) -> Bindings | None:
        try:
            known = [(position, term(bindings)) for position, term in self.known]
        except TERM_ERRORS:
            return None
        return self._bind(fact, bindings) if fact[0] == self.predicate and self._fits(fact, known) else None

    def _fits(self, fact: Fact, known: list[tuple[int, Value]]) -> bool:
        if len(fact) != self.length:
            return False
        for position, value in known:
            if fact[position] != value:
                return False
        return not self.repeats or all(fact[first] == fact[second] for first, second in self.repeats)

    def _bind(self, fact: Fact, bindings: Bindings) -> Bindings:
        return bindings | {name: fact[position] for position, name in self.binds} if self.binds else bindings


class And(NamedTuple):
    parts: tuple[Query, ...]

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        return (found for held, found in self.attempts(memory, bindings, now_s) if held == len(self.parts))

    def attempts(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[tuple[int, Bindings]]:
        """Each partial solution, depth first, with the number of parts that hold in it."""
        stack = [iter((bindings,))]
        while stack:
            found = next(stack[-1], None)
            if found is None:
                stack.pop()
                continue
            held = len(stack) - 1
            yield held, found
            if held < len(self.parts):
                stack.append(self.parts[held].solve(memory, found, now_s))


class Or(NamedTuple):
    parts: tuple[Query, ...]

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        for part in self.parts:
            yield from part.solve(memory, bindings, now_s)


class Not(NamedTuple):
    part: Query

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        if next(self.part.solve(memory, bindings, now_s), None) is None:
            yield bindings


class Test(NamedTuple):
    """Holds if a term is true."""

    term: Term

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        try:
            return iter((bindings,) if self.term(bindings) else ())
        except TERM_ERRORS:
            return iter(())


class Each(NamedTuple):
    """Binds a variable to each value of a tuple in turn."""

    variable: str
    values: Term

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        try:
            return (bindings | {self.variable: value} for value in self.values(bindings))
        except TERM_ERRORS:
            return iter(())


class Best(NamedTuple):
    """The one solution with the smallest key; the first among equals."""

    key: Term
    part: Query

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        try:
            best = min(self.part.solve(memory, bindings, now_s), key=self.key, default=None)
        except TERM_ERRORS:
            return
        if best is not None:
            yield best


class Count(NamedTuple):
    variable: str
    part: Query

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        yield bindings | {self.variable: sum(1 for _ in self.part.solve(memory, bindings, now_s))}


class Since(NamedTuple):
    """Binds the seconds since a fact was last asserted, became true, or was erased."""

    event: Literal["age", "held-for", "erased"]
    variable: str
    pattern: Pattern

    def solve(self, memory: Memory, bindings: Bindings, now_s: float) -> Iterator[Bindings]:
        if self.event == "erased":
            for erased in memory.history(self.pattern.predicate):
                if (found := self.pattern.unify(erased.fact, bindings)) is not None:
                    yield found | {self.variable: now_s - erased.erased_s}
            return
        time_of = memory.stamp_s if self.event == "age" else memory.asserted_s
        for fact, found in self.pattern.search(memory, bindings):
            yield found | {self.variable: now_s - time_of(fact)}
