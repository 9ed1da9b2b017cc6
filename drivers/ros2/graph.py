"""Looking through the ROS 2 graph for a robot's topics, which takes a second or two."""

import re
from collections.abc import Callable, Collection
from typing import TypeVar

from config.errors import InputError
from drivers.ros2 import messages
from drivers.ros2.messages import IMAGES, Message
from drivers.ros2.names import full_name
from drivers.ros2.node import Endpoint, Node
from drivers.ros2.parts import Input
from drivers.ros2.transforms import Matrix, TransformTree

DISCOVERY_S = 5.0  # for a topic that must be there
OPTIONAL_S = 2.5  # for one that may not be
MESSAGE_S = 3.0
_SETTLING_S, _POLL_S = 0.3, 0.02
_MOST_LISTED = 6
_NO_COLOUR = re.compile(r"depth|disparity|infra|(?<![a-z])ir(?![a-z])|stereo|image_mono|theora|zstd", re.I)

Result = TypeVar("Result")


class MissingError(InputError):
    """A part of the robot that is absent or unusable."""

    def __init__(self, part: str, detail: str, remedy: str) -> None:
        super().__init__(f"{part}: {detail}; {remedy}")
        self.part, self.detail, self.remedy = part, detail, remedy


class Graph:
    """The graph as a robot in that namespace sees it."""

    def __init__(self, node: Node, namespace: str) -> None:
        self.node, self.namespace = node, namespace
        self._began_s = node.clock.monotonic()
        # Some robots keep their transforms in their namespace, and some share the root's.
        self._transforms = {
            topic: (node.subscribe(topic, messages.TRANSFORMS, is_latched=True), TransformTree())
            for topic in (f"{namespace}/tf_static", "/tf_static")
        }

    def wait(self, look: Callable[[], Result | None], patience_s: float) -> Result | None:
        """Return the first thing that `look` finds."""
        clock = self.node.clock
        deadline_s = clock.monotonic() + patience_s
        while (found := look()) is None and clock.monotonic() < deadline_s:
            clock.sleep(_POLL_S)
        return found

    def discover(self, look: Callable[[], list[Endpoint]], within_s: float = DISCOVERY_S) -> list[Endpoint]:
        """Wait for such endpoints. All searches share one start, so that their waits do not add up."""
        return self.wait(lambda: look() or None, self._began_s + within_s - self.node.clock.monotonic()) or []

    def settle(self) -> None:
        """Wait until no more publishers turn up, so that a choice among them is not left to chance."""
        for _ in range(round(OPTIONAL_S / _SETTLING_S)):
            before = self.node.publishers()
            self.node.clock.sleep(_SETTLING_S)
            if self.node.publishers() == before:
                return

    def listen(self, part: str, name: str, kinds: Collection[str], remedy: str) -> tuple[Input, Message]:
        """A subscription to that topic, and its first message."""
        topic = full_name(name, self.namespace)
        if not (found := self.discover(lambda: matching(self.node.publishers(), topic, kinds))):
            detail = self.absence(f"nothing publishes {topic}", self.node.publishers(), topic, kinds)
            raise MissingError(part, detail, remedy)
        heard = Input(self.node, *found[0])
        if (message := self.wait(heard.take, MESSAGE_S)) is None:
            detail = f"{topic} has a publisher, but no message came in {MESSAGE_S:g} s"
            raise MissingError(part, detail, "check its driver, the network, and that no simulator is paused")
        return heard, message

    def absence(self, lack: str, endpoints: list[Endpoint], topic: str, kinds: Collection[str]) -> str:
        """Add to a lack the topic's real type, or else the other topics of the right type."""
        if other := next((each for each in endpoints if each.topic == topic), None):
            return f"{topic} carries {other.kind}, not {' or '.join(kinds)}"
        others = listed({each.topic for each in endpoints if each.kind in kinds})
        return f"{lack}, but there is {others}" if others else lack

    def mounting(self, frame: str, base_frame: str) -> Matrix | None:
        def look() -> Matrix | None:
            for subscription, tree in self._transforms.values():
                for data in subscription.take():
                    if message := messages.decode(data, messages.TRANSFORMS):
                        tree.add(message.transforms)
            own_topic = f"{self.namespace}/tf_static"
            has_own = matching(self.node.publishers(), own_topic, [messages.TRANSFORMS])
            return self._transforms[own_topic if has_own else "/tf_static"][1].mounting(frame, base_frame)

        return self.wait(look, OPTIONAL_S)

    def colour_images(self) -> list[Endpoint]:
        """Those of this robot, best first: compressed ones spare the network, and raw ones a second blur."""
        home, subscribed = f"{self.namespace}/", {each.topic for each in self.node.subscribers()}
        robots = {topic.removesuffix("cmd_vel") for topic in subscribed if topic.endswith("/cmd_vel")}
        others = tuple(folder for folder in robots if folder.startswith(home) and folder != home)
        images = [
            each
            for each in set(self.node.publishers())
            if each.kind in IMAGES
            and each.topic.startswith(home)
            and not (each.topic.startswith(others) or _NO_COLOUR.search(each.topic.removeprefix(home)))
        ]
        return sorted(images, key=lambda each: (IMAGES.index(each.kind), "raw" not in each.topic, each))


def matching(endpoints: list[Endpoint], topic: str, kinds: Collection[str]) -> list[Endpoint]:
    return [each for each in endpoints if each.topic == topic and each.kind in kinds]


def listed(topics: Collection[str]) -> str:
    more = f" and {len(topics) - _MOST_LISTED} more" * (len(topics) > _MOST_LISTED)
    return ", ".join(sorted(topics)[:_MOST_LISTED]) + more
