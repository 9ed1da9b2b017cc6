"""The watchdog's own process. Many ROS 2 robots would otherwise keep their last speeds for ever."""

import json
import os
import time

from drivers.live.watchdog import watch
from drivers.ros2.discovery import Discovery
from drivers.ros2.messages import STOP, as_command
from drivers.ros2.node import Node

_DISCOVERY_PATIENCE_S = 15.0
_STOPS, _INTERVAL_S = 3, 0.02  # in case the network drops one
_LINGER_S = 1.0  # for the last stop to be sent again, if the subscriber asks


def main(order: str) -> None:
    (domain, reach, peers, own_settings), topic, kinds, readiness = json.loads(order)
    node = Node(Discovery(domain, reach, tuple(peers), own_settings))
    publishers = {kind: node.advertise(topic, kind) for kind in kinds}
    deadline_s = time.monotonic() + _DISCOVERY_PATIENCE_S
    while not all(each.is_heard for each in publishers.values()):
        if time.monotonic() > deadline_s:
            return
        time.sleep(_INTERVAL_S)

    def stop() -> None:
        for _ in range(_STOPS):
            for kind, publisher in publishers.items():
                publisher.publish(as_command(STOP, kind))
            time.sleep(_INTERVAL_S)

    os.write(readiness, b".")
    watch(stop)
    time.sleep(_LINGER_S)
