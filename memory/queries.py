"""Queries over memory. Each yields the ways in which it holds, as extended bindings, oldest fact first.

Whoever builds a query knows which variables are bound at each point, so none is tested for here.
"""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Literal, NamedTuple, Protocol

from memory.facts import Fact, Value
from memory.inquiry import TERM_ERRORS, Bindings, Inquiry, Term


class Query(Protocol):
    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]: ...


class Pattern(NamedTuple):
    predicate: str
    length: int  # of the facts that it matches, the predicate included
    known: tuple[tuple[int, Term], ...]  # by position
    binds: tuple[tuple[int, str], ...]
    repeats: tuple[tuple[int, int], ...]  # positions that hold one new variable

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        return map(itemgetter(1), self.search(inquiry, bindings))

    def search(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[tuple[Fact, Bindings]]:
        work_before = inquiry.work
        try:
            known = self._evaluate(inquiry, bindings) if self.known else []
        except TERM_ERRORS:
            return
        work_per_fact = inquiry.work - work_before + len(self.binds) + 1
        for fact in inquiry.memory.candidates(self.predicate, known):
            inquiry.spend(work_per_fact)
            if self._fits(inquiry, fact, known):
                yield fact, self._bind(inquiry, fact, bindings)

    def unify(self, inquiry: Inquiry, fact: Fact, bindings: Bindings) -> Bindings | None:
        inquiry.spend(self.length)
        try:
            known = self._evaluate(inquiry, bindings)
        except TERM_ERRORS:
            return None
        fits = fact[0] == self.predicate and self._fits(inquiry, fact, known)
        return self._bind(inquiry, fact, bindings) if fits else None

    def _evaluate(self, inquiry: Inquiry, bindings: Bindings) -> list[tuple[int, Value]]:
        return [(position, inquiry.evaluate(term, bindings)) for position, term in self.known]

    def _fits(self, inquiry: Inquiry, fact: Fact, known: list[tuple[int, Value]]) -> bool:
        if len(fact) != self.length:
            return False
        for position, value in known:
            if fact[position] != value:
                return False
        return not self.repeats or all(inquiry.read(fact[one]) == fact[other] for one, other in self.repeats)

    def _bind(self, inquiry: Inquiry, fact: Fact, bindings: Bindings) -> Bindings:
        if not self.binds:
            return bindings
        return inquiry.extend(bindings, {name: fact[position] for position, name in self.binds})


class And(NamedTuple):
    parts: tuple[Query, ...]

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        return (found for held, found in self.attempts(inquiry, bindings) if held == len(self.parts))

    def attempts(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[tuple[int, Bindings]]:
        """Each partial solution, depth first, with the number of parts that hold in it."""
        stack = [iter((bindings,))]
        while stack:
            found = next(stack[-1], None)
            if found is None:
                stack.pop()
                continue
            inquiry.spend(3)
            held = len(stack) - 1
            yield held, found
            if held < len(self.parts):
                stack.append(self.parts[held].solve(inquiry, found))


class Or(NamedTuple):
    parts: tuple[Query, ...]

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        for part in self.parts:
            inquiry.spend(2)
            for found in part.solve(inquiry, bindings):
                inquiry.spend(1)
                yield found


class Not(NamedTuple):
    part: Query

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        inquiry.spend(2)
        if next(self.part.solve(inquiry, bindings), None) is None:
            yield bindings


class Test(NamedTuple):
    """Holds if a relation between two values does."""

    relation: Callable[[Value, Value], bool]
    left: Term
    right: Term

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        try:
            left, right = inquiry.evaluate(self.left, bindings), inquiry.evaluate(self.right, bindings)
            return iter((bindings,) if self.relation(left, right) else ())
        except TERM_ERRORS:
            return iter(())


class Each(NamedTuple):
    """Binds a variable in turn to each of the values that `choices` makes of a term's."""

    variable: str
    term: Term
    choices: Callable[[Value], tuple[Value, ...]]

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        try:
            values = self.choices(inquiry.evaluate(self.term, bindings))
        except TERM_ERRORS:
            return iter(())
        return (inquiry.extend(bindings, {self.variable: value}) for value in values)


class Best(NamedTuple):
    """The one solution with the smallest key; the first among equals."""

    key: Term
    part: Query

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        inquiry.spend(3)
        solutions = self.part.solve(inquiry, bindings)
        try:
            best = min(solutions, key=lambda found: inquiry.evaluate(self.key, found), default=None)
        except TERM_ERRORS:
            return
        if best is not None:
            yield best


class Count(NamedTuple):
    variable: str
    part: Query

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        yield inquiry.extend(bindings, {self.variable: sum(1 for _ in self.part.solve(inquiry, bindings))})


class Since(NamedTuple):
    """Binds the seconds since a fact was last asserted, became true, or was erased."""

    event: Literal["age", "held-for", "erased"]
    variable: str
    pattern: Pattern

    def solve(self, inquiry: Inquiry, bindings: Bindings) -> Iterator[Bindings]:
        memory, now_s = inquiry.memory, inquiry.now_s
        if self.event == "erased":
            for erased in memory.history(self.pattern.predicate):
                if (found := self.pattern.unify(inquiry, erased.fact, bindings)) is not None:
                    yield inquiry.extend(found, {self.variable: now_s - erased.erased_s})
            return
        time_of = memory.stamp_s if self.event == "age" else memory.asserted_s
        for fact, found in self.pattern.search(inquiry, bindings):
            yield inquiry.extend(found, {self.variable: now_s - time_of(inquiry.read(fact))})
