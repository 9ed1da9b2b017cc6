from skills.contract import Skill
from skills.detectors import DETECTOR_SKILLS
from skills.knowledge import KNOWLEDGE_SKILLS
from skills.litter.handling import HANDLING_SKILLS
from skills.navigation.moving import MOVING_SKILLS

SHIPPED_SKILLS: tuple[type[Skill], ...] = (
    *KNOWLEDGE_SKILLS,
    *MOVING_SKILLS,
    *HANDLING_SKILLS,
    *DETECTOR_SKILLS,
)
