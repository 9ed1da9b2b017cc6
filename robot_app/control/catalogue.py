from robot_app.planner.skill import PlanNext
from skills.catalogue import SHIPPED_SKILLS
from skills.framework.contract import Skill


def shipped_skills() -> tuple[type[Skill], ...]:
    """The bottom tier, and the planner that plugs in like it."""
    return (*SHIPPED_SKILLS, PlanNext)
