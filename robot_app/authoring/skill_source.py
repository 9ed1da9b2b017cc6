"""Finds where a skill is written."""

import inspect
from typing import NamedTuple

from raps.protocol import SkillDeclaration
from skills.framework.declaration import Declaration


class SkillSource(NamedTuple):
    path: str
    line: int  # of its `class` statement, from 1
    lines: list[str]


def skill_source(skill: SkillDeclaration) -> SkillSource | None:
    """None if no file holds its class statement, as when a function made the class."""
    if not isinstance(skill, Declaration):
        return None
    try:
        lines, line = inspect.getsourcelines(skill.skill_class)
    except (OSError, TypeError):
        return None
    return SkillSource(inspect.getfile(skill.skill_class), line, [each.rstrip() for each in lines])
