"""The store of facts. Every collection keeps the order of assertion, so queries are deterministic."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from memory.facts import ANY, Fact, Value, matches, normalised
from memory.limits import check_owned, size_of

HISTORY_PER_PREDICATE = 200
_INDEXED_POSITIONS = 16  # each index costs a pass over the facts

_Index = dict[Value, dict[Fact, None]]


class FactChange(NamedTuple):
    asserted: bool
    fact: Fact
    owner: str


class ErasedFact(NamedTuple):
    fact: Fact
    owner: str
    asserted_s: float
    erased_s: float


class Memory:
    def __init__(self) -> None:
        self._asserted_s: dict[str, dict[Fact, float]] = {}  # by owner
        self._sizes: dict[str, int] = {}  # of all of an owner's facts together
        self._refreshed_s: dict[str, float] = {}  # one stamp serves all of an owner's facts
        self._owners: dict[str, dict[Fact, tuple[str, ...]]] = {}  # by predicate
        self._indexes: dict[str, dict[int, _Index]] = {}  # by predicate and position; built on first use
        self._history: dict[str, deque[ErasedFact]] = {}
        self._changes: list[FactChange] = []
        self._watchers: list[set[str]] = []

    def update(self, owner: str, facts: Collection[Fact], now_s: float) -> list[Fact]:
        """Replace all of `owner`'s facts, and return them as they are stored.

        An unchanged one only has its stamp refreshed, and wakes no one. Raises LimitError, and then
        changes nothing.
        """
        if not facts and not self._asserted_s.get(owner):  # as when most skills end
            self._refreshed_s[owner] = now_s
            return []
        size = 0
        for fact_count, fact in enumerate(facts, 1):
            size += size_of(fact)
            check_owned(owner, fact_count, size)
        old = self._asserted_s.setdefault(owner, {})
        try:
            new = {fact if fact in old else normalised(fact): None for fact in facts}
        except TypeError:  # one holds a list, which cannot be looked up as it is
            new = dict.fromkeys(map(normalised, facts))
        self._refreshed_s[owner], self._sizes[owner] = now_s, size
        for fact in [fact for fact in old if fact not in new]:
            self._remove(owner, fact, now_s)
        for fact in new:
            if fact not in old:
                self._insert(owner, fact, now_s)
        return list(new)

    def refresh(self, owner: str, now_s: float) -> None:
        """Stamp all of `owner`'s facts afresh."""
        self._refreshed_s[owner] = now_s

    def add(self, owner: str, fact: Fact, now_s: float) -> None:
        """Assert one more fact, or assert it afresh, and leave the owner's others as they are.

        Raises LimitError, and then changes nothing.
        """
        size = self._sizes.get(owner, 0) + size_of(fact)
        fact = normalised(fact)
        owned = self._asserted_s.setdefault(owner, {})
        if fact in owned:
            owned[fact] = now_s
        else:
            check_owned(owner, len(owned) + 1, size)
            self._sizes[owner] = size
            self._insert(owner, fact, now_s)

    def erase(self, owner: str, fact: Fact, now_s: float) -> None:
        """Erase a fact if `owner` asserted it. It stays true while another owner asserts it too."""
        if fact in self._asserted_s.get(owner, ()):
            self._sizes[owner] -= size_of(fact)
            self._remove(owner, fact, now_s)

    def facts(self, predicate: str) -> list[Fact]:
        """The current facts of a predicate, oldest first."""
        return list(self._owners.get(predicate, ()))

    def __contains__(self, fact: Fact) -> bool:
        return fact in self._owners.get(fact[0], ())

    def match(self, pattern: Fact) -> list[Fact]:
        """The facts that fit a pattern such as `("litter", ANY, "paper", ANY, ANY)`, oldest first."""
        return [fact for fact in self.candidates_for(pattern) if matches(pattern, fact)]

    def candidates_for(self, pattern: Fact) -> Collection[Fact]:
        known = [(position, value) for position, value in enumerate(pattern) if position and value is not ANY]
        return self.candidates(pattern[0], known)

    def candidates(self, predicate: str, known: Iterable[tuple[int, Value]]) -> Collection[Fact]:
        """A live view of few facts, among them all that have the `known` (position, value) pairs."""
        fewest: Collection[Fact] = self._owners.get(predicate, ())
        for position, value in known:
            if len(fewest) <= 1 or position > _INDEXED_POSITIONS:
                break
            found = self._index(predicate, position).get(value, ())
            if len(found) < len(fewest):
                fewest = found
        return fewest

    def owners(self, fact: Fact) -> tuple[str, ...]:
        return self._owners.get(fact[0], {}).get(fact, ())

    def asserted_s(self, fact: Fact) -> float:
        """When a current fact became true."""
        return min(self._asserted_s[owner][fact] for owner in self.owners(fact))

    def stamp_s(self, fact: Fact) -> float:
        """When a current fact was last asserted."""
        return max(
            max(self._asserted_s[owner][fact], self._refreshed_s.get(owner, float("-inf")))
            for owner in self.owners(fact)
        )

    def history(self, predicate: str) -> Iterator[ErasedFact]:
        """The last `HISTORY_PER_PREDICATE` erased facts of a predicate, newest first."""
        return iter(self._history.get(predicate, ()))

    def watch(self) -> set[str]:
        """A set that gains a predicate's name whenever its facts change. The caller empties it."""
        self._watchers.append(set())
        return self._watchers[-1]

    def drain_changes(self) -> list[FactChange]:
        changes, self._changes = self._changes, []
        return changes

    def _insert(self, owner: str, fact: Fact, now_s: float) -> None:
        predicate = fact[0]
        self._asserted_s[owner][fact] = now_s
        self._changes.append(FactChange(True, fact, owner))
        if predicate not in self._owners:
            self._owners[predicate], self._indexes[predicate] = {}, {}
            self._history[predicate] = deque(maxlen=HISTORY_PER_PREDICATE)
        owners = self._owners[predicate]
        if fact in owners:
            owners[fact] += (owner,)
            return
        owners[fact] = (owner,)
        for position, index in self._indexes[predicate].items():
            _enter(index, position, fact)
        for changed in self._watchers:
            changed.add(predicate)

    def _remove(self, owner: str, fact: Fact, now_s: float) -> None:
        asserted_s = self._asserted_s[owner].pop(fact)
        predicate = fact[0]
        self._changes.append(FactChange(False, fact, owner))
        owners = self._owners[predicate]
        if len(owners[fact]) > 1:
            owners[fact] = tuple(other for other in owners[fact] if other != owner)
            return
        del owners[fact]
        for position, index in self._indexes[predicate].items():
            if position < len(fact):
                del index[fact[position]][fact]
                if not index[fact[position]]:
                    del index[fact[position]]
        self._history[predicate].appendleft(ErasedFact(fact, owner, asserted_s, now_s))
        for changed in self._watchers:
            changed.add(predicate)

    def _index(self, predicate: str, position: int) -> _Index:
        indexes = self._indexes[predicate]
        if position not in indexes:
            indexes[position] = {}
            for fact in self._owners[predicate]:
                _enter(indexes[position], position, fact)
        return indexes[position]


def _enter(index: _Index, position: int, fact: Fact) -> None:
    if position < len(fact):
        index.setdefault(fact[position], {})[fact] = None
