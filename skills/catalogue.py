from skills.docking import DriveOntoDock, WaitUntilCharged, WatchBattery
from skills.exploring.skills import EXPLORING_SKILLS
from skills.framework.contract import Skill
from skills.knowledge import KNOWLEDGE_SKILLS
from skills.litter.grasping import Approach, Pickup
from skills.litter.placing import OpenGripper, PutDown
from skills.moving import MOVING_SKILLS
from skills.perception.detectors import DETECTOR_SKILLS
from skills.perception.items import Identify, WatchItem
from skills.perception.people import WatchPeople
from skills.relocalising import Relocalise
from skills.talking import Ask, FollowKeys, StandStill

SHIPPED_SKILLS: tuple[type[Skill], ...] = (
    *KNOWLEDGE_SKILLS,
    WatchBattery,
    *MOVING_SKILLS,
    Relocalise,
    Approach,
    Pickup,
    PutDown,
    OpenGripper,
    *DETECTOR_SKILLS,
    *EXPLORING_SKILLS,
    WatchItem,
    WatchPeople,
    DriveOntoDock,
    WaitUntilCharged,
    Ask,
    Identify,
    StandStill,
    FollowKeys,
)
