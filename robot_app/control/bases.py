"""Which `Base` a mission's robot needs. The mission says, so that a replay chooses as its session did."""

from config.mission import Mission
from drivers.base import Base
from drivers.pioneer import PioneerBase


def choose_base(mission: Mission) -> Base:
    return PioneerBase(mission.robot)
