"""What is to be done now, and what waits for a fact, a time or the next tick."""

import heapq
import math
from collections import Counter, deque
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from memory import Memory
from memory.inquiry import Bindings, Inquiry
from memory.limits import MAX_QUERY_WORK, LimitError
from raps.program import Condition

# Work beyond this waits for the next tick, so that the control loop goes on even if RAPs multiply.
MAX_ACTIONS_PER_TICK = 5_000
# No less than a query's limit: watches must be able to reach that within one tick, or they would never end.
MAX_WORK_PER_TICK = MAX_QUERY_WORK

_WORK_PER_TEST = 4
_CLOCK_SLACK_S = 1e-6  # sums of 0.1 fall just short of round numbers
_CLOCK = ""  # stands among predicates for the passing of time


class Trigger:
    """Calls its action once, unless it is cancelled first."""

    __slots__ = ("action", "due_s")

    def __init__(self, action: Callable[..., None], due_s: float = math.inf) -> None:
        self.action: Callable[..., None] | None = action
        self.due_s = due_s

    def cancel(self) -> None:
        self.action = None

    def fire(self, *arguments: Any) -> None:
        action = self.action
        if action is not None:
            self.cancel()
            action(*arguments)


_NEVER = (math.inf, -1, Trigger(lambda: None))


class Watcher(NamedTuple):
    """Who answers for the work of testing a condition."""

    rap: str
    on_limit: Callable[[LimitError], None]


class _Watch(Trigger):
    __slots__ = ("bindings", "condition", "groups", "number", "until_holds", "watcher", "work")

    bindings: Bindings
    condition: Condition
    groups: list[dict["_Watch", None]]
    number: int
    until_holds: bool
    watcher: Watcher
    work: int  # of its last test

    def cancel(self) -> None:
        self.action = None
        self.stop_listening()

    def fail(self, error: LimitError) -> None:
        if self.action is not None:
            self.cancel()
            self.watcher.on_limit(error)

    def stop_listening(self) -> None:
        for group in self.groups:
            group.pop(self, None)


