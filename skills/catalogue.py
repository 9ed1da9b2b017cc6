from skills.framework.contract import Skill
from skills.knowledge import KNOWLEDGE_SKILLS
from skills.litter.grasping import Approach, Pickup
from skills.litter.placing import OpenGripper, PutDown
from skills.moving import MOVING_SKILLS
from skills.perception.detectors import DETECTOR_SKILLS
from skills.talking import Ask, FollowKeys

SHIPPED_SKILLS: tuple[type[Skill], ...] = (
    *KNOWLEDGE_SKILLS,
    *MOVING_SKILLS,
    Approach,
    Pickup,
    PutDown,
    OpenGripper,
    *DETECTOR_SKILLS,
    Ask,
    FollowKeys,
)
