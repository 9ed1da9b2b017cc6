"""Which `Base` a mission's robot needs. The mission says, so that a replay chooses as its session did."""

from config.mission import Mission
from drivers.base import Base
from drivers.pioneer import PioneerBase


def choose_base(mission: Mission) -> Base:
    if mission.base == "pioneer":
        return PioneerBase(mission.robot)

    from drivers.ros2.base import PioneerWithRos2Laser, Ros2Base  # ROS's message types are slow to load

    return (Ros2Base if mission.base == "ros2" else PioneerWithRos2Laser)(mission.robot)
