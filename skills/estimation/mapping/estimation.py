"""The writers of the world, for a robot that has no map."""

from skills.estimation.estimation import Activity, Estimation
from skills.estimation.mapping.charting import Charting
from skills.estimation.mapping.localisers import LaserMapping, SonarMapping
from skills.world.world import World


class MappingEstimation(Estimation):
    """It maps whatever the task is, and whoever drives."""

    def __init__(self, world: World, seed: int) -> None:
        localiser = (LaserMapping if world.has_laser else SonarMapping)(world.plan, world.plan.home, seed)
        super().__init__(world, localiser)
        self.charting = Charting(world, localiser, self.mapper)

    def _map(self, activity: Activity) -> None:
        self.charting.update()
        super()._map(activity)
