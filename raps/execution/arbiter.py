"""Decides which skills are enabled. No two share a resource, and the higher priority wins."""

from __future__ import annotations

from dataclasses import dataclass, field

from raps.execution.agenda import Agenda
from raps.execution.leaves import SkillTask
from raps.execution.rap_task import RapTask
from raps.execution.task import Task
from raps.protocol import SkillHost


@dataclass(slots=True)
class _Request:
    why: str = ""  # what it was last reported to wait for
    victims: list[Task] = field(default_factory=list)


class Arbiter:
    def __init__(self, host: SkillHost, agenda: Agenda) -> None:
        self.enabled: dict[str, SkillTask] = {}  # by skill
        self.requests: dict[SkillTask, _Request] = {}
        self._host = host
        self._agenda = agenda
        self._holders: dict[str, SkillTask] = {}  # by resource
        self._claims: dict[Task, set[str]] = {}
        self._suspended: dict[Task, Task] = {}  # and the task that each waits for

    def request(self, task: SkillTask) -> None:
        """A skill that drives nothing starts at once, so that the steps beside it can read its facts."""
        if task.declaration.resources or task.declaration.name in self.enabled:
            self.requests[task] = _Request()
        else:
            self._enable(task)

    def withdraw(self, task: SkillTask) -> None:
        self.requests.pop(task, None)
        name = task.call.callee.name
        if self.enabled.get(name) is task:
            del self.enabled[name]
            for resource in task.declaration.resources:
                self._holders.pop(resource, None)
            self._host.disable(name, self._agenda.now_s)

    def drop_claims(self, task: Task) -> None:
        """`task` has ended or gone back to sleep: those that gave way to it may resume."""
        self._claims.pop(task, None)
        if self._suspended:
            self._suspended.pop(task, None)
            for victim in [victim for victim, rival in self._suspended.items() if rival is task]:
                del self._suspended[victim]
                self._agenda.soon(victim.resume)

    def arbitrate(self) -> None:
        """Grant what can be granted. It returns at a pre-emption, so that the victim's clean-up can ask."""
        is_cleanup_blocked = False
        # A claim keeps weaker tasks off a resource between one step of its claimant and the next.
        claimants = sorted(self._claims, key=lambda claimant: claimant.priority)
        strongest = {resource: claimant for claimant in claimants for resource in self._claims[claimant]}
        for task in sorted(self.requests, key=lambda task: (not task.is_cleanup, -task.priority, task.id)):
            request, resources = self.requests[task], task.declaration.resources
            for resource in () if task.is_cleanup else resources:
                if resource in strongest and strongest[resource].priority > task.priority:
                    self._suspend(task, strongest[resource])
                    return
            if task.claimant and resources and not task.is_cleanup:
                self._claims.setdefault(task.claimant, set()).update(resources)
                strongest |= dict.fromkeys(resources, task.claimant)
            rivals = self._rivals(task)
            if held := [name for name, each in rivals if each.is_cleanup or each.priority >= task.priority]:
                is_cleanup_blocked |= task.is_cleanup
                self._wait(task, f"for {held[0]}, which is in use")
            elif rivals:
                request.victims.append(self._suspend(rivals[0][1], task))
                return
            elif not is_cleanup_blocked and any(map(_is_winding_down, request.victims)):
                self._wait(task, "for a clean-up")
            elif not self._host.can_enable(task.declaration.name):
                self._wait(task, "for the robot to come to rest")
            else:
                if self.requests.pop(task).why:
                    task.trace("state", state="running", why="")
                self._enable(task)

    def _enable(self, task: SkillTask) -> None:
        self.enabled[task.declaration.name] = task
        for resource in task.declaration.resources:
            self._holders[resource] = task
        self._host.enable(task.declaration.name, task.arguments, self._agenda.now_s)

    def _wait(self, task: SkillTask, why: str) -> None:
        if self.requests[task].why != why:
            self.requests[task].why = why
            task.trace("state", state="waiting", why=why)

    def _rivals(self, task: SkillTask) -> list[tuple[str, SkillTask]]:
        """Each thing that the task needs and another has, with that other."""
        name = task.declaration.name
        held = [(each, self._holders[each]) for each in task.declaration.resources if each in self._holders]
        return [*held, (name, self.enabled[name])] if name in self.enabled else held

    def _suspend(self, loser: SkillTask, winner: Task) -> Task:
        """Suspends all of the loser's branch of the tree, since its plans assume that nothing else moved."""
        shared = set(loser.lineage()) & set(winner.lineage())
        victim: Task = loser
        for task in loser.lineage():
            if task in shared or task.is_suspended or _has_awake(task, winner.priority):
                break
            victim = task
        rival = winner.claimant or winner
        self._suspended[victim] = rival
        victim.suspend(rival)
        return victim


def _is_winding_down(task: Task) -> bool:
    return isinstance(task, RapTask) and task.is_winding_down


def _has_awake(task: Task, priority: float) -> bool:
    """Whether a task of at least this priority is at work in a branch."""
    if task.is_asleep or task.is_over:
        return False
    return task.priority >= priority or any(_has_awake(child, priority) for child in task.children())
