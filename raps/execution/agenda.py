"""What is to be done now, and what waits for a fact, a time or the next tick."""

import heapq
import math
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any

from memory import Memory
from memory.queries import Bindings
from raps.program import Condition

# Work beyond this waits for the next tick, so that the control loop goes on even if RAPs multiply.
MAX_ACTIONS_PER_TICK = 5_000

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


class _Watch(Trigger):
    __slots__ = ("bindings", "condition", "groups", "number", "until_holds")

    bindings: Bindings
    condition: Condition
    groups: list[dict["_Watch", None]]
    number: int
    until_holds: bool

    def cancel(self) -> None:
        self.action = None
        for group in self.groups:
            group.pop(self, None)


class Agenda:
    def __init__(self, memory: Memory) -> None:
        self.now_s = 0.0
        self.tick_number = 0
        self._memory = memory
        self._changed = memory.watch()
        self._numbers = count()
        self._queue: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        self._actions_left = MAX_ACTIONS_PER_TICK
        self._next_tick: list[Trigger] = []
        self._timers: list[tuple[float, int, Trigger]] = []
        self._sweep_timers_at = 64
        self._watches: dict[str, dict[_Watch, None]] = {_CLOCK: {}}

    @property
    def next_due_s(self) -> float:
        """When there will be work if no fact changes. It is `now_s` if that is at the very next tick."""
        if self._queue or self._next_tick or self._watches[_CLOCK]:
            return self.now_s
        while self._timers and self._timers[0][2].action is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else math.inf

    @property
    def is_exhausted(self) -> bool:
        return self._actions_left <= 0

    def begin_tick(self, now_s: float) -> bool:
        """True if there is work."""
        self.now_s = now_s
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
        if self._queue or self._changed:
            return True
        return self._is_timer_due() if self._timers else False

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

    def when(self, condition: Condition, bindings: Bindings, action: Callable[[Bindings], None]) -> Trigger:
        """The action gets the bindings with which the condition holds."""
        return self._watch(condition, bindings, True, action)

    def unless(self, condition: Condition, bindings: Bindings, action: Callable[[], None]) -> Trigger:
        return self._watch(condition, bindings, False, action)

    def notice_changes(self) -> None:
        """Test the conditions that read a changed predicate, oldest first."""
        if not self._changed:
            return
        woken = {watch.number: watch for name in self._changed for watch in self._watches.get(name, ())}
        self._changed.clear()
        for number in sorted(woken):
            self._test(woken[number])

    def settle(self) -> None:
        """Do all that is queued, and all that this and any changed facts lead to."""
        while self._changed or (self._queue and self._actions_left > 0):
            if self._changed:
                self.notice_changes()
                continue
            action, arguments = self._queue.popleft()
            self._actions_left -= 1
            action(*arguments)

    def fire_timers(self) -> None:
        while self._is_timer_due():
            self.soon(heapq.heappop(self._timers)[2].fire)

    def _is_timer_due(self) -> bool:
        return bool(self._timers) and self._timers[0][0] <= self.now_s + _CLOCK_SLACK_S

    def _watch(
        self, condition: Condition, bindings: Bindings, until_holds: bool, action: Callable[..., None]
    ) -> Trigger:
        watch = _Watch(action)
        watch.condition, watch.bindings, watch.until_holds = condition, bindings, until_holds
        watch.number = next(self._numbers)
        read = (*condition.predicates, _CLOCK) if condition.reads_clock else condition.predicates
        watch.groups = [self._watches.setdefault(predicate, {}) for predicate in read]
        for group in watch.groups:
            group[watch] = None
        self.soon(self._test, watch)
        return watch

    def _test(self, watch: _Watch) -> None:
        if watch.action is None:
            return
        found = watch.condition.first(self._memory, watch.bindings, self.now_s)
        if watch.until_holds and found is not None:
            watch.fire(found)
        elif not watch.until_holds and found is None:
            watch.fire()
