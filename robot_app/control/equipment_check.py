"""Refuses a task that needs a part which the robot lacks."""

from collections import deque
from collections.abc import Iterator

from config.errors import InputError
from config.mission import Mission
from raps.program import Call, Rap

_SEEING_SKILLS = {
    "plan-next",
    "look-around",
    "ehd-detect-obj",
    "ehd-detect-top",
    "colour-detect-obj",
    "watch-people",
}
_WAYS_OUT = {
    "camera": "`--camera none` suits only a task that drives",
    "gripper": "the robot has none, but (survey) finds litter without one",
}


def check_equipment(mission: Mission, task: Call, origin: str) -> None:
    """Raises InputError, which names the part and the skill that needs it."""
    for part in mission.missing_parts:
        for call in calls_reached(task, lacking=part):
            needs_it = part in getattr(call.callee, "resources", ()) or (
                part == "camera" and call.callee.name in _SEEING_SKILLS
            )
            if call.type == "skill" and needs_it:
                cause = f"{task.callee.name} needs the {part}, for {call.callee.name}"
                raise InputError(f"{origin}: {cause}; {_WAYS_OUT[part]}")


def calls_reached(task: Call, lacking: str = "") -> Iterator[Call]:
    """Lists all that the task can come to call, but for the methods that say `(not (lacks PART))`."""
    guard = ("not", ("lacks", lacking))
    calls, visited = deque([task]), set()
    while calls:
        call = calls.popleft()
        yield call
        if isinstance(call.callee, Rap) and call.callee not in visited:
            visited.add(call.callee)
            for method in call.callee.methods:
                if not (method.context and guard in method.context.clauses):
                    calls += [step.call for net in method.nets() for step in net]
