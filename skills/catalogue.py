from skills.detectors import DETECTOR_SKILLS
from skills.framework.contract import Skill
from skills.knowledge import KNOWLEDGE_SKILLS
from skills.litter.grasping import Approach, Pickup
from skills.litter.placing import OpenGripper, PutDown
from skills.navigation.moving import MOVING_SKILLS

SHIPPED_SKILLS: tuple[type[Skill], ...] = (
    *KNOWLEDGE_SKILLS,
    *MOVING_SKILLS,
    Approach,
    Pickup,
    PutDown,
    OpenGripper,
    *DETECTOR_SKILLS,
)