class Agenda:
    def __init__(self, memory: Memory) -> None:
        self.now_s = 0.0
        self.tick_number = 0
        self.inquiry = Inquiry(memory)
        self._work_limit = MAX_WORK_PER_TICK
        self._changed = memory.watch()
        self._numbers = count()
        self._queue: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        self._actions_left = MAX_ACTIONS_PER_TICK
        self._next_tick: list[Trigger] = []
        self._timers: list[tuple[float, int, Trigger]] = [_NEVER]  # a heap, which is never empty
        self._sweep_timers_at = 64
        self._untested: dict[int, _Watch] = {}  # by number: those that the last tick had no time for
        self._watches: dict[str, dict[_Watch, None]] = {_CLOCK: {}}

    @property
    def next_due_s(self) -> float:
        """When there will be work if no fact changes. It is `now_s` if that is at the very next tick."""
        if self._queue or self._next_tick or self._watches[_CLOCK] or self._changed or self._untested:
            return self.now_s
        while self._timers[0][2].action is None:
            heapq.heappop(self._timers)
        return self._timers[0][0]

    @property
    def is_exhausted(self) -> bool:
        return self._actions_left <= 0 or self.inquiry.work > self._work_limit

    @property
    def is_overworked(self) -> bool:
        return self.inquiry.work > self._work_limit

    def begin_tick(self, now_s: float) -> bool:
        """True if there is work."""
        self.now_s = self.inquiry.now_s = now_s
        self._work_limit = self.inquiry.work + MAX_WORK_PER_TICK
        self.tick_number += 1
        self._actions_left = MAX_ACTIONS_PER_TICK
        if self._next_tick:
            self._queue.extend((trigger.fire, ()) for trigger in self._next_tick)
            self._next_tick = []
        if self._watches[_CLOCK]:
            self._changed.add(_CLOCK)
        return self.has_work()

    def has_work(self) -> bool:
        if self._changed and not any(map(self._watches.get, self._changed)):
            self._changed.clear()
        if self._queue or self._changed or self._untested:
            return True
        return self._timers[0][0] <= self.now_s + _CLOCK_SLACK_S

    def soon(self, action: Callable[..., None], *arguments: Any) -> None:
        self._queue.append((action, arguments))

    def next_tick(self, action: Callable[[], None]) -> Trigger:
        self._next_tick.append(Trigger(action))
        return self._next_tick[-1]

    def after(self, seconds: float, action: Callable[[], None]) -> Trigger:
        if len(self._timers) > self._sweep_timers_at:
            self._timers = sorted(each for each in self._timers if each[2].action is not None)
            self._sweep_timers_at = 64 + 2 * len(self._timers)
        trigger = Trigger(action, self.now_s + seconds)
        heapq.heappush(self._timers, (trigger.due_s, next(self._numbers), trigger))
        return trigger

    def when(
        self, watcher: Watcher, condition: Condition, bindings: Bindings, action: Callable[[Bindings], None]
    ) -> Trigger:
        """The action gets the bindings with which the condition holds."""
        return self._watch(watcher, condition, bindings, True, action)

    def unless(
        self, watcher: Watcher, condition: Condition, bindings: Bindings, action: Callable[[], None]
    ) -> Trigger:
        return self._watch(watcher, condition, bindings, False, action)

    def notice_changes(self) -> None:
        """Test the conditions that read a changed predicate, oldest first."""
        if not (self._changed or self._untested) or self.is_overworked:
            return
        woken = {watch.number: watch for name in self._changed for watch in self._watches.get(name, ())}
        self._changed.clear()
        if self._untested:
            woken, self._untested = woken | self._untested, {}
        self._test(woken)

    def settle(self) -> None:
        """Do all that is queued, and all that this and any changed facts lead to."""
        changed, queue, inquiry = self._changed, self._queue, self.inquiry
        while (changed or (queue and self._actions_left > 0)) and inquiry.work <= self._work_limit:
            if changed:
                self.notice_changes()
                continue
            action, arguments = queue.popleft()
            self._actions_left -= 1
            inquiry.allow()
            action(*arguments)

    def fire_timers(self) -> None:
        """Call it once all else has settled."""
        while self._timers[0][0] <= self.now_s + _CLOCK_SLACK_S:
            self.soon(heapq.heappop(self._timers)[2].fire)
        if self._queue:
            self.settle()

    def _watch(
        self,
        watcher: Watcher,
        condition: Condition,
        bindings: Bindings,
        until_holds: bool,
        action: Callable[..., None],
    ) -> Trigger:
        watch = _Watch(action)
        watch.condition, watch.bindings, watch.until_holds = condition, bindings, until_holds
        watch.number, watch.watcher, watch.work = next(self._numbers), watcher, 0
        read = (*condition.predicates, _CLOCK) if condition.reads_clock else condition.predicates
        watch.groups = [self._watches.setdefault(predicate, {}) for predicate in read]
        for group in watch.groups:
            group[watch] = None
        self.soon(self._test, {watch.number: watch})
        return watch

    def _test(self, woken: dict[int, _Watch]) -> None:
        """Watches that are woken together share one query's allowance."""
        inquiry, work_left = self.inquiry, MAX_QUERY_WORK
        watches = [woken[number] for number in sorted(woken)]
        for position, watch in enumerate(watches):
            if watch.action is None:
                continue
            if self.is_overworked:
                self._untested |= {each.number: each for each in watches[position:]}
                return
            inquiry.allow(work_left)
            work_before = inquiry.work
            try:
                inquiry.spend(_WORK_PER_TEST)
                found = watch.condition.first(inquiry, watch.bindings)
            except LimitError as error:
                watch.work = inquiry.work - work_before
                self._fail_costliest(watches, position, error)
                return
            watch.work = inquiry.work - work_before
            work_left -= watch.work
            inquiry.allow()
            if watch.until_holds and found is not None:
                watch.fire(found)
            elif not watch.until_holds and found is None:
                watch.fire()

    def _fail_costliest(self, watches: list[_Watch], position: int, error: LimitError) -> None:
        """The watch that met the limit of work may be a cheap one: the RAP that used most of it fails."""
        culprits = [watches[position]]
        if error.kind == "query":
            work: Counter[str] = Counter()
            for watch in watches[: position + 1]:
                work[watch.watcher.rap] += watch.work
            ((rap, _),) = work.most_common(1)
            culprits = [watch for watch in watches if watch.watcher.rap == rap]
        self._untested |= {watch.number: watch for watch in watches[position:]}
        for watch in culprits:
            watch.stop_listening()
            self._untested.pop(watch.number, None)
            self.soon(watch.fail, error)
