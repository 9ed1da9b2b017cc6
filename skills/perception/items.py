"""Skills that settle what an item is."""

from skills.routine import Routine, Steps

LOOK_S = 2.0


class WatchItem(Routine):
    """Keep an item in view for two seconds, or until it proves not to be there."""

    fails_with = ()
    resources = ("head",)
    id: str

    def run(self) -> Steps:
        until_s = self.now_s + LOOK_S
        while self.now_s < until_s and (item := self.robot.world.litter.items.get(self.id)):
            self.robot.head.watch(item.position)
            yield
        return None


class Identify(Routine):
    """Take an item to be of this type, whatever it looks like. Fails: unknown-item."""

    fails_with = ("unknown-item",)
    id: str
    type: str

    def run(self) -> Steps:
        if (item := self.robot.world.litter.items.get(self.id)) is None:
            return "unknown-item"
        self.robot.estimation.tracker.identify(item, self.type.casefold())
        yield  # for the item's facts to follow
        return None
