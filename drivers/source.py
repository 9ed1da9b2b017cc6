"""The seam between the controller and whatever feeds it: the simulator or a real robot."""

from typing import NamedTuple, Protocol


class Frame(NamedTuple):
    time_s: float  # when it was exposed, on the session's clock
    jpeg: bytes  # 160x120; perception sees exactly these logged pixels


class Senses(NamedTuple):
    time_s: float  # since the session began
    data: bytes  # P2OS bytes received since the last cycle
    frame: Frame | None  # only when there is a new one
    messages: tuple[tuple[str, bytes], ...] = ()  # what came by other channels, such as ROS 2 topics, by name


class RobotSource(Protocol):
    def exchange(self, outgoing: bytes) -> Senses:
        """Send what the `Base` encoded, then wait for the next cycle: about 100 ms at most."""

    def close(self) -> None:
        """Stop the robot and let go of it. Safe to call twice, and after any error."""
