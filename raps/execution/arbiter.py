"""Decides which skills are enabled. No two share a resource, and the higher priority wins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter

from memory import Value
from memory.limits import LimitError
from raps.execution.agenda import Agenda
from raps.execution.task import Task
from raps.protocol import SkillDeclaration, SkillHost

MAX_REQUESTS = 1_000  # each is weighed in every tick
_WORK_PER_REQUEST = 6


@dataclass(slots=True)
class _Request:
    skill: SkillDeclaration
    arguments: Mapping[str, Value]
    why: str = ""  # what it was last reported to wait for
    victims: list[Task] = field(default_factory=list)


class Arbiter:
    def __init__(self, host: SkillHost, agenda: Agenda) -> None:
        self.enabled: dict[str, Task] = {}  # by skill
        self.requests: dict[Task, _Request] = {}
        self._host = host
        self._agenda = agenda
        self._holders: dict[str, Task] = {}  # by resource
        self._claims: dict[Task, set[str]] = {}
        self._suspended: dict[Task, Task] = {}  # and the task that each waits for

    @property
    def has_news(self) -> bool:
        """A request has yet to be granted or told what it waits for."""
        return any(not request.why for request in self.requests.values())

    def make_way(self, task: Task, skill: SkillDeclaration) -> None:
        """A weaker call of a skill that drives nothing gives way at once, so that its facts go."""
        rival = None if skill.resources else self.enabled.get(skill.name)
        if rival and rival.priority < task.priority and not rival.is_cleanup:
            self._suspend(rival, task)

    def require_room(self) -> None:
        if len(self.requests) >= MAX_REQUESTS:
            raise LimitError("steps", f"the steps that wait for a skill pass the limit of {MAX_REQUESTS:,}")

    def request(self, task: Task, skill: SkillDeclaration, arguments: Mapping[str, Value]) -> None:
        """A skill that drives nothing starts at once, so that the steps beside it can read its facts."""
        if skill.resources or skill.name in self.enabled:
            self.requests[task] = _Request(skill, arguments)
        else:
            self._enable(task, skill, arguments)

    def withdraw(self, task: Task, skill: SkillDeclaration) -> None:
        self.requests.pop(task, None)
        name = skill.name
        if self.enabled.get(name) is task:
            del self.enabled[name]
            for resource in skill.resources:
                self._holders.pop(resource, None)
            self._host.disable(name, self._agenda.now_s)

    def drop_claims(self, task: Task) -> None:
        """`task` has ended or gone back to sleep: those that gave way to it may resume."""
        self._claims.pop(task, None)
        if self._suspended:
            self._agenda.inquiry.note(len(self._suspended) // 8)
            self._suspended.pop(task, None)
            for victim in [victim for victim, rival in self._suspended.items() if rival is task]:
                del self._suspended[victim]
                self._agenda.soon(victim.resume)

    def arbitrate(self) -> None:
        """Grant what can be granted. It returns at a pre-emption, so that the victim's clean-up can ask."""
        self._agenda.inquiry.note(_WORK_PER_REQUEST * (len(self.requests) + len(self._claims)))
        is_cleanup_blocked = False
        # A claim keeps weaker tasks off a resource between one step of its claimant and the next.
        strongest: dict[str, Task] = {}
        for claimant in sorted(self._claims, key=attrgetter("priority")) if self._claims else ():
            strongest |= dict.fromkeys(self._claims[claimant], claimant)
        for task in sorted(self.requests, key=_urgency):
            request = self.requests[task]
            skill, resources = request.skill, request.skill.resources
            for resource in () if task.is_cleanup else resources:
                if resource in strongest and strongest[resource].priority > task.priority:
                    self._suspend(task, strongest[resource])
                    return
            if task.claimant and resources and not task.is_cleanup:
                self._claims.setdefault(task.claimant, set()).update(resources)
                strongest |= dict.fromkeys(resources, task.claimant)
            rivals = self._rivals(skill)
            if held := [name for name, each in rivals if each.is_cleanup or each.priority >= task.priority]:
                is_cleanup_blocked |= task.is_cleanup
                self._wait(task, f"for {held[0]}, which is in use")
            elif rivals:
                request.victims.append(self._suspend(rivals[0][1], task))
                return
            elif (
                request.victims
                and not is_cleanup_blocked
                and any(each.is_winding_down for each in request.victims)
            ):
                self._wait(task, "for a clean-up")
            elif not self._host.can_enable(skill.name):
                self._wait(task, "for the robot to come to rest")
            else:
                if self.requests.pop(task).why:
                    task.trace("state", state="running", why="")
                self._enable(task, skill, request.arguments)

    def _enable(self, task: Task, skill: SkillDeclaration, arguments: Mapping[str, Value]) -> None:
        self.enabled[skill.name] = task
        for resource in skill.resources:
            self._holders[resource] = task
        self._host.enable(skill.name, arguments, self._agenda.now_s)

    def _wait(self, task: Task, why: str) -> None:
        if self.requests[task].why != why:
            self.requests[task].why = why
            task.trace("state", state="waiting", why=why)

    def _rivals(self, skill: SkillDeclaration) -> list[tuple[str, Task]]:
        """Each thing that the skill needs and another has, with that other."""
        name = skill.name
        held = [(each, self._holders[each]) for each in skill.resources if each in self._holders]
        return [*held, (name, self.enabled[name])] if name in self.enabled else held

    def _suspend(self, loser: Task, winner: Task) -> Task:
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


def _urgency(task: Task) -> tuple[bool, float, int]:
    return not task.is_cleanup, -task.priority, task.id


def _has_awake(task: Task, priority: float) -> bool:
    """Whether a task of at least this priority is at work in a branch."""
    if task.is_asleep or task.is_over:
        return False
    return task.priority >= priority or any(_has_awake(child, priority) for child in task.children())
