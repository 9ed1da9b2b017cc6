"""A RAP at work: it sleeps, chooses a method, runs it, cleans up, and judges whether to choose again."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec

from memory.inquiry import Bindings
from memory.limits import LimitError
from raps.execution.agenda import Trigger, Watcher
from raps.execution.arbiter import Arbiter
from raps.execution.compound import CompoundTask
from raps.execution.failures import Goal
from raps.execution.nets import NetRun
from raps.execution.runtime import Runtime
from raps.execution.task import PRE_EMPTED, SUCCEEDED, Ending, Placement, TaskFactory, failed
from raps.printer import show
from raps.program import Call, Condition, Method, Rap, runaway_reason, runaway_reasons

MAX_DEPTH = 100
MAX_TASKS_IN_RECURSION = 5_000  # few enough to be stopped within one cycle

_Arguments = ParamSpec("_Arguments")


def _failing_at_limits(
    method: Callable[Concatenate["RapTask", _Arguments], None],
) -> Callable[Concatenate["RapTask", _Arguments], None]:
    """For the methods through which a task comes to ask queries."""

    def guarded(task: "RapTask", /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        try:
            method(task, *arguments, **keywords)
        except LimitError as error:
            task.run_away(error)

    return guarded


class RapTask(CompoundTask):
    def __init__(
        self,
        runtime: Runtime,
        arbiter: Arbiter,
        create_task: TaskFactory,
        rap: Rap,
        call: Call,
        bindings: Bindings,
        place: Placement,
    ) -> None:
        newest = runtime.program.raps.get(rap.name)
        self._rap = newest if newest and _takes_same_arguments(newest, rap) else rap
        self.goal: Goal = ()
        self._arguments: Bindings = {}
        self._bindings: Bindings = {}  # the arguments, and what its monitor and preconditions found
        self._method: Method | None = None  # under way, or cleaning up
        self._is_exiting = False
        self._chosen_in_tick = -1
        self._last_reason = ""
        self._fatal_reason = ""  # a timeout or a broken constraint: no other method is tried
        self._constraints: Trigger | None = None
        self._pending: Trigger | None = None  # what it sleeps on, or has put off to the next tick
        super().__init__(runtime, arbiter, create_task, call, bindings, place, self._rap.priority)

    @property
    def is_winding_down(self) -> bool:
        return self.is_suspended and self._method is not None

    def run_away(self, error: LimitError) -> None:
        self.stop(self.runaway(error))

    def _begin(self) -> None:
        if self.depth >= MAX_DEPTH or (
            self.runtime.task_count > MAX_TASKS_IN_RECURSION and self._is_recursing()
        ):
            self._end_runaway()
            return
        for parameter in self._rap.parameters:
            self._arguments[f"?{parameter.name}"] = parameter.default
        for argument, value in zip(self.call.arguments, self._values, strict=True):
            self._arguments[f"?{argument.parameter.name}"] = value
        self.goal = (self._rap.name, *self._arguments.values())
        self._sleep_or_wake()

    @_failing_at_limits
    def _sleep_or_wake(self) -> None:
        monitor = self._rap.monitor
        if monitor is None:
            self._wake(self._arguments)
            return
        self.trace(
            "state", state="sleeping", why=f"until {monitor.text(self.runtime.inquiry, self._arguments)}"
        )
        self.is_asleep = True
        watcher = Watcher(self._rap.name, self.run_away)
        self._pending = self.runtime.agenda.when(watcher, monitor, self._arguments, self._wake)

    @_failing_at_limits
    def _wake(self, bindings: Bindings) -> None:
        rap, agenda = self._rap, self.runtime.agenda
        self.is_asleep = False
        self._bindings = bindings
        if self._holds(rap.succeed):
            self._succeed()
            return
        if rap.preconditions and not self._require(
            rap.preconditions, "precondition-failed", keeps_bindings=True
        ):
            return
        if rap.constraints:
            if not self._require(rap.constraints, "constraint-violated", keeps_bindings=False):
                return
            watcher = Watcher(rap.name, self.run_away)
            self._constraints = agenda.unless(
                watcher, rap.constraints, self._bindings, self._violate_constraints
            )
        record = self.runtime.failures.of(self.goal)
        if record and rap.forgive_after_s is not None and agenda.now_s - record.last_s >= rap.forgive_after_s:
            self.runtime.failures.clear(self.goal)
        if rap.timeout:
            self.set_deadline(rap.timeout, self._bindings, self._time_out)
        if self.ending is None:
            self._choose()

    def _require(self, condition: Condition, reason: str, keeps_bindings: bool) -> bool:
        found = condition.first_or_why_not(self.runtime.inquiry, self._bindings)
        if isinstance(found, str):
            self.trace("state", state="stopping", why=found)
            self.stop(failed(reason))
            return False
        if keeps_bindings:
            self._bindings = found
        return True

    @_failing_at_limits
    def _reconsider(self) -> None:
        if self.is_suspended:
            return
        if self._holds(self._rap.succeed):
            self._succeed()
        else:
            self._choose()

    def _choose(self) -> None:
        runtime = self.runtime
        if self._chosen_in_tick == runtime.agenda.tick_number:  # once a tick, so that no cycle spins
            self._put_off(self._reconsider)
            return
        self._chosen_in_tick = runtime.agenda.tick_number
        newest = runtime.program.raps.get(self._rap.name, self._rap)
        if newest is not self._rap and newest.scopes == self._rap.scopes:
            self._rap = newest
        record = runtime.failures.of(self.goal)
        counts = record.counts if record else None
        ranked = sorted(self._rap.methods, key=lambda each: counts[each.key]) if counts else self._rap.methods
        chosen, bindings, rejected, is_worn_out = None, self._bindings, [], False
        runtime.inquiry.note(2 * len(ranked) + len(self._bindings))
        for method in ranked:
            failures = counts[method.key] if counts else 0
            if chosen:
                why = (
                    f"has failed more often than {chosen.name}"
                    if counts and failures > counts[chosen.key]
                    else ""
                )
                rejected.append([method.name, why or f"{chosen.name} comes first"])
            elif isinstance(found := self._match(method), str):
                rejected.append([method.name, found])
            elif failures > self._rap.retries:
                rejected.append([method.name, f"has no retries left after {failures} failed"])
                is_worn_out = True
            else:
                chosen, bindings = method, found
        self.trace(
            "choice",
            method=chosen.name if chosen else None,
            source=chosen.source if chosen else self._rap.source,
            bindings={
                name: show(runtime.inquiry.read(bindings[name]))
                for name in (chosen.variables if chosen else self._arguments)
            },
            rejected=rejected,
        )
        if chosen is None:
            earlier = record.last_reason if record and is_worn_out else ""
            self.stop(failed(self._last_reason or earlier or "no-method"))
            return
        self._method, self._is_exiting = chosen, False
        self._run = NetRun(
            self, self._create_task, chosen.net, bindings, self.is_cleanup, partial(self._exit, bindings, 0)
        )
        self._run.begin()

    def _match(self, method: Method) -> Bindings | str:
        if method.context is None:
            return self._bindings
        return method.context.first_or_why_not(self.runtime.inquiry, self._bindings)

    def _exit(self, bindings: Bindings, number: int, ending: Ending) -> None:
        """Runs the `on-exit` steps from `number` on, whatever becomes of each, and then ends the method."""
        method = self._method
        assert method is not None
        self._is_exiting = True
        if number < len(method.exits):
            self._run = NetRun(
                self,
                self._create_task,
                method.exits[number],
                bindings,
                True,
                lambda _: self._exit(bindings, number + 1, ending),
            )
            self._run.begin()
            return
        self._method = self._run = None
        self.trace("method-end", method=method.name, outcome=ending.outcome, reason=ending.reason)
        if self.ending is not None:
            self._end()
        else:
            self._judge(method, ending)

    @_failing_at_limits
    def _judge(self, method: Method, ending: Ending) -> None:
        is_runaway = ending.reason.startswith("runaway-") and ending.reason in runaway_reasons(self._rap.name)
        if is_runaway and ending.outcome == "failed":
            self.stop(ending)  # another try would only run into the limit again
        elif self._holds(self._rap.succeed):
            self._succeed()
        elif self._fatal_reason:
            if self._fatal_reason == "timeout":
                self._count_failure(method, "timeout")
            self.stop(failed(self._fatal_reason))
        elif not ending.succeeded:
            if ending.outcome == "failed":
                self._count_failure(method, ending.reason)
            if not self.is_suspended:
                self._choose()
        elif self._holds(self._rap.repeat_while):
            self._repeat()
        elif self._rap.succeed is None:
            self._succeed()
        else:
            # The skill that reports the goal may have run before the one that reached it, in this cycle.
            self._put_off(partial(self._judge_goal, method))

    @_failing_at_limits
    def _judge_goal(self, method: Method) -> None:
        if not self._holds(self._rap.succeed):
            self._count_failure(method, "goal-not-reached")
        self._reconsider()

    def _repeat(self) -> None:
        self.runtime.failures.clear(self.goal)
        self._last_reason = ""
        if self._rap.monitor is None:
            self._choose()
            return
        self.clear_deadline(self._time_out)
        if self._constraints:
            self._constraints.cancel()
        self._drop_claims()
        self._sleep_or_wake()

    def _succeed(self) -> None:
        self.runtime.failures.clear(self.goal)
        self.stop(SUCCEEDED)

    def _count_failure(self, method: Method, reason: str) -> None:
        self._last_reason = reason
        self.runtime.failures.count(self.goal, method, reason, self.runtime.agenda.now_s)

    def _time_out(self) -> None:
        self._abandon("timeout")

    def _violate_constraints(self) -> None:
        self._abandon("constraint-violated")

    @_failing_at_limits
    def _abandon(self, reason: str) -> None:
        if self._method is not None:
            self._fatal_reason = self._fatal_reason or reason
            self._stop_method(failed(reason))
        elif self._holds(self._rap.succeed):
            self._succeed()
        else:
            self.stop(failed(reason))

    def _is_recursing(self) -> bool:
        self.runtime.inquiry.note(self.depth)
        return sum(task.call.callee.name == self._rap.name for task in self.lineage()) >= 3

    def _end_runaway(self) -> None:
        """Fails every level of the recursion at once, since each would otherwise use its retries."""
        lineage = list(self.lineage())
        name, levels = Counter(task.call.callee.name for task in lineage).most_common(1)[0]
        self.trace(
            "error", message=f"runaway recursion: {name} is nested {levels} deep, at {self._rap.source}"
        )
        ending = failed(runaway_reason("recursion", name))
        for task in lineage:
            if task is self or task.call.callee.name == name:
                task.stop(ending)

    def _holds(self, condition: Condition | None) -> bool:
        if condition is None:
            return False
        return condition.first(self.runtime.inquiry, self._bindings) is not None

    def _put_off(self, action: Callable[[], None]) -> None:
        self._pending = self.runtime.agenda.next_tick(action)

    def _stop_method(self, ending: Ending) -> None:
        if self._run and not self._is_exiting:
            self._run.stop(ending)

    def _give_way(self) -> None:
        self._stop_method(PRE_EMPTED)

    def _carry_on(self) -> None:
        if self._method is None:
            self._reconsider()

    def _wind_down(self) -> None:
        assert self.ending is not None
        for trigger in (self._pending, self._constraints):
            if trigger:
                trigger.cancel()
        if self._method is None:
            self._end()
            return
        if self._method.exits:
            self.trace("state", state="stopping", why=self.ending.reason)
        self._stop_method(Ending("stopped", self.ending.reason))


def _takes_same_arguments(one: Rap, other: Rap) -> bool:
    """A call that was checked before a reload may use the new RAP only if it still fits."""
    return one is other or [(each.name, each.required) for each in one.parameters] == [
        (each.name, each.required) for each in other.parameters
    ]
